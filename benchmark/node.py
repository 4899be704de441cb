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
from vision_msgs.msg import Detection2D, Detection3DArray
from visualization_msgs.msg import MarkerArray

from demo.rig import Rig, keep_off_the_network, repeating
from demo.scene import MUG, photograph
from spor_ros.resources import use_threads
from spor_ros.ros import messages
from spor_ros.ros.qos import LATCHED
from spor_ros.ros.requests import teach_request

from .inputs import RATE
from .report import heading, row
from .sets import LabelledSet
from .stream import Stream

EXTRAS = {"markers": MarkerArray, "mask": Image, "debug_image": Image, "detections_3d": Detection3DArray}


def frames_of(labelled, size, build):
    with Rig() as rig:
        return [build(rig.header(), cv2.resize(cv2.imread(str(file)), size)) for file in labelled.frames]


def listen_to_extras(rig):
    for topic, kind in EXTRAS.items():
        rig.node.create_subscription(kind, topic, lambda _: None, 1, raw=True)


@click.group(help=__doc__)
def main():
    keep_off_the_network()
    use_threads(1)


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
                stream = Stream(rig, frames, models=models)
                reports, first, cpu = (
                    rig.listen(DiagnosticArray, "/diagnostics"),
                    len(stream.stamps),
                    stream.detector.cpu_seconds,
                )
                with repeating(stream.send, RATE):
                    time.sleep(len(frames) / RATE)
                cpu = (stream.detector.cpu_seconds - cpu) * RATE / len(frames)
                time.sleep(0.2)
            sent = stream.stamps[first:]
            delays, names = zip(*(stream.answers[stamp] for stamp in sent if stamp in stream.answers))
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
        stream, trainer = (
            Stream(rig, frames, models=labelled.teach(models)),
            rig.start("trainer", models=models),
        )
        teach, statuses = (
            rig.publisher(Detection2D, "teach"),
            rig.listen(DiagnosticStatus, "training_status", LATCHED),
        )
        video, end = stream.frames, time.monotonic() + 60 * minutes
        with repeating(stream.send, RATE):
            while time.monotonic() < end:
                stream.frames, asked = itertools.repeat(rig.image(shot.bgr)), time.monotonic()
                teach.publish(teach_request("mug", shot.loose_box()))
                rig.wait(lambda: "mug" in stream.answers.get(stream.stamps[-2], (0, []))[1])
                waits.append(time.monotonic() - asked)
                rig.wait(lambda: len(statuses) == len(waits))
                stream.frames = video
                shutil.rmtree(Path(models, "mug"))
                for step in (Transition.TRANSITION_DEACTIVATE, Transition.TRANSITION_ACTIVATE) * 5:
                    rig.call(ChangeState, "detector/change_state", transition=Transition(id=step))
                time.sleep(15)
                megabytes.append([round(each.resident_megabytes) for each in (stream.detector, trainer)])
    heading("rounds", "frames", "seconds from `teach` to the first detection", "detector MB", "trainer MB")
    growth = (f"{first} to {last}" for first, last in zip(megabytes[0], megabytes[-1]))
    row(len(waits), len(stream.stamps), f"{np.median(waits):.1f} (worst {max(waits):.1f})", *growth)


main()
