"""What depth says of the thing at a place: which pixels hang together with it, clear of its support."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ..core.camera import Depth, Pinhole
from ..core.images import grow
from ..space.support import noise_at, planes_among, points_at
from .figure import DISTRUST, Picture, Window, border_of, depth_in, filled, neighbours

SIDE = 160  # of the window, in samples, at most
REACHES = 0.15, 0.3, 0.6  # metres round a click, for a cup, a kettle and a bin
BOX_CONTEXT = 0.6  # of a box's longer side, on each side, in which its support is sought
CLICK_RADIUS = 3  # samples; the click itself may be on a hole
PLANES = 3  # that are tried as the support
CLEARANCE, TALL = 2.2, 4.0  # in depth's noise: what stands clear of a plane, and surely all of it does
GAP, STEEPEST = 2.0, 3.0  # between neighbours on one surface: in depth's noise, plus in their spacing
OPEN_PLANE = 0.25  # share of the window's border that a table or a floor reaches
LEAST_AREA = 30  # samples
MAX_BLIND = 0.5  # share of a thing's surroundings without readings, where it may go on unseen
MISALIGNED = 3  # samples by which depth may be off the colours
SNAP_SIDE, SNAP_ROOM = 120, 0.3  # the thing's longer side while it is outlined, and the margin in such sides
SNAP_SLACK, GROUND_ODDS = 2.5, -1.5  # pixels that it may be off there; log odds that colour can outweigh
FOOT, STANDING = 0.25, 0.6  # the lowest share of a thing's height, and of its outline what must be free
NECKS = np.array([0.4, 0.6, 0.8])  # of a thing's thickness, at which it may part into lumps
LEAST_NEIGHBOUR, UNLIKE = 0.3, 30.0  # a neighbour's share of the thing's area, and its distance in colour
SKIN = (30, 136, 85), (255, 172, 126)  # in YCrCb, of any complexion


class Relief(NamedTuple):
    """Arrays in a window."""

    window: Window
    thing: np.ndarray
    ranges: np.ndarray  #: in metres; NaN without a reading
    heights: np.ndarray  #: over the thing's support, in depth's noise
    alone: bool  #: whether the thing ends in the window, and is seen to

    def ground(self) -> np.ndarray:
        """The picture's mask of what surely is something else: the support, and what is much further."""
        back = self.ranges[self.thing].max() + np.ptp(self.ranges[self.thing])
        other = _grown((abs(self.heights) < CLEARANCE) | (self.ranges > back), -MISALIGNED)
        parts = cv2.connectedComponents(other.view(np.uint8))[1]
        other = (other & np.isin(parts, parts[border_of(parts.shape)])).view(np.uint8)
        hull = cv2.convexHull(cv2.findNonZero(self.thing.view(np.uint8)))  # a bowl's bottom is level too
        return self.window.to_picture(cv2.fillConvexPoly(other, hull, (0,)) > 0)

    def stands_clear(self, mask: np.ndarray) -> float:
        """1 for a picture's mask that ends where the thing does, and about 0 for a patch on it or off it."""
        figure, thing = filled(self.window.shrink(mask) > 127), filled(self.thing)
        around = _grown(figure, 2 * MISALIGNED) & ~_grown(figure, MISALIGNED - 1) & np.isfinite(self.ranges)
        astray = figure & ~_grown(thing, MISALIGNED) & np.isfinite(self.ranges)
        if not (around.any() and (own := figure & self.thing).any()):
            return 0
        enough = STANDING if _stands(self.heights, own, self.thing) else 1  # it may touch a neighbour
        return float(min((1 - thing[around].mean()) / enough, 1) - astray.sum() / figure.sum())

    def outlined(self, bgr: np.ndarray) -> np.ndarray:
        """The picture's mask of the thing, with its outline moved to the edges in colour."""
        # Depth cannot tell a thing's foot from its support, and says nothing where it has no reading.
        foot = _grown(self.thing & (self.heights < TALL), MISALIGNED)
        rough = self.window.to_picture(self.thing | (foot & (self.heights > 1)))
        window = Window.round(Picture(bgr), rough, SNAP_ROOM, SNAP_SIDE)
        unsure = self.window.to_picture((foot & (self.heights > 0) | np.isnan(self.ranges)) & ~self.thing)
        hints = DISTRUST * (window.shrink(unsure) > 127) + GROUND_ODDS * (window.shrink(self.ground()) > 127)
        return window.to_picture(window.canvas.snapped(window.shrink(rough) > 127, SNAP_SLACK, hints))


def relief_at(bgr: np.ndarray, camera: Pinhole, depth: Depth, point: np.ndarray) -> Relief | None:
    """None if depth has nothing to say: the thing is flat, or gives no readings."""
    near = (point + np.mgrid[-4:5, -4:5].T).clip(0, np.subtract(depth.values.shape[::-1], 1))
    if not np.isfinite(ranges := points_at(near, camera, depth)[..., 2]).any():
        return None
    first = None
    for reach in np.multiply(REACHES, camera.matrix[0][0] / np.nanmedian(ranges)).clip(16, None):
        window = Window(Picture(bgr), point - reach, point + reach, min(SIDE / (2 * reach), 1))
        aim = window.canvas.distances(window.to_canvas(point)) <= CLICK_RADIUS
        relief = _relief(window, camera, depth, aim * 1.0)
        if relief and relief.alone:
            return relief
        first = relief or first
    return first


def relief_in(
    bgr: np.ndarray, camera: Pinhole, depth: Depth, low: np.ndarray, high: np.ndarray
) -> Relief | None:
    """Of the thing in the middle of a box."""
    margin = BOX_CONTEXT * (side := (high - low).max())
    window = Window(Picture(bgr), low - margin, high + margin, min(SIDE / (side + 2 * margin), 1))
    low, high = window.to_canvas(np.array([low, high]))
    away = (((2 * window.canvas.places - low - high) / (high - low)) ** 2).sum(axis=2)
    return _relief(window, camera, depth, np.maximum(1 - away, 0) ** 2)


def _relief(window: Window, camera: Pinhole, depth: Depth, aim: np.ndarray) -> Relief | None:
    """`aim` weighs the samples that the user means."""
    points = points_at(window.picture_places(), camera, depth)
    if not np.isfinite(ranges := points[aim > 0, 2]).any():
        return None
    first = None
    for heights in _heights_over_supports(points, noise_at(np.nanmedian(ranges))):
        thing = _surface_at(points, heights > CLEARANCE, aim)
        if thing[border_of(thing.shape)].any():  # as an arm does
            thing = _surface_at(points, thing & ~_hand_on(thing, window.canvas.bgr, aim), aim)
        if thing.sum() < LEAST_AREA or np.percentile(heights[thing], 80) < TALL:
            if first is None and _lies_flat(heights, aim):
                return None
            continue
        thing = _without_neighbours(thing, heights, window.canvas.colours, aim)
        whole = filled(thing)
        around = _grown(whole, MISALIGNED) & ~whole
        alone = not thing[border_of(thing.shape)].any() and np.isnan(heights[around]).mean() < MAX_BLIND
        relief = Relief(window, thing, points[..., 2], heights, bool(alone))
        if alone:
            return relief
        first = first or relief
    return first


def _lies_flat(heights: np.ndarray, aim: np.ndarray) -> bool:
    """Whether the aim is level with a plane that goes on beyond the window, unlike a carton's lid."""
    level = abs(heights) < TALL
    return bool(aim[level].sum() > aim.sum() / 2 and level[border_of(level.shape)].mean() > OPEN_PLANE)


def _heights_over_supports(points: np.ndarray, noise: float) -> Iterator[np.ndarray]:
    """For each plane, and then for none: a thing may be held in the air."""
    for plane in itertools.islice(planes_among(points), PLANES):
        yield plane.heights(points) / noise
    yield np.where(np.isnan(points[..., 2]), np.nan, 2 * TALL)


def _surface_at(points: np.ndarray, among: np.ndarray, aim: np.ndarray) -> np.ndarray:
    """The part of `among` without a gap in depth that the aim is on, or in, as in a plate's rim."""
    from scipy.sparse import csgraph, csr_matrix  # only teaching pays for the import

    ones, others = neighbours(among.shape)
    flat, usable = points.reshape(-1, 3), among.ravel()
    here, there = flat[ones], flat[others]
    spacing = np.linalg.norm(here[:, :2] - there[:, :2] * here[:, 2:] / there[:, 2:], axis=1)
    joined = usable[ones] & usable[others]
    joined &= abs(here[:, 2] - there[:, 2]) < GAP * noise_at(here[:, 2]) + STEEPEST * spacing
    graph = csr_matrix((joined[joined], (ones[joined], others[joined])), (among.size, among.size))
    parts = csgraph.connected_components(graph, directed=False)[1].reshape(among.shape)
    large = np.flatnonzero(np.bincount(parts.ravel()) >= LEAST_AREA)
    surfaces = [parts == part for part in large]
    best = max(surfaces, key=lambda surface: aim[surface].sum() + aim[filled(surface)].sum(), default=None)
    return best if best is not None and aim[filled(best)].sum() > aim.sum() / 4 else np.zeros_like(among)


def _without_neighbours(
    thing: np.ndarray, heights: np.ndarray, colours: np.ndarray, aim: np.ndarray
) -> np.ndarray:
    """Less the lumps that join it by a neck, are of another colour, and stand on the support themselves."""
    thickness = depth_in(filled(thing))
    for level in NECKS * thickness[aim > aim.max() / 2].max():
        count, cores = cv2.connectedComponents((thickness > level).view(np.uint8))
        if count < 3:
            continue
        nearest = np.argmin([depth_in(cores != core) for core in range(1, count)], axis=0)
        ours, *others = sorted(
            (thing & (nearest == n) for n in range(count - 1)), key=lambda lump: -aim[lump].sum()
        )
        for lump in others:
            if (
                lump.sum() > LEAST_NEIGHBOUR * ours.sum() > 0
                and np.linalg.norm(colours[lump].mean(axis=0) - colours[ours].mean(axis=0)) > UNLIKE
                and _stands(heights, lump, thing)
                and _stands(heights, ours, thing)
            ):
                thing = thing & ~lump
    return thing


def _stands(heights: np.ndarray, part: np.ndarray, thing: np.ndarray) -> bool:
    """Whether a part of the thing reaches down to the support, as a bottle's top does not."""
    low, high = np.percentile(heights[part] - heights[thing].min(), [2, 98])
    return bool(low < FOOT * high)


def _hand_on(thing: np.ndarray, bgr: np.ndarray, aim: np.ndarray) -> np.ndarray:
    """What has the colour of skin, unless the object itself has."""
    skin = cv2.inRange(cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb), *map(np.array, SKIN))
    hand = thing & (grow(grow(skin, -1), 2) > 0)
    return hand if aim[hand].sum() < aim[thing].sum() / 2 else np.zeros_like(hand)


def _grown(mask: np.ndarray, samples: int) -> np.ndarray:
    return grow(mask.view(np.uint8), samples) > 0
