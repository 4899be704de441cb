"""The box that a planner wants: upright, standing on its support, and turned to the object's footprint."""

import math
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from ..core.camera import Depth, Pinhole
from ..core.detection import Detection, Location
from ..core.rotations import about_z, z_towards
from .locating import Surface, at_depth
from .support import Plane, noise_at, planes_among, points_at

MAX_POINTS = 200  # of the object; more do not move the box
RINGS = np.array(
    [0.12, 0.25, 0.45, 0.7, 1.1, 1.6]
)  # how far round it the support is sought, in its own sizes
_SPOKES = np.exp(2j * np.pi * np.arange(40) / 40).view(float).reshape(-1, 2)
MIN_LEVEL_SHARE = 0.12  # of those points, that must be level with each other to be a support
MAX_OVERHANG = 0.25  # the optical y of a support's normal; with more it faces down, like a ceiling
CLEARANCE = 2  # times depth's noise: what is higher over the support is the object
TRIM = 0.01  # share of the points that may stick out of each side, as readings at an edge fly off
GAP, MIN_PIECE = 0.05, 0.1  # a piece that is apart by this share of its length needs this share of the points
TABLE_NORMAL = -0.3  # the optical y of a normal; with less, the plane is below the camera, and no wall
MIN_ELEVATION = 0.1  # sine of the angle from which a top shows well enough to give the footprint
TOP, MIN_TOP_POINTS = 0.25, 10  # the share of an outline that is its top, and the readings that measure it
MIN_SIDE = 0.005  # metres
GUESS_ERROR = 0.2  # deviation of a place that only the support gives, in the object's sizes
_TURNS = np.radians(np.arange(0, 90, 3))
_DIRECTIONS = np.array([np.cos([_TURNS, _TURNS + np.pi / 2]), np.sin([_TURNS, _TURNS + np.pi / 2])])


def stand_up(rough: Location, surface: Surface, around: np.ndarray, up: np.ndarray | None) -> Location | None:
    """`around` has (n, 3) points round the object. None if neither `up` nor a support says what is up."""
    own, farther, _ = surface
    noise = noise_at(rough.centre[2])
    planes = planes_among(around) if up is None else _level_under(np.median(own @ up), around, up, noise)
    support = next((plane for plane in planes if _bears(plane, own, rough, noise)), None)
    if support:
        up, clear = support.normal, own[support.heights(own) > CLEARANCE * noise]
        own = clear if len(clear) > len(own) / 4 else own  # or else it is flat, like a sheet of paper
        farther = farther[support.heights(farther) > CLEARANCE * noise]
    elif up is None:
        return None

    level = _level_facing(rough.centre, up)
    points = np.concatenate([own, farther]) @ level  # the camera is still at the origin
    elevation = -_ends(points[: len(own), 2])[1] / math.hypot(*rough.centre)
    # The readings on a top that is seen at a slant lie far apart along the line of sight.
    gaps = GAP * rough.extent[0] / np.array([1, min(1.5 * elevation, 1) if elevation > MIN_ELEVATION else 1])
    points = points[_in_large_pieces(points[:, :2], np.maximum(gaps, noise), voters=len(own))]
    points = points[:: math.ceil(len(points) / MAX_POINTS)]
    bottom, top = _ends(points[:, 2])
    footprint = points[:, :2] if elevation > MIN_ELEVATION else _with_hidden_half(points[:, :2])
    return _box(rough, level, footprint, -support.offset if support else bottom, top)


def stand_up_outline(rough: Location, outline: np.ndarray, up: np.ndarray) -> Location:
    """Without depth: round the (n, 3) outline, and no thinner any way than the object is guessed to be."""
    level = z_towards(up)
    points = outline @ level
    box = _box(rough, level, points[:, :2], *_ends(points[:, 2]))
    return replace(box, centre=rough.centre, extent=np.maximum(box.extent, rough.extent[2]))


def stand_on_support(
    rays: np.ndarray, own: np.ndarray, around: np.ndarray, up: np.ndarray | None
) -> Location | None:
    """A thing that gives little depth, such as glass, stands where its outline's rays meet the support.

    Unless some of its `own` points show its top, it is taken to be as deep as it is wide.
    """
    if len(around) < len(_SPOKES):
        return None
    noise = noise_at(np.median(around[:, 2]))
    if up is None:
        planes = (plane for plane in planes_among(around) if plane.normal[1] < TABLE_NORMAL)
    else:
        planes = (plane for plane in _level_under(0, around, up, noise))
    if not (support := next(planes, None)):
        return None
    directions = at_depth(1, rays)
    level = _level_facing(directions.mean(axis=0), support.normal)
    across, ahead, fall = (directions @ level * (1, 1, -1)).T
    if ahead.min() <= 0 or (slopes := fall / ahead).max() < MIN_ELEVATION:
        return None

    near = support.offset / slopes.max()
    upright = np.column_stack([across / ahead, slopes]) * near  # its outline on a pane at its front
    thickness = cv2.contourArea(upright.astype(np.float32)) / max(np.ptp(upright[:, 1]), MIN_SIDE)
    height = support.offset - (near + thickness) * slopes.min()
    _, reach, rise = (own @ level).T
    raised = rise > CLEARANCE * noise - support.offset
    if np.count_nonzero(raised & (-rise < reach * (slopes.min() + TOP * np.ptp(slopes)))) >= MIN_TOP_POINTS:
        height = support.offset + _ends(rise)[1]
        thickness = (
            (support.offset - height) / slopes.min() - near if slopes.min() > MIN_ELEVATION else thickness
        )
    left, right = (end * (1 + thickness / 2 / near) for end in _ends(upright[:, 0]))
    extent = np.maximum([right - left, thickness, height], MIN_SIDE)
    centre = level @ ((left + right) / 2, near + thickness / 2, extent[2] / 2 - support.offset)
    if extent[1] > extent[0]:
        extent, level = extent[[1, 0, 2]], level @ about_z(-math.pi / 2)
    return Location(centre, extent, np.eye(3) * (GUESS_ERROR * extent.max()) ** 2, level)


def surroundings(detection: Detection, camera: Pinhole, depth: Depth) -> np.ndarray:
    """(n, 3) points in rings round a detection."""
    sides = np.array(detection.box[2:])
    radii = sides / 2 + RINGS[:, None, None] * sides.max()
    pixels = (detection.centre + radii * _SPOKES).reshape(-1, 2)
    pixels = pixels[((pixels >= 0) & (pixels < depth.values.shape[::-1])).all(axis=1)]
    points = points_at(pixels, camera, depth) if len(pixels) else np.empty((0, 3))
    return points[np.isfinite(points[:, 2])]


def _level_facing(point: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Axes with z up, y towards the point, and x to the right."""
    level = z_towards(up)
    x, y, _ = point @ level
    return level @ about_z(math.atan2(y, x) - math.pi / 2)


def _level_under(height: float, around: np.ndarray, up: np.ndarray, noise: float) -> list[Plane]:
    """The highest level surface under a height, so a table comes before the floor beyond its edge."""
    heights = np.sort(around @ up)
    heights = heights[heights < height + noise]
    counts = np.searchsorted(heights, heights + noise) - np.searchsorted(heights, heights - noise)
    common = counts >= max(MIN_LEVEL_SHARE * len(around), counts.max(initial=0) / 2, 3)
    if not common.any():
        return []
    highest = common & (heights > heights[common][-1] - 3 * noise)
    return [Plane(up, -float(heights[highest][counts[highest].argmax()]))]


def _bears(plane: Plane, own: np.ndarray, rough: Location, noise: float) -> bool:
    """Whether the object reaches down to the plane. From above, its foot is hidden under its top."""
    heights = np.sort(plane.heights(own))
    steepness = abs(plane.normal @ rough.centre) / math.hypot(*rough.centre)
    hidden = rough.extent[0] * max(0.25, steepness**4)
    over = heights[len(heights) // 4] > -CLEARANCE * noise and plane.normal[1] < MAX_OVERHANG
    return bool(over and heights[int(TRIM * len(heights))] < hidden + noise)


def _in_large_pieces(footprint: np.ndarray, gaps: np.ndarray, voters: int) -> np.ndarray:
    """Which points join enough of the first `voters`. An outline always takes in a few of the neighbours'."""
    cell = np.maximum(gaps, np.ptp(footprint, axis=0) / MAX_POINTS)
    rows, columns = ((footprint - footprint.min(axis=0)) / cell).astype(int).T
    taken = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    taken[rows, columns] = 1
    pieces = cv2.connectedComponents(taken)[1][rows, columns]
    sizes = np.bincount(pieces[:voters], minlength=pieces.max() + 1)
    return sizes[pieces] >= min(MIN_PIECE * voters, sizes.max())


def _with_hidden_half(footprint: np.ndarray) -> np.ndarray:
    """A round or square thing is symmetric about the point midway between its left edge and its right."""
    across = footprint[np.argsort(footprint[:, 0])]
    few = 1 + len(across) // 20
    twice_middle = np.median(across[:few], axis=0) + np.median(across[-few:], axis=0)
    return np.concatenate([footprint, twice_middle - footprint])


def _box(rough: Location, level: np.ndarray, footprint: np.ndarray, bottom: Any, top: Any) -> Location:
    """Its x is the footprint's longer side.

    Area alone cannot choose the turn: two faces of a carton fit as small a box along their diagonal. So the
    points must also lie near the sides.
    """
    along = (footprint @ _DIRECTIONS.reshape(2, -1)).T.reshape(2, len(_TURNS), -1)
    low, high = _ends(along)
    to_side = (abs(abs(along - (low + high)[..., None] / 2) - (high - low)[..., None] / 2)).min(axis=0)
    best = (np.sqrt((high - low).prod(axis=0)) + 2 * to_side.mean(axis=1)).argmin()
    sides, turned = (high - low)[:, best], level @ about_z(_TURNS[best])
    centre = turned @ np.append((low + high)[:, best] / 2, (bottom + top) / 2)
    if sides[1] > sides[0]:
        sides, turned = sides[::-1], turned @ about_z(-math.pi / 2)
    extent = np.maximum(np.append(sides, top - bottom), MIN_SIDE)
    return replace(rough, centre=centre, extent=extent, rotation=turned)


def _ends(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest along the last axis, but for a few strays."""
    ordered, strays = np.sort(values), int(TRIM * values.shape[-1])
    return ordered[..., strays], ordered[..., -1 - strays]
