"""The detector node over DDS, with a SET's frames played at 30 Hz: scripts/run python -m benchmark.node"""

import itertools
import shutil
import tempfile
import time
from pathlib import Path

import click
import cv2
import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2D, Detection2DArray, Detection3DArray
from visualization_msgs.msg import MarkerArray

from demo.rig import Rig, keep_off_the_network, repeating
from demo.scene import MUG, photograph
from spor_ros.resources import keep_freed_memory, limit_threads
from spor_ros.ros import messages
from spor_ros.ros.clocks import seconds_of
from spor_ros.ros.qos import LATCHED
from spor_ros.ros.requests import teach_request

from .report import heading, row
from .sets import LabelledSet

RATE = 30
EXTRAS = {"markers": MarkerArray, "mask": Image, "debug_image": Image, "detections_3d": Detection3DArray}


class Session:
    """A camera, a running detector, and the delay and names of each answer."""

    def __init__(self, rig, models, frames):
        self.rig, self.frames, self.answers, self.stamps = rig, itertools.cycle(frames), {}, []
        self.detector = rig.start("detector", models=models)
        rig.node.create_subscription(Detection2DArray, "detections", self._note, 100)
        topic = "image" if isinstance(frames[0], Image) else "image/compressed"
        self.camera = rig.publisher(type(frames[0]), topic)
        with repeating(self.send, RATE):
            rig.wait(lambda: len(self.answers) > RATE)

    def send(self):
        frame = next(self.frames)
        frame.header = self.rig.header()
        self.stamps.append(seconds_of(frame.header.stamp))
        self.camera.publish(frame)

    def _note(self, array):
        stamp, names = (
            seconds_of(array.header.stamp),
            [each.results[0].hypothesis.class_id for each in array.detections],
        )
        self.answers[stamp] = 1000 * (time.time() - stamp), names


def frames_of(labelled, size, build):
    with Rig() as rig:
        return [build(rig.header(), cv2.resize(cv2.imread(str(file)), size)) for file in labelled.frames]


def listen_to_extras(rig):
    for topic, kind in EXTRAS.items():
        rig.node.create_subscription(kind, topic, lambda _: None, 1, raw=True)


@click.group(help=__doc__)
def main():
    keep_off_the_network()
    limit_threads(1)
    keep_freed_memory()


@main.command()
@click.argument("labelled", metavar="SET", type=LabelledSet)
def latency(labelled):
    """From publishing a frame to receiving its detections."""
    heading("camera", "extras", "answered", "found", "p50 ms", "p99 ms", "mean ms added to detection", "CPU")
    transports = {"raw": messages.image, "JPEG": messages.compressed_image}
    with tempfile.TemporaryDirectory() as models:
        labelled.teach(models)
        for size, transport, extras in itertools.product(
            [(640, 480), (1920, 1080)], transports, (False, True)
        ):
            frames = frames_of(labelled, size, transports[transport])
            with Rig() as rig:
                if extras:
                    listen_to_extras(rig)
                session = Session(rig, models, frames)
                reports, first, cpu = (
                    rig.listen(DiagnosticArray, "/diagnostics"),
                    len(session.stamps),
                    session.detector.cpu_seconds,
                )
                with repeating(session.send, RATE):
                    time.sleep(len(frames) / RATE)
                cpu = (session.detector.cpu_seconds - cpu) * RATE / len(frames)
                time.sleep(0.2)
            sent = session.stamps[first:]
            delays, names = zip(*(session.answers[stamp] for stamp in sent if stamp in session.answers))
            own = np.mean(
                [float(v.value) for r in reports for v in r.status[0].values if v.key == "detection_ms"]
            )
            times = *np.percentile(delays, [50, 99]), np.mean(delays) - own
            row(
                f"{size[0]}x{size[1]} {transport}",
                "all" if extras else "none",
                *(f"{count / len(sent):.1%}" for count in (len(delays), sum(map(bool, names)))),
                *(f"{value:.1f}" for value in times),
                f"{cpu:.0%}",
            )


@main.command()
@click.argument("labelled", metavar="SET", type=LabelledSet)
@click.option("--minutes", default=20.0, show_default=True)
def soak(labelled, minutes):
    """Memory, with bad frames, live teaching, removal and lifecycle cycles mixed in."""
    shot, waits, megabytes = photograph(MUG), [], []
    with tempfile.TemporaryDirectory() as models, Rig() as rig:
        frames = frames_of(labelled, (640, 480), messages.image)
        frames[::50] = [Image(encoding="bgr8", width=640, height=480, step=1920) for _ in frames[::50]]
        listen_to_extras(rig)
        session, trainer = Session(rig, labelled.teach(models), frames), rig.start("trainer", models=models)
        teach, statuses = (
            rig.publisher(Detection2D, "teach"),
            rig.listen(DiagnosticStatus, "training_status", LATCHED),
        )
        video, end = session.frames, time.monotonic() + 60 * minutes
        with repeating(session.send, RATE):
            while time.monotonic() < end:
                session.frames, asked = itertools.repeat(rig.image(shot.bgr)), time.monotonic()
                teach.publish(teach_request("mug", shot.loose_box()))
                rig.wait(lambda: "mug" in session.answers.get(session.stamps[-2], (0, []))[1])
                waits.append(time.monotonic() - asked)
                rig.wait(lambda: len(statuses) == len(waits))
                session.frames = video
                shutil.rmtree(Path(models, "mug"))
                for step in (Transition.TRANSITION_DEACTIVATE, Transition.TRANSITION_ACTIVATE) * 5:
                    rig.call(ChangeState, "detector/change_state", transition=Transition(id=step))
                time.sleep(15)
                megabytes.append([round(each.resident_megabytes) for each in (session.detector, trainer)])
    heading("rounds", "frames", "seconds from `teach` to the first detection", "detector MB", "trainer MB")
    growth = (f"{first} to {last}" for first, last in zip(megabytes[0], megabytes[-1]))
    row(len(waits), len(session.stamps), f"{np.median(waits):.1f} (worst {max(waits):.1f})", *growth)


main()
