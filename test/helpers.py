import cv2
import numpy as np

from demo.scene import DUCK
from spor_ros.core.match import to_log_odds
from spor_ros.core.observation import Observation
from spor_ros.explaining import explain


def overlap(first, second):
    """Intersection over union of two x, y, width, height boxes."""
    (a, a_size), (b, b_size) = np.reshape(first, (2, 2)), np.reshape(second, (2, 2))
    shared = np.maximum(np.minimum(a + a_size, b + b_size) - np.maximum(a, b), 0).prod()
    return shared / (a_size.prod() + b_size.prod() - shared)


def names(detections):
    return sorted(each.name for each in detections)


def save(file, image, mask=None):
    file.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(file), image)
    if mask is not None:
        cv2.imwrite(str(file.with_suffix(".mask.png")), mask)
    return file


def encode(bgr, encoding, padding=0, big_endian=False):
    """The fields of the sensor_msgs/Image that a camera would send, built from each encoding's definition."""
    height, width = bgr.shape[:2]
    planes = dict(zip("bgr", bgr.transpose(2, 0, 1)), a=np.full((height, width), 255, np.uint8))
    blue, green, red = bgr.transpose(2, 0, 1) / 255
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    y, u, v = np.round([16 + 219 * luma, 128 + 126.4 * (blue - luma), 128 + 159.8 * (red - luma)]).astype(
        np.uint8
    )
    kind = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8", "16UC1": "mono16", "16UC3": "bgr16"}
    kind = (kind | {"16UC4": "bgra16", "yuv422": "uyvy", "yuv422_yuy2": "yuyv"}).get(encoding, encoding)
    order, chroma = kind.rstrip("0123456789"), b""

    if order in ("uyvy", "yuyv"):
        shared = np.dstack([u[:, ::2], v[:, ::2]]).reshape(height, width)
        pixels = np.dstack([shared, y] if order == "uyvy" else [y, shared])
    elif order == "nv":
        pixels, share = y, 1 if kind == "nv24" else 2
        pairs = np.dstack([v, u] if kind == "nv21" else [u, v])[::share, ::share]
        chroma = _padded(pairs, 2 * padding // share).tobytes()
    elif order.startswith("bayer_"):
        pixels = np.empty((height, width), np.uint8)
        for (row, column), colour in zip(np.ndindex(2, 2), order[-4:]):
            pixels[row::2, column::2] = planes[colour][row::2, column::2]
    else:
        pixels = (
            np.uint8(luma * 255 + 0.5) if order == "mono" else np.dstack([planes[each] for each in order])
        )

    if kind.endswith("16"):  # the low byte differs from the high one, so that their order matters
        pixels = (pixels.astype(np.uint16) * 256 + 128).astype(">u2" if big_endian else "<u2")
    rows = _padded(pixels, padding)
    return {
        "encoding": encoding,
        "height": height,
        "width": width,
        "step": rows.shape[1],
        "is_bigendian": int(big_endian),
        "data": rows.tobytes() + chroma,
    }


def _padded(pixels, padding):
    rows = np.frombuffer(pixels.tobytes(), np.uint8).reshape(len(pixels), -1)
    return np.pad(rows, ((0, 0), (0, padding)), constant_values=77)


def compressed_depth(metres, encoding):
    """The fields that compressed_depth_image_transport would send, at its default settings."""
    numerator = 100.0 * 101
    offset = 1 - numerator / 10
    with np.errstate(divide="ignore"):
        values = (
            metres * 1000 if encoding == "16UC1" else np.where(metres > 0, numerator / metres + offset, 0)
        )
    header = bytes(4) + np.array([numerator, offset], "<f4").tobytes()
    png = cv2.imencode(".png", np.round(values).astype(np.uint16))[1].tobytes()
    return {"format": f"{encoding}; compressedDepth png", "data": header + png}


def picture_bomb():
    """A JPEG of under a kilobyte that claims to be 12000 pixels a side."""
    data = bytearray(cv2.imencode(".jpg", np.zeros((8, 8), np.uint8))[1])
    size = data.index(b"\xff\xc0") + 5
    data[size : size + 4] = (12000).to_bytes(2, "big") * 2
    return bytes(data)


ENCODINGS = [
    *(f"{order}{bits}" for order in ("mono", "rgb", "bgr", "rgba", "bgra") for bits in (8, 16)),
    *(f"bayer_{order}{bits}" for order in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)),
    *(f"{bits}UC{channels}" for channels in (1, 3, 4) for bits in (8, 16)),
    *("yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21", "nv24"),
]


def found_by(recogniser, models, bgr, min_scores=0.5):
    """What a recogniser finds by itself, at one threshold or at one for each name."""
    seen, scores = (
        Observation(bgr),
        min_scores if isinstance(min_scores, dict) else dict.fromkeys(models, min_scores),
    )
    matches = recogniser.find(models, seen, {name: to_log_odds(score) for name, score in scores.items()})
    return [match.to_detection(seen.size) for match in matches]


def explained(detector, bgr, name, box=None):
    return explain(detector, detector.run(detector.observe(bgr)), name, box).verdict


def turned_duck(share):
    """A duck that turns from its taught side at 0 to one of another shape and colour at 1."""
    colour = np.multiply(DUCK.colour, 1 - share) + np.multiply((60, 190, 90), share)
    return DUCK._replace(yaw=1.6 * share, colour=tuple(colour))
