"""Synthetic inputs of any size. No setting was tuned on them."""

import colorsys
import json
import math

import cv2
import numpy as np
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from demo.scene import BOTTLE, CARTON, DUCK, MALLET, MUG, photograph, portrait

RATE = 30
FRAMES = 60


def thing(number):
    """Five shapes, in hues that are as far apart as can be."""
    rgb = colorsys.hsv_to_rgb(number * 0.618 % 1, 0.75, 0.9 - 0.3 * (number // 5 % 2))
    return (MUG, DUCK, MALLET, BOTTLE, CARTON)[number % 5]._replace(colour=tuple(255 * c for c in rgb[::-1]))


def side(number, count):
    return portrait(thing(1)._replace(yaw=2 * math.pi * number / count))


def shots(objects=3):
    """Up to three of the objects, which move and come back."""
    sways = 30 * np.sin(np.linspace(0, 2 * math.pi, FRAMES, endpoint=False))
    return [
        photograph(*(thing(n).at(170 + 150 * n + sway, 270, size=130) for n in range(min(objects, 3))))
        for sway in sways
    ]


def fitted(bgr, size):
    """Resized without distortion, with the border repeated."""
    zoom = size[1] / bgr.shape[0]
    return cv2.warpAffine(bgr, np.eye(2, 3) * zoom, size, borderMode=cv2.BORDER_REPLICATE)


def hostile_frames():
    rng, stripes = np.random.default_rng(0), (np.arange(640) // 2 % 2)[:, None]
    return {
        "blank": [np.full((480, 640, 3), thing(0).colour, np.uint8)] * FRAMES,
        "noise": list(rng.integers(0, 256, (FRAMES, 480, 640, 3), np.uint8)),
        "fine stripes": [np.tile((stripes * thing(0).colour).astype(np.uint8), (480, 1, 1))] * FRAMES,
    }


def save_pictures(folder, pictures, masks=()):
    folder.mkdir(parents=True)
    for suffix, images in (".jpg", pictures), (".mask.png", masks):
        for number, image in enumerate(images):
            cv2.imwrite(str(folder / f"{number}{suffix}"), image)
    return folder


def save_labels(folder, scenes, count):
    """COCO labels for the first object."""
    scenes = [scenes[number % len(scenes)] for number in range(count)]
    save_pictures(folder, [scene.bgr for scene in scenes])
    labels = {
        "images": [{"id": n, "file_name": f"{n}.jpg"} for n in range(count)],
        "annotations": [
            {"id": n, "image_id": n, "category_id": 1, "bbox": s.box()} for n, s in enumerate(scenes)
        ],
        "categories": [{"id": 1, "name": "0"}],
    }
    (folder / "labels.json").write_text(json.dumps(labels))
    return folder / "labels.json"


def save_bag(path, frames, count):
    """`count` JPEG frames, going round `frames`."""
    store, kind = get_typestore(Stores.ROS2_HUMBLE), "sensor_msgs/msg/CompressedImage"
    jpegs = [cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].ravel() for frame in frames]
    with Writer(path, version=8) as writer:
        connection = writer.add_connection("/camera/image/compressed", kind, typestore=store)
        for number in range(count):
            nanoseconds = 10**9 + number * 10**9 // RATE
            stamp = store.types["builtin_interfaces/msg/Time"](*divmod(nanoseconds, 10**9))
            header = store.types["std_msgs/msg/Header"](stamp, "camera")
            message = store.types[kind](header, "jpeg", jpegs[number % len(jpegs)])
            writer.write(connection, nanoseconds, store.serialize_cdr(message, kind))
    return path
