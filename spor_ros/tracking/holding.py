"""Holding: following a thing's outline from frame to frame, with no model of it.

It works from any viewpoint, so it cannot say what the thing is. It can say when it has lost it.
"""

import math
from collections import deque
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from ..core.images import BLACK, grow
from ..core.jit import f32, kernel
from ..core.match import INTERIOR_POINTS
from ..core.observation import Observation
from ..core.patches import TO_COLOURS, Window, fit_motion, flow_between, warped
from ..core.polygons import area_of, box_round, clockwise, evenly, filled, mapped, normals_of
from ..core.view import View
from . import snapping
from .snapping import MIDDLE, REACH, SAMPLES

POINTS = 64
SIZE, MAX_LENGTH = 48.0, 112.0  # window pixels: the root of the thing's area, and its longer side
MARGIN, LEAST_SIDE = 14, 64  # of the window
LEAST_AREA = 40  # frame pixels

COARSE = 0.4  # of the window's zoom, while the thing's shift is sought
CONTEXT = 6  # window pixels round the thing that are sought with it; more background would hold it back
LEAST_REACH, MOST_REACH = 0.6, 2.5  # how far it may be from where it is expected, in its sizes
JERK = 0.12  # of the frame's width: within those limits, it is sought as far as a camera may swing
SHIFT_COST = 0.15  # correlation that the furthest place must gain, so that a twin is not taken for it
CLEARANCE = 3  # pixels; flow nearer to the thing than this is partly the thing's

# The samples of a profile that show the thing's colours, and the ground's, and how fast each is learnt.
OWN_BAND, GROUND_BAND = (
    np.tile((np.arange(SAMPLES) - MIDDLE >= low) & (np.arange(SAMPLES) - MIDDLE <= high), (POINTS, 1)).view(
        np.uint8
    )
    for low, high in ((-5, -2), (2, 9))
)
OWN_RATE, GROUND_RATE = 0.03, 0.3
# When the light changes, the thing's old colours are soon the ground's. So they are learnt this much faster
# for each level by which both its mean colour and the ground's move in a frame, beyond a flicker.
RELIGHTING_RATE, FLICKER = 0.2, 2.5
NOISE = 2.0  # grey levels

# It is lost below any of these.
MIN_SAMENESS, MIN_EDGE, MIN_IN_FRAME = 0.65, 0.42, 0.55
MIN_KEPT, MIN_KEPT_SLOWLY = 0.45, 0.2  # of its area after a moment, and after a while, as when it is covered
MOMENT, WHILE = 5, 30  # frames
# Sameness that a step in its lightness costs, for each factor of e. A lamp changes nothing else.
STEP_COST = 0.5
# And it is steady, and fit to learn from, above these.
STEADY_SAMENESS, STEADY_KEPT, STEADY_EDGE = 0.85, 0.8, 0.6
IDENTITY = np.eye(2, 3)


class Grip(NamedTuple):
    """An outline, and the patch of one frame in which it lies."""

    outline: np.ndarray  #: in the frame's pixels
    window: Window
    view: View  #: the window's pixels; the mask leaves out what is beyond the frame
    colours: np.ndarray
    in_frame: float  #: share of the outline's points

    @classmethod
    def of(cls, seen: Observation, outline: np.ndarray) -> "Grip":
        window = _window_round(outline)
        bgr, mask = window.cut(seen), filled(window.inward(outline), window.size[::-1])
        left, top, right, bottom = window.inward(np.array([(0, 0), seen.size])).ravel().clip(0).astype(int)
        mask[:top] = mask[bottom:] = mask[:, :left] = mask[:, right:] = 0
        in_frame = np.count_nonzero(_in_frame(outline, seen)) / len(outline)
        return cls(outline, window, View(bgr, mask), cv2.transform(bgr, TO_COLOURS), in_frame)


class Snapped(NamedTuple):
    """An outline after snapping, in the frame's pixels."""

    exact: np.ndarray  #: for reporting
    smooth: np.ndarray  #: for carrying on to the next frame
    edge: float  #: how clear its edge is, from 0 to 1


class Hold:
    def __init__(self, seen: Observation, outline: np.ndarray) -> None:
        self.sameness = 1.0  #: its correlation with how it looked in the last frame
        self.turn = 0.0  #: radians since the last frame, counter-clockwise as displayed
        self._shift = np.zeros(2)
        self._kept = deque[float](maxlen=WHILE)  # of its area in each frame, motion aside
        self.grip = Grip.of(seen, evenly(clockwise(outline), POINTS))
        self._own, self._ground = self._colours_beside()
        self.outline, _, self.edge = self._snap(seen, self.grip)

    @property
    def box(self) -> np.ndarray:
        return box_round(self.outline)

    @property
    def interior(self) -> np.ndarray:
        """(INTERIOR_POINTS, 2) points of the frame that are spread over it."""
        pixels = np.flatnonzero(self.grip.view.mask)
        chosen = pixels[(2 * np.arange(INTERIOR_POINTS) + 1) * len(pixels) // (2 * INTERIOR_POINTS)]
        return self.grip.window.outward(
            np.column_stack(np.divmod(chosen, self.grip.window.size[0])[::-1]) + 0.5
        )

    @property
    def is_steady(self) -> bool:
        return (
            self.sameness > STEADY_SAMENESS
            and math.prod([*self._kept][-MOMENT:]) > STEADY_KEPT
            and self.edge > STEADY_EDGE
            and self.grip.in_frame == 1
        )

    def follow(self, seen: Observation) -> bool:
        """Move on to the next frame, unless the thing is not there. Then nothing changes."""
        last, mask = self.grip, self.grip.view.mask
        if not mask.any():
            return False
        # Shift the window by correlation, and find the rest of the motion by optical flow.
        before = cv2.extractChannel(last.colours, 0)
        shift = _find_shift(before, mask, last.window, seen, self._shift / 2)
        window = last.window._replace(corner=last.window.corner + shift)
        colours = cv2.transform(window.cut(seen), TO_COLOURS)
        flow = flow_between(before, cv2.extractChannel(colours, 0))
        around = 255 - grow(mask, CLEARANCE)
        motion, ground_motion = fit_motion(flow, mask), fit_motion(flow, around)
        now = warped(colours, motion, window.size)
        sameness = correlation(last.colours, now, grow(mask, 1))
        means = [[cv2.mean(each, part) for each in (last.colours, now)] for part in (mask, around)]
        was, lightness = (colour[0] + BLACK for colour in means[0])
        if sameness - STEP_COST * abs(math.log(lightness / was)) < MIN_SAMENESS:
            return False
        # Snap the moved outline onto edges.
        expected = mapped(last.window.inward(last.outline), motion)
        moved = last._replace(outline=window.outward(expected), window=window, colours=colours)
        exact, outline, edge = self._snap(seen, moved, (motion, ground_motion))
        grip = Grip.of(seen, window.outward(evenly(snapping.eased(window.inward(outline)), POINTS)))
        # It is lost if it has no edge, leaves the frame, or dwindles.
        area = area_of(grip.outline)
        if area < LEAST_AREA or edge < MIN_EDGE or grip.in_frame < MIN_IN_FRAME or not grip.view.mask.any():
            return False
        kept = [*self._kept, area / max(area_of(expected) / window.zoom**2, 1)]
        if math.prod(kept[-MOMENT:]) < MIN_KEPT or math.prod(kept) < MIN_KEPT_SLOWLY:
            return False

        self.grip, self.outline, self.edge, self.sameness, self._shift = grip, exact, edge, sameness, shift
        self.turn = math.atan2(motion[0, 1] - motion[1, 0], motion[0, 0] + motion[1, 1])
        self._kept.append(kept[-1])
        own, ground = self._colours_beside()
        relighting = min(math.dist(old, new) for old, new in means)
        self._own += min(OWN_RATE + RELIGHTING_RATE * max(relighting - FLICKER, 0), 1) * (own - self._own)
        self._ground += GROUND_RATE * (ground - self._ground)
        return True

    def correct(self, seen: Observation, outline: np.ndarray, slack: float) -> None:
        """Take another outline in the same frame, unless the held one's edge is clearer by `slack`."""
        grip = Grip.of(seen, evenly(clockwise(outline), POINTS))
        snapped, _, edge = self._snap(seen, grip)
        if edge + slack >= self.edge:
            self.grip, self.outline, self.edge = grip, snapped, edge
            if slack == math.inf:
                self._own, self._ground = self._colours_beside()
                self._kept.clear()

    def _snap(self, seen: Observation, grip: Grip, motions: tuple[np.ndarray, ...] = ()) -> Snapped:
        """`motions` are the thing's and the ground's, from the last frame's window to this grip's."""
        window, colours, outline = grip.window, grip.colours, grip.window.inward(grip.outline)
        normals, in_frame = normals_of(outline), _in_frame(grip.outline, seen)
        profile, by_motion = snapping.profile_of(colours, outline, normals, IDENTITY), 0.0
        edges, by_colour = snapping.edges_of(profile), snapping.colour_votes(profile, self._own, self._ground)
        if motions:
            backwards = map(cv2.invertAffineTransform, motions)
            earlier = (snapping.profile_of(self.grip.colours, outline, normals, each) for each in backwards)
            by_motion = snapping.motion_votes(profile, *earlier)
        shifts = snapping.best_shifts(edges, by_colour, by_motion) * in_frame
        edge = edges[np.arange(POINTS), shifts + REACH] @ in_frame / max(np.count_nonzero(in_frame), 1)
        exact, smooth = (
            snapping.on_crests(outline, normals, shifts, edges),
            snapping.moved(outline, normals, shifts),
        )
        return Snapped(window.outward(exact), window.outward(smooth), float(edge))

    def _colours_beside(self) -> tuple[np.ndarray, np.ndarray]:
        """Histograms of the colours just inside the outline, and just outside."""
        outline = self.grip.window.inward(self.grip.outline)
        profile = snapping.profile_of(self.grip.colours, outline, normals_of(outline), IDENTITY)
        return snapping.histogram(profile, OWN_BAND), snapping.histogram(profile, GROUND_BAND)


@cache
def warm_up() -> None:
    """Load or compile the kernels, which would otherwise wait for the first instance."""
    square = np.array([(20, 20), (60, 20), (60, 60), (20, 60)], f32)
    seen = Observation(np.dstack([filled(square, (80, 80))] * 3))
    Hold(seen, square).follow(seen)


def _in_frame(points: np.ndarray, seen: Observation) -> np.ndarray:
    within = (points >= 0) & (points <= seen.size)
    return within[:, 0] & within[:, 1]


def _window_round(outline: np.ndarray) -> Window:
    left, top, right, bottom = box_round(outline).tolist()
    zoom = min(SIZE / max(area_of(outline), 1) ** 0.5, MAX_LENGTH / max(right - left, bottom - top, 1))
    width, height = (
        max(math.ceil(side * zoom / 4) * 4 + 2 * MARGIN, LEAST_SIDE) for side in (right - left, bottom - top)
    )
    return Window(
        np.array([left + right - width / zoom, top + bottom - height / zoom]) / 2, zoom, (width, height)
    )


def _find_shift(
    before: np.ndarray, mask: np.ndarray, window: Window, seen: Observation, expected: np.ndarray
) -> np.ndarray:
    """The frame pixels by which the masked thing has moved since the window's grey picture `before`."""
    x, y, width, height = cv2.boundingRect(mask)
    left, top = max(x - CONTEXT, 0), max(y - CONTEXT, 0)
    thing = before[top : y + height + CONTEXT, left : x + width + CONTEXT]
    thing, zoom = cv2.resize(thing, None, None, COARSE, COARSE, cv2.INTER_AREA), window.zoom * COARSE
    reach = round(COARSE * min(max(JERK * seen.size[0] * window.zoom, LEAST_REACH * SIZE), MOST_REACH * SIZE))
    corner = window.outward(np.array([left, top])) + expected - reach / zoom
    area = Window(corner, zoom, (thing.shape[1] + 2 * reach, thing.shape[0] + 2 * reach)).cut(seen)
    fits = cv2.matchTemplate(cv2.cvtColor(area, cv2.COLOR_BGR2GRAY), thing, cv2.TM_CCOEFF_NORMED)
    costs = SHIFT_COST * (np.arange(-reach, reach + 1, dtype=f32) / reach) ** 2
    return expected + (np.array(cv2.minMaxLoc(fits - costs - costs[:, None])[3]) - reach) / zoom


@kernel
def correlation(colours: np.ndarray, others: np.ndarray, mask: np.ndarray) -> float:
    """Of two patches, within the mask. Two that are equally plain correlate fully."""
    products = squares = other_squares = 0.0
    for channel in range(3):
        count, a, b, aa, ab, bb = 1e-9, 0.0, 0.0, 0.0, 0.0, 0.0
        for row in range(mask.shape[0]):
            for column in range(mask.shape[1]):
                if mask[row, column]:
                    ours, theirs = (
                        np.float64(colours[row, column, channel]),
                        np.float64(others[row, column, channel]),
                    )
                    count, a, b = count + 1, a + ours, b + theirs
                    aa, ab, bb = aa + ours * ours, ab + ours * theirs, bb + theirs * theirs
        noise = NOISE**2 * count
        products += ab - a * b / count + noise
        squares, other_squares = (
            squares + aa - a * a / count + noise,
            other_squares + bb - b * b / count + noise,
        )
    return products / np.sqrt(squares * other_squares)
