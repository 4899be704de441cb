"""Finding a camera among the topics of common drivers."""

import pytest

from spor_ros import InputError
from spor_ros.media.topics import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    IMAGE,
    Topic,
    choose_image,
    depth_of,
    info_of,
    is_rectified,
)


def topics(text, prefix="", sampled=True):
    """From words such as color/image_raw:rgb8."""
    found = []
    for word in text.split():
        name, _, encoding = word.partition(":")
        kind = CAMERA_INFO if "camera_info" in name else COMPRESSED_IMAGE if "compressed" in name else IMAGE
        found.append(Topic(prefix + name, kind, encoding if sampled else ""))
    return found


#: The namespace; the image, CameraInfo and depth to be chosen; and the driver's other topics.
DRIVERS = {
    "realsense": (
        "/camera/camera/",
        "color/image_raw:rgb8 color/camera_info aligned_depth_to_color/image_raw:16UC1",
        "color/image_raw/compressed color/image_raw/compressedDepth depth/image_rect_raw:16UC1"
        " depth/image_rect_raw/compressed depth/camera_info aligned_depth_to_color/image_raw/compressedDepth"
        " infra1/image_rect_raw:mono8 infra2/image_rect_raw:mono8",
    ),
    "realsense, not aligned": (
        "/camera/camera/",
        "color/image_raw:rgb8 color/camera_info",
        "depth/image_rect_raw:16UC1",
    ),
    "compressed": (
        "/camera/",
        "color/image_raw/compressed:jpeg color/camera_info aligned_depth_to_color/image_raw/compressedDepth",
        "aligned_depth_to_color/image_raw/compressed",
    ),
    "orbbec": (
        "/camera/",
        "color/image_raw:rgb8 color/camera_info depth/image_raw:16UC1",
        "color/image_undistorted:rgb8 ir/image_raw:mono16 left_ir/image_raw:mono8 depth/camera_info",
    ),
    "zed": (
        "/zed/zed_node/",
        "rgb/image_rect_color:bgra8 rgb/camera_info depth/depth_registered:32FC1",
        "left/image_rect_color:bgra8 right/image_rect_color:bgra8 rgb_raw/image_raw_color:bgra8"
        " rgb_gray/image_rect_gray:mono8 stereo/image_rect_color:bgra8 confidence/confidence_map:32FC1",
    ),
    "zed 5": (
        "/zed/zed_node/",
        "rgb/color/rect/image:bgra8 rgb/color/rect/camera_info depth/depth_registered:32FC1",
        "rgb/color/raw/image:bgra8 rgb/color/raw/camera_info",
    ),
    "oak": (
        "/oak/",
        "rgb/image_raw:bgr8 rgb/camera_info stereo/image_raw:16UC1",
        "rgb/image_rect:bgr8 rgb/preview/image_raw:bgr8 left/image_raw:mono8 stereo/camera_info",
    ),
    "gazebo": ("/rgbd_camera/", "image:rgb8 camera_info depth_image:32FC1", ""),
    "gazebo classic": ("/depth_camera/", "image_raw:rgb8 camera_info depth/image_raw:32FC1", ""),
    "usb_cam": ("/camera1/", "image_raw:yuv422_yuy2 camera_info", "image_compressed:jpeg compressedDepth"),
    "grey": ("/camera/", "image_raw:mono8 camera_info depth/image_raw:mono16", ""),
}


@pytest.mark.parametrize("sampled", [True, False])
@pytest.mark.parametrize("driver", DRIVERS)
def test_a_drivers_camera_is_found_with_its_calibration_and_depth(driver, sampled):
    prefix, wanted, others = DRIVERS[driver]
    offered = topics(f"{others} {wanted}", prefix, sampled)
    offered += topics("debug_image:bgr8 debug_image/compressed mask:mono8 preview:bgr8", "/spor/", sampled)
    image = choose_image(offered)
    found = image, info_of(image, offered), depth_of(image, offered)
    assert [each for each in found if each] == topics(wanted, prefix, sampled)


@pytest.mark.parametrize("name", ["/depth_camera/rgb/image_raw", "/depth/image_raw", "/a/depth_cam"])
def test_a_colour_camera_counts_whatever_its_name(name):
    with pytest.raises(InputError, match=f"--topic from {name}, /rear/image_raw$"):
        choose_image(topics(f"{name}:bgr8 /rear/image_raw:rgb8 /rear/image_raw/compressed /range:32FC1"))


def test_sixteen_bit_integers_are_a_camera_only_where_there_is_no_other():
    assert choose_image(topics("/a/image:16UC1 /b/image:mono8")).name == "/b/image"
    assert choose_image(topics("/a/image:16UC1 /a/depth:16UC1")).name == "/a/image"


def test_each_camera_gets_its_own_calibration_and_depth():
    offered = [each for side in ("/front/", "/rear/") for each in topics(DRIVERS["orbbec"][1], side)]
    image = choose_image(offered, "rear/color/image_raw")
    assert [image, info_of(image, offered), depth_of(image, offered)] == offered[3:]
    assert depth_of(image, offered[:-1]) is None


def test_a_wrong_name_lists_every_image_topic():
    with pytest.raises(InputError, match=r"choose a --topic from /a/depth, /a/image$"):
        choose_image(topics("/a/image:rgb8 /a/depth:16UC1 /a/camera_info"), "/b/image")


def test_rectified_pictures_are_known_by_name():
    rectified = "/a/image_rect", "/a/image_rect_color/compressed", "/a/rect/image", "/a/image_undistorted"
    assert all(map(is_rectified, rectified))
    assert not any(map(is_rectified, ["/a/image_raw", "/direct/image", "/rect_cam/image_raw"]))
