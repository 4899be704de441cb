"""The kitchen through the detector node, at a camera's full rate and with a robot's TF."""

import time

import numpy as np
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray, Detection3DArray

from demo.rig import Rig, keep_off_the_network, repeating
from demo.rover import link
from spor_ros.media.detection_messages import location_of
from spor_ros.ros import messages
from spor_ros.ros.qos import LATCHED

from .inputs import RATE
from .report import heading, row

TF_RATE = 200


def play(kitchen, models, figures):
    """The camera's pose comes with each frame, and a wheel's at TF_RATE."""
    keep_off_the_network()
    with Rig() as rig:
        detector = rig.start("detector", models=models)
        answers, known = (
            rig.listen(Detection2DArray, "detections"),
            rig.listen(Detection3DArray, "known_objects"),
        )
        info = CameraInfo(width=640, height=480, k=kitchen.camera.matrix.ravel())
        rig.node.create_publisher(CameraInfo, "camera_info", LATCHED).publish(info)
        colour, depth, tf = (
            rig.publisher(Image, "image"),
            rig.publisher(Image, "depth"),
            rig.publisher(TFMessage, "/tf", 100),
        )
        frames = [
            (messages.image(Header(), bgr), messages.image(Header(), measured.values), pose)
            for bgr, measured, pose in map(kitchen.read, range(len(kitchen.frames)))
        ]

        def send(picture, measured, pose):
            picture.header = measured.header = header = rig.header()
            tf.publish(TFMessage(transforms=[link(header.stamp, "map", "camera", pose[:3], pose[3:])]))
            depth.publish(measured)
            colour.publish(picture)

        with repeating(
            lambda: tf.publish(TFMessage(transforms=[link(rig.header().stamp, "map", "wheel")])), TF_RATE
        ):
            with repeating(lambda: send(*frames[0]), RATE):
                rig.wait(lambda: len(answers) > 2 * RATE)
            time.sleep(0.5)
            answers.clear()
            start, cpu = time.monotonic(), detector.cpu_seconds
            for number, frame in enumerate(frames):
                time.sleep(max(start + number / RATE - time.monotonic(), 0))
                send(*frame)
            cpu = (detector.cpu_seconds - cpu) / (time.monotonic() - start)
            time.sleep(0.5)

    for thing in (each for array in known for each in array.detections):
        name = thing.results[0].hypothesis.class_id
        figures[name].remember(name, thing.id, location_of(thing).centre)
    heading("object", "instances", "cm from its place: median", "worst", "frames answered", "CPU")
    for name, each in figures.items():
        misses = (f"{100 * miss:.1f}" for miss in np.percentile(each.misses, [50, 100]))
        row(name, len(each.instances), *misses, f"{len(answers) / len(frames):.1%}", f"{cpu:.0%}")
