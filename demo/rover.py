"""A robot with an RGB-D camera and TF, which can turn its back on the desk."""

import numpy as np
from geometry_msgs.msg import Quaternion, Transform, TransformStamped
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from spor_ros.ros import messages
from spor_ros.ros.qos import LATCHED

from .scene import FOCAL_LENGTH, HEIGHT, WIDTH, photograph

UNTURNED, TURNED_ROUND, OPTICAL = (0, 0, 0, 1), (0, 0, 1, 0), (-0.5, 0.5, -0.5, 0.5)


def link(stamp, parent, child, shift=(0, 0, 0), turn=UNTURNED):
    rotation = Quaternion(**dict(zip("xyzw", map(float, turn))))
    pose = Transform(translation=messages.vector(shift), rotation=rotation)
    return TransformStamped(header=Header(stamp=stamp, frame_id=parent), child_frame_id=child, transform=pose)


def calibration(focal_length=FOCAL_LENGTH):
    matrix = [focal_length, 0.0, (WIDTH - 1) / 2, 0.0, focal_length, (HEIGHT - 1) / 2, 0.0, 0.0, 1.0]
    return CameraInfo(width=WIDTH, height=HEIGHT, k=matrix)


class Rover:
    """Its camera is 1 m over its base, which is 2 m along the map. Ahead, it sees `shot`."""

    def __init__(self, rig, shot, mount=OPTICAL):
        self.shot, self.facing_away = shot, False
        self._rig, self._behind, advertise = rig, photograph(), rig.node.create_publisher
        advertise(CameraInfo, "camera_info", LATCHED).publish(calibration())
        fixed = link(rig.header().stamp, "base_link", "camera", (0, 0, 1), mount)
        advertise(TFMessage, "/tf_static", LATCHED).publish(TFMessage(transforms=[fixed]))
        self._tf = advertise(TFMessage, "/tf", 100)
        self._colour, self._depth = advertise(Image, "image", 10), advertise(Image, "depth", 10)

    def send(self):
        shot, turn = (self._behind, TURNED_ROUND) if self.facing_away else (self.shot, UNTURNED)
        header = self._rig.header()
        links = [
            link(header.stamp, "map", "odom", (2, 0, 0)),
            link(header.stamp, "odom", "base_link", turn=turn),
        ]
        self._tf.publish(TFMessage(transforms=links))
        self._depth.publish(messages.image(header, np.uint16(1000 * shot.depth)))
        self._colour.publish(messages.image(header, shot.bgr))
