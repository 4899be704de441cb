"""What the node tests share: a rig with a camera, and the usual questions to a detector."""

import array
import runpy
import time
from functools import cached_property

import cv2
import pytest
from conftest import ROOT
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from sensor_msgs.msg import CompressedImage, Image
from vision_msgs.msg import Detection2DArray

from demo.rig import Rig, repeating
from demo.scene import MUG, photograph

SHOT = photograph(MUG.at(380, 270))


class Robot(Rig):
    def __init__(self, namespace, models):
        super().__init__(namespace)
        self.models = models
        self.answers = self.listen(Detection2DArray, "detections")

    def start(self, executable="detector", *arguments, **parameters):
        return super().start(executable, *arguments, **{"models": self.models} | parameters)

    def launch(self, name, **arguments):
        pytest.importorskip("launch_ros")
        arguments = {"namespace": self.namespace, "models": self.models} | arguments
        words = (f"{key}:={value}" for key, value in arguments.items())
        return self.run("ros2", "launch", "spor_ros", f"{name}.launch.py", *words)

    @cached_property
    def camera(self):
        return self.node.create_publisher(Image, "image", 10)

    def play(self, make=lambda: None, camera=None, rate=20):
        """Stream what `make` returns, or else SHOT, for the length of a block."""
        camera = camera or self.camera
        return repeating(lambda: camera.publish(make() or self.image(SHOT.bgr)), rate)

    def connect(self, camera=None, make=lambda: None):
        """Stream until the detector answers, after which no frame is lost to discovery."""
        with self.play(make, camera):
            count = len(self.answers)
            self.wait(lambda: len(self.answers) > count)

    def ask(self, message=SHOT.bgr, camera=None):
        """The detections in one picture or message."""
        message, count = message if hasattr(message, "header") else self.image(message), len(self.answers)
        (camera or self.camera).publish(message)
        return self.wait(lambda: [a for a in self.answers[count:] if a.header == message.header], 30)[
            0
        ].detections

    def ask_until(self, condition, message=SHOT.bgr):
        """The first detections that meet a condition."""
        return self.wait(lambda: condition(found := self.ask(message)) and [found], 30)[0]

    def message(self, **fields):
        kind = CompressedImage if "format" in fields else Image
        message = kind(header=fields.pop("header", self.header()), **fields | {"data": []})
        message._data = array.array("B", fields["data"])  # the setter would check each byte
        return message

    def jpeg(self, bgr=SHOT.bgr, claim="jpeg"):
        return self.message(format=claim, data=cv2.imencode(".jpg", bgr)[1].tobytes())

    def diagnosis(self):
        """The detector's next entry, and its values."""
        self._diagnostics.clear()
        ours = f"{self.namespace[1:]}/detector: detection"
        status = self.wait(lambda: [s for a in self._diagnostics for s in a.status if s.name == ours])[0]
        return status, {each.key: each.value for each in status.values}

    def diagnosis_with(self, words):
        """The first entry whose message has these words, and its values."""
        return self.wait(lambda: words in (entry := self.diagnosis())[0].message and entry)

    def change_state(self, transition):
        number = getattr(Transition, f"TRANSITION_{transition.upper()}")
        return self.call(ChangeState, "detector/change_state", transition=Transition(id=number)).success

    @cached_property
    def _diagnostics(self):
        return self.listen(DiagnosticArray, "/diagnostics")


def load_launch_file(name, **arguments):
    """Its functions, and a context with its arguments: for programs that this machine may lack."""
    pytest.importorskip("launch_ros")
    from launch import LaunchContext

    functions, context = runpy.run_path(str(ROOT / f"launch/{name}.launch.py")), LaunchContext()
    context.launch_configurations.update(arguments)
    for declaration in functions["generate_launch_description"]().get_launch_arguments():
        declaration.visit(context)
    return functions, context


def names(detections):
    return sorted(each.results[0].hypothesis.class_id for each in detections)


def box_of(detection):
    centre, width, height = detection.bbox.center.position, detection.bbox.size_x, detection.bbox.size_y
    return centre.x - width / 2, centre.y - height / 2, width, height


def xyz(point):
    return [point.x, point.y, point.z]


def place_of(detection):
    return xyz(detection.results[0].pose.pose.position)


def busy_share(process, seconds=2):
    before = process.cpu_seconds
    time.sleep(seconds)
    return (process.cpu_seconds - before) / seconds
