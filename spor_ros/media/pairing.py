"""Whether a depth message belongs to a colour frame. It needs no ROS, and serves nodes and bags alike."""

from collections.abc import Iterable
from typing import Any

from ..core.camera import Depth
from ..errors import InputError
from .image_messages import decode_depth

SAME_MOMENT, MAX_SKEW = 0.017, 0.05  # seconds between the stamps of colour and depth: ideal, and usable
ALIGN = "make the driver align depth to colour"


def nanoseconds_of(header: Any) -> int:
    return header.stamp.sec * 10**9 + header.stamp.nanosec


def lead(colour_header: Any, depth: Any) -> float:
    """Seconds by which the colour frame is newer than the depth message."""
    return (nanoseconds_of(colour_header) - nanoseconds_of(depth.header)) / 1e9


def nearest(colour_header: Any, depths: Iterable[Any]) -> Any:
    """The depth message that was taken closest to the frame; of equals, the first."""
    return min(depths, key=lambda depth: abs(lead(colour_header, depth)))


def aligned_depth(
    colour_header: Any, shape: tuple[int, ...], message: Any, metres_per_unit: float = 0
) -> Depth:
    """The message as the depth of a frame of this shape, or an InputError that says why it is not."""
    if abs(skew := lead(colour_header, message)) > MAX_SKEW:
        raise InputError(f"depth is {1000 * abs(skew):.0f} ms {'late' if skew > 0 else 'early'}")
    frames = message.header.frame_id.lstrip("/"), colour_header.frame_id.lstrip("/")
    if all(frames) and frames[0] != frames[1]:
        raise InputError("depth is in frame {!r} and colour in {!r}; {}".format(*frames, ALIGN))
    depth = decode_depth(message, metres_per_unit)
    if depth.values.shape != shape[:2]:
        sizes = *depth.values.shape[::-1], *shape[1::-1]
        raise InputError("depth has size {}x{} and colour {}x{}; {}".format(*sizes, ALIGN))
    return depth
