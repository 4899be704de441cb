"""The patches of a picture that the network is shown. Each costs time, so they are those on the object."""

from typing import NamedTuple

import cv2
import numpy as np

from ..core.patches import chained, size_of, warped

PATCH = 14  # pixels a side
POSITIONS = 37  # a side of the network's table of positions
COUNT = 32  # patches; they did as well as a whole square of 64
COARSEST, FINEST = 6, 14  # patches along a side of the square round the object
CONTEXT = 1.15  # that side, in the object's longer sides
TOUCHED = 0.1  # share of a patch that the object must cover to need it
MAX_OVERSAMPLING = 4


class Layout(NamedTuple):
    """Where the patches lie on one teaching picture. A thin object gets a finer grid."""

    to_picture: np.ndarray  # 2x3, from the square
    side: np.ndarray  # patches along it
    cells: np.ndarray  # (COUNT,): those that are shown, counted row by row
    weights: np.ndarray  # (COUNT,): each one's share of the object

    @property
    def centres(self) -> np.ndarray:
        """Of the cells in the picture, as x + iy."""
        rows, columns = np.divmod(self.cells, self.side)
        (zoom, _, left), (_, _, top) = self.to_picture
        return (columns + 0.5 + 1j * (rows + 0.5)) * PATCH * zoom + complex(left, top)


class Patches(NamedTuple):
    pixels: np.ndarray  # a row of BGR bytes for each
    places: np.ndarray  # in the table of positions


def lay_out(mask: np.ndarray) -> Layout:
    """The finest grid in which COUNT patches cover the object."""
    corner, sides = np.reshape(cv2.boundingRect(mask), (2, 2))
    length = CONTEXT * sides.max()
    for side in range(FINEST, COARSEST - 1, -1):
        to_picture = np.column_stack([np.eye(2) * length / side / PATCH, corner + (sides - length) / 2])
        square = square_of_mask(mask, to_picture, side * PATCH).astype(np.float32) / 255
        cover = cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA)
        if np.count_nonzero(cover > TOUCHED) <= COUNT:
            break
    # Blurred, so that spare patches go to the object's neighbours.
    cells = np.argsort(-cv2.GaussianBlur(cover, (3, 3), 0.5).ravel(), kind="stable")[:COUNT]
    weights = cover.ravel()[cells] + 1e-6
    return Layout(to_picture, np.array(side), cells, weights / weights.sum())


def square_of(bgr: np.ndarray, pose: np.ndarray, layout: Layout) -> np.ndarray:
    """`pose` is the 2x3 map from the teaching picture to `bgr`."""
    return _square(bgr, chained(pose, layout.to_picture), int(layout.side) * PATCH)


def square_of_mask(mask: np.ndarray, to_picture: np.ndarray, pixels: int) -> np.ndarray:
    return _square(np.pad(mask, 1), to_picture + np.array([0, 0, 1]), pixels)  # warping repeats the border


def cut_patches(square: np.ndarray, layout: Layout) -> Patches:
    side = int(layout.side)
    rows, columns = np.divmod(layout.cells, side)
    pixels = square.reshape(side, PATCH, side, PATCH, 3)[rows, :, columns]
    row_places, column_places = ((2 * each + 1) * POSITIONS // (2 * side) for each in (rows, columns))
    return Patches(pixels.reshape(COUNT, -1), row_places * POSITIONS + column_places)


def _square(picture: np.ndarray, to_picture: np.ndarray, pixels: int) -> np.ndarray:
    """A large object is sampled more finely and then averaged, against aliasing."""
    times = min(max(round(size_of(to_picture) + 0.3), 1), MAX_OVERSAMPLING)
    fine = warped(picture, to_picture / (times, times, 1), (pixels * times,) * 2)
    return cv2.resize(fine, (pixels, pixels), interpolation=cv2.INTER_AREA)
