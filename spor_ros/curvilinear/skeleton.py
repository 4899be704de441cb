"""The skeletons of all segments at once: the maxima of the d8 distance, reconnected along its ridges."""

import cv2
import numpy as np

from ..core.jit import f32, inline, kernel, u32

MAX_DEPTH = 12  # pixels from a border; anything deeper is a surface, not a ribbon
SHORTEST_BRANCH = 6  # pixels; a shorter one is a bump of the border
SQUARE = np.ones((3, 3), np.uint8)
UNREACHED, ROOT = -2, -1


def skeleton_of(segments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (points, 2) x and y of all branches, each in order from its free end, and where each starts."""
    framed = cv2.copyMakeBorder(segments, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(-1,))
    labels, depths, stride = framed.ravel(), d8_distance(framed).ravel(), framed.shape[1]
    towards_root, order = _reconnect(labels, depths, stride)
    return _branches(depths, towards_root, order, stride)


def d8_distance(segments: np.ndarray) -> np.ndarray:
    """Each pixel's chessboard distance from another segment, by OpenCV's two passes, up to MAX_DEPTH + 1."""
    labels = segments.astype(np.float32)
    inner = cv2.erode(labels, SQUARE) == cv2.dilate(labels, SQUARE)
    return cv2.distanceTransform(inner.view(np.uint8), cv2.DIST_C, 3).clip(0, MAX_DEPTH).astype(np.uint8) + 1


@inline
def _neighbours(stride: int) -> tuple[int, ...]:
    return -1, 1, -stride, stride, -stride - 1, -stride + 1, stride - 1, stride + 1


@kernel
def _reconnect(labels: np.ndarray, depths: np.ndarray, stride: int) -> tuple[np.ndarray, np.ndarray]:
    """A tree over each segment: each pixel's next one towards the root, and the order of reaching them.

    The deepest pixels spread first, so the way from one maximum to another keeps to the ridge.
    """
    towards_root = np.full(len(labels), UNREACHED, np.int32)
    order, count = np.empty(len(labels), np.int32), 0
    ends, areas = np.zeros(MAX_DEPTH + 2, np.int32), np.zeros(len(labels), np.int32)
    for pixel in range(len(labels)):
        ends[depths[pixel]] += 1
        areas[labels[pixel] + 1] += 1
    tails = np.cumsum(ends) - ends  # one queue for each depth, end to end in one array
    heads, queues = tails.copy(), np.empty(len(labels), np.int32)
    for root in range(len(labels)):
        if towards_root[root] != UNREACHED or labels[root] < 0 or areas[labels[root] + 1] < SHORTEST_BRANCH:
            continue
        towards_root[root], pixel, depth = ROOT, root, 0
        while True:
            order[count] = pixel
            count += 1
            for step in _neighbours(stride):
                other = u32(pixel + step)
                if towards_root[other] == UNREACHED and labels[other] == labels[root]:
                    towards_root[other] = pixel
                    if depths[other] <= MAX_DEPTH:
                        queues[tails[depths[other]]] = other
                        tails[depths[other]] += 1
                        depth = max(depth, depths[other])
            while depth and heads[depth] == tails[depth]:
                depth -= 1
            if not depth:
                break
            pixel = queues[heads[depth]]
            heads[depth] += 1
    return towards_root, order[:count]


@inline
def _is_maximum(depths: np.ndarray, pixel: int, stride: int) -> bool:
    highest = depths[pixel] <= MAX_DEPTH
    for step in _neighbours(stride):  # a neighbour in another segment has depth 1, which is never higher
        highest &= depths[u32(pixel + step)] <= depths[pixel]
    return highest


@kernel
def _branches(
    depths: np.ndarray, towards_root: np.ndarray, order: np.ndarray, stride: int
) -> tuple[np.ndarray, np.ndarray]:
    """The ways from the maxima to the root. Where two meet, the longer goes on and the other ends."""
    lengths, longest = np.zeros(len(depths), np.int32), np.full(len(depths), -1, np.int32)
    tips, tip_count = np.empty(len(order), np.int32), 0
    for pixel in order[::-1]:
        if not lengths[pixel] and _is_maximum(depths, pixel, stride):
            lengths[pixel], tips[tip_count] = 1, pixel
            tip_count += 1
        onward = towards_root[pixel]
        if lengths[pixel] and onward != ROOT and lengths[pixel] >= lengths[onward]:
            lengths[onward], longest[onward] = lengths[pixel] + 1, pixel

    points, starts, count, end = np.empty((len(order), 2), f32), np.zeros(tip_count + 1, np.int64), 0, 0
    for pixel in tips[:tip_count]:
        while True:
            points[end, 0], points[end, 1] = pixel % stride - 1, pixel // stride - 1
            end += 1
            if towards_root[pixel] == ROOT or longest[towards_root[pixel]] != pixel:
                break
            pixel = towards_root[pixel]
        if end - starts[count] >= SHORTEST_BRANCH:
            count += 1
            starts[count] = end
        end = starts[count]
    return points[:end], starts[: count + 1]
