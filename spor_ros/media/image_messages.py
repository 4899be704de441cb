"""sensor_msgs as arrays. Messages are read by their fields alone, so no ROS is needed."""

import io
import math
import struct
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..core.camera import Depth, Pinhole
from ..core.images import as_bgr, check_size, widen_lone_pixel
from ..errors import InputError
from ..space.locating import MAX_RANGE
from .bit_depth import BitDepth
from .pictures import decode_picture


class Layout(NamedTuple):
    kind: str  # of a sample, as NumPy names it
    channels: int
    to_bgr: int | None = None


_MOSAICS = {  # OpenCV names each after its second row
    "bayer_rggb": cv2.COLOR_BayerBG2BGR,
    "bayer_bggr": cv2.COLOR_BayerRG2BGR,
    "bayer_gbrg": cv2.COLOR_BayerGR2BGR,
    "bayer_grbg": cv2.COLOR_BayerGB2BGR,
}
_ORDERS = {
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    **{name: (1, to_bgr) for name, to_bgr in _MOSAICS.items()},
}
_SAMPLES = {8: "u1", 16: "u2"}
COLOUR_LAYOUTS = {
    **{
        f"{name}{bits}": Layout(kind, *rest)
        for name, rest in _ORDERS.items()
        for bits, kind in _SAMPLES.items()
    },
    **{
        f"{bits}UC{_ORDERS[name][0]}": Layout(kind, *_ORDERS[name])
        for name in ("mono", "bgr", "bgra")
        for bits, kind in _SAMPLES.items()
    },
    **dict.fromkeys(["uyvy", "yuv422"], Layout("u1", 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(["yuyv", "yuv422_yuy2"], Layout("u1", 2, cv2.COLOR_YUV2BGR_YUY2)),
}
#: A plane of luma, then one of chroma pairs: how many pixels a side share a pair, and where U and V are.
PLANAR_LAYOUTS = {"nv12": (2, 0, 1), "nv21": (2, 1, 0), "nv24": (1, 0, 1)}
DEPTH_LAYOUTS = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4", "64FC1": "f8"}

# BT.601 in studio range, as OpenCV reads the other YUV encodings.
_YUV_TO_BGR = np.array([[1.164, 2.018, 0], [1.164, -0.391, -0.813], [1.164, 0, 1.596]]) @ np.column_stack(
    [np.eye(3), [-16, -128, -128]]
)
_DEPTH_HEADER = struct.Struct("<iff")  # compressedDepth: a format, and the two terms of inverse depth
_PNG = b"\x89PNG"
_ASPECT_TOLERANCE = 0.01
_UNIT_SAMPLING = 16  # pixels between the readings that show whether depth's unit can be right
_NO_READING = 65535  # or more, as some drivers mark it


def decode_colour(message: Any, bit_depth: BitDepth | None = None) -> np.ndarray:
    """An Image or CompressedImage as BGR bytes, which may share its memory.

    Give all frames of a stream the same `bit_depth`. Without it, a 16-bit frame is judged by itself.
    """
    bit_depth = bit_depth or BitDepth()
    if hasattr(message, "format"):
        return _decode_compressed(message, bit_depth)
    if message.encoding in PLANAR_LAYOUTS:
        return _decode_planar(message, *PLANAR_LAYOUTS[message.encoding])
    if message.encoding not in COLOUR_LAYOUTS:
        raise InputError(f"the encoding {message.encoding!r:.40} is not colour, mono, Bayer or YUV")
    kind, channels, to_bgr = COLOUR_LAYOUTS[message.encoding]
    pixels = bit_depth.to_bytes(
        _plane(message, kind, (message.height, message.width, channels), message.step)
    )
    if channels == 2 and message.width % 2:
        raise InputError(f"{message.encoding} needs an even width, not {message.width}")
    return pixels if to_bgr is None else _converted(pixels, to_bgr)


def decode_depth(message: Any, metres_per_unit: float = 0) -> Depth:
    """An Image or compressedDepth. Unless told, integers are millimetres and floats are metres (REP 118)."""
    if hasattr(message, "format"):
        values = _decompress_depth(message)
    elif message.encoding in DEPTH_LAYOUTS:
        values = _plane(
            message, DEPTH_LAYOUTS[message.encoding], (message.height, message.width, 1), message.step
        )
        values = values[..., 0]
    else:
        raise InputError(f"the encoding {message.encoding!r:.40} is not one of {', '.join(DEPTH_LAYOUTS)}")
    depth = Depth(values, metres_per_unit or (1.0 if values.dtype.kind == "f" else 0.001))
    _check_unit(depth)
    return depth


def decode_camera(info: Any, width: int, height: int, rectified: bool = False) -> Pinhole:
    """A CameraInfo as the camera of a frame of this size, after its window and binning (REP 104)."""
    matrix = (
        np.array(info.p, float).reshape(3, 4)[:, :3] if rectified else np.array(info.k, float).reshape(3, 3)
    )
    distortion = np.array([] if rectified else info.d, float)
    if not (np.isfinite(matrix).all() and np.isfinite(distortion).all() and min(matrix.diagonal()[:2]) > 0):
        raise InputError("the camera is not calibrated")
    fisheye = not rectified and info.distortion_model in ("equidistant", "fisheye")
    if fisheye and len(distortion) == 8 and not distortion[[2, 3, 6, 7]].any():
        distortion = distortion[[0, 1, 4, 5]]  # Orbbec keeps k1 to k4 where a rational model has them
    if len(distortion) > (4 if fisheye else 14):
        raise InputError(f"{info.distortion_model!r:.40} cannot have {len(distortion)} coefficients")
    (x, y), sensor = matrix[:2, 2], (info.width or width, info.height or height)
    if not (0 < x < sensor[0] and 0 < y < sensor[1]):
        raise InputError("the principal point {:g},{:g} is outside its {}x{} picture".format(x, y, *sensor))

    window = info.roi.width or info.width or width, info.roi.height or info.height or height
    zoom = np.divide((width, height), window)  # binning, and any resizing since
    unbinned = zoom * (info.binning_x or 1, info.binning_y or 1)
    if abs(unbinned[0] / unbinned[1] - 1) > _ASPECT_TOLERANCE:
        raise InputError(f"it is for {window[0]}x{window[1]} pictures, but these are {width}x{height}")
    matrix[:2, 2] += 0.5 - np.array([info.roi.x_offset, info.roi.y_offset])
    matrix[:2] *= zoom[:, None]
    matrix[:2, 2] -= 0.5
    camera = Pinhole(matrix, np.pad(distortion, (0, (4 if fisheye else 14) - len(distortion))), fisheye)
    if not np.isfinite(camera.rays(np.array([(0, 0), (width, 0), (0, height), (width, height)]))).all():
        raise InputError("the calibration gives no direction to the picture's corners")
    return camera


def _check_unit(depth: Depth) -> None:
    sample = depth.values[::_UNIT_SAMPLING, ::_UNIT_SAMPLING]
    readings = sample[(sample > 0) & (sample < _NO_READING)]
    if readings.size and (nearest := float(readings.min()) * depth.metres_per_unit) > MAX_RANGE:
        raise InputError(f"nothing is nearer than {nearest:.0f} m; for millimetres, set depth_scale to 0.001")


def _plane(message: Any, kind: str, shape: tuple[int, int, int], step: int, offset: int = 0) -> np.ndarray:
    """A view of rows that lie `step` bytes apart, in this machine's byte order."""
    check_size(message.width, message.height)
    sample = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<")
    height, width, channels = shape
    row = width * channels * sample.itemsize
    if step < row:
        raise InputError(
            f"a row of {message.width} {message.encoding} pixels does not fit in a step of {step}"
        )
    if len(message.data) < (needed := offset + (height - 1) * step + row):
        raise InputError(f"the data is short: {len(message.data)} bytes of {needed}")
    strides = step, channels * sample.itemsize, sample.itemsize
    view = np.ndarray(shape, sample, message.data, offset, strides)
    return np.require(view, sample.newbyteorder("="), "A")


def _converted(pixels: np.ndarray, to_bgr: int) -> np.ndarray:
    return cv2.cvtColor(widen_lone_pixel(pixels), to_bgr)[:, : pixels.shape[1]]


def _decode_compressed(message: Any, bit_depth: BitDepth) -> np.ndarray:
    """The payload decides, as drivers often get the format wrong. But only the format tells of a mosaic."""
    pixels = bit_depth.to_bytes(decode_picture(io.BytesIO(message.data)))
    mosaic = next((to_bgr for name, to_bgr in _MOSAICS.items() if name in message.format), None)
    if mosaic and pixels.ndim == 2 and "jpeg compressed mono" not in message.format:  # that was made grey
        return _converted(pixels, mosaic)
    return as_bgr(pixels)


def _decode_planar(message: Any, share: int, u: int, v: int) -> np.ndarray:
    height, width, step = message.height, message.width, message.step
    luma = _plane(message, "u1", (height, width, 1), step)
    pairs = math.ceil(height / share), math.ceil(width / share), 2
    chroma = _plane(message, "u1", pairs, max(2 * step // share, 2 * pairs[1]), height * step)
    chroma = cv2.resize(widen_lone_pixel(chroma), None, None, share, share, cv2.INTER_NEAREST)
    planes = cv2.split(chroma[:height, :width])
    return cv2.transform(cv2.merge([luma, planes[u], planes[v]]), _YUV_TO_BGR)


def _decompress_depth(message: Any) -> np.ndarray:
    data = bytes(message.data)
    start = 0 if data.startswith(_PNG) else _DEPTH_HEADER.size
    if not data.startswith(_PNG, start):
        raise InputError(f"compressed depth must be PNG, and this {message.format!r:.40} is not")
    values = decode_picture(io.BytesIO(data[start:]))
    if values.dtype != np.uint16 or values.ndim != 2:
        raise InputError("compressed depth must have one channel of 16 bits")
    if not (start and message.format.startswith("32FC1")):
        return values
    _, numerator, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return np.where(values, numerator / (values - np.float32(offset)), 0).astype(np.float32)
