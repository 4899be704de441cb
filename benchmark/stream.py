"""A camera that plays into a running detector."""

import itertools
import time

from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from demo.rig import repeating
from spor_ros.ros.clocks import seconds_of

from .inputs import RATE


class Stream:
    """`answers` has the delay in milliseconds and the names found, by stamp."""

    def __init__(self, rig, frames, **parameters):
        self.rig, self.frames, self.answers, self.stamps = rig, itertools.cycle(frames), {}, []
        self.detector = rig.start("detector", **parameters)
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
