"""What each view looks like at a few dozen points: all that is compared with a frame."""

from typing import NamedTuple

import cv2
import numpy as np

from ..core.jit import f32, kernel
from ..core.looks import look_of, symmetry_of
from ..core.view import View
from .light import to_opponent
from .pyramid import build_pyramid
from .sprites import SPRITE_SIZE, Sprite

TEMPLATE_SIZE = 32.0  # root of the object's area, in the pixels of the level where it is checked
OUTLINE_POINTS, INTERIOR_POINTS, SILHOUETTE_POINTS = 48, 96, 64
RIM_DEPTH = 1.7  # pixels inside the outline at which its colour is the object's alone
INTERIOR_DEPTH = 2.5  # and at which its edge is out of sight
MAX_SHADING = 0.3  # that counts in a view's look, as a logarithm; a lamp to one side makes nothing handed
PARTNER_DISTANCE = 4  # pixels between interior points whose lightness is compared


class Templates(NamedTuple):
    """Arrays with a row for each view. The first half of `outline`, and any start of `interior`, is even."""

    outline: np.ndarray  # (4, points): x, y and inward normal, in the view's own coordinates
    rim_colours: np.ndarray  # (points,) packed colours just inside the outline
    salience: np.ndarray  # (points,) weights that sum to 1, high on corners and thin parts
    interior: np.ndarray  # (4, points): x, y and the normal of whatever edge is there
    colours: np.ndarray  # (points,) packed
    edges: np.ndarray  # (points,) packed
    partners: np.ndarray  # (points,) the index of a nearby interior point
    silhouette: np.ndarray  # (points, 2) the outer outline, in order
    from_picture: np.ndarray  # (3, 3)
    picture: np.ndarray  # which of the teaching pictures that is
    symmetry: np.ndarray  # see `symmetry_of`
    look: np.ndarray  # see `look_of`


def make_templates(sprites: list[Sprite]) -> Templates:
    return Templates(*map(np.ascontiguousarray, zip(*map(_make_template, sprites, range(len(sprites))))))


def _make_template(sprite: Sprite, picture: int) -> Templates:
    zoom, view = TEMPLATE_SIZE / SPRITE_SIZE, View(sprite.bgr, sprite.mask)
    bgr, mask = (cv2.resize(image, None, None, zoom, zoom, cv2.INTER_AREA) for image in sprite[:2])
    pyramid, centre = build_pyramid(to_opponent(bgr)), sprite.centre[:, None] * zoom
    colours, edges = (each[: mask.size].reshape(mask.shape) for each in (pyramid.colours, pyramid.edges))

    outline = trace_outline(sprite, OUTLINE_POINTS, blur=2)
    outline = np.hstack([outline[:, ::2], outline[:, 1::2]])
    rim_x, rim_y = (outline[:2] * TEMPLATE_SIZE + RIM_DEPTH * outline[2:] + centre).astype(int)
    x, y = (outline[:2] * SPRITE_SIZE + sprite.centre[:, None]).astype(int)
    cover = cv2.GaussianBlur(sprite.mask / f32(255), (0, 0), SPRITE_SIZE / 8)[y, x]
    salience = abs(cover - 0.45) + 0.02  # a plain, gently curved side is about 45% covered

    points = _spread_inside(mask)
    x, y = points.T
    angles = np.arctan2((edges[y, x] >> 8 & 255) - 127.0, (edges[y, x] & 255) - 127.0) / 2
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return Templates(
        outline=outline,
        rim_colours=colours[rim_y, rim_x],
        salience=(salience / salience.sum()).astype(f32),
        interior=np.vstack(
            [(points.T + 0.5 - centre) / TEMPLATE_SIZE, np.cos(angles), np.sin(angles)]
        ).astype(f32),
        colours=colours[y, x],
        edges=edges[y, x],
        partners=abs(distances - PARTNER_DISTANCE).argmin(axis=1).astype(np.uint32),
        silhouette=_trace_silhouette(sprite),
        from_picture=sprite.from_picture,
        picture=np.array(picture),
        symmetry=np.array(symmetry_of(view)),
        look=look_of(view, MAX_SHADING).astype(np.complex64),
    )


def trace_outline(sprite: Sprite, count: int, blur: float) -> np.ndarray:
    """(4, count) evenly spaced points round the object and its holes: x, y and inward normal."""
    smooth = cv2.GaussianBlur(sprite.mask, (0, 0), blur / 2)
    contours = _contours(smooth > 0.43 * smooth.max(), cv2.RETR_LIST)
    longest = max(map(len, contours))
    x, y = _along([contour for contour in contours if len(contour) > longest / 8], count).T
    soft = cv2.GaussianBlur(sprite.mask.astype(f32), (0, 0), blur)
    normals = np.stack([cv2.Sobel(soft, -1, 1, 0)[y, x], cv2.Sobel(soft, -1, 0, 1)[y, x]]) + 1e-6
    normals /= np.linalg.norm(normals, axis=0)
    places = np.stack([x, y]) + 0.5 - 0.3 * normals  # a contour runs through the pixels just inside
    return np.vstack([(places - sprite.centre[:, None]) / SPRITE_SIZE, normals]).astype(f32)


def _trace_silhouette(sprite: Sprite) -> np.ndarray:
    contours = _contours(sprite.mask > 0.4 * sprite.mask.max(), cv2.RETR_EXTERNAL)
    if len(contours) > 1:  # one polygon has to hold all the pieces
        hull = cv2.fillConvexPoly(np.zeros_like(sprite.mask), cv2.convexHull(np.concatenate(contours)), (1,))
        contours = _contours(hull > 0, cv2.RETR_EXTERNAL)
    points = _along(contours, SILHOUETTE_POINTS) + 0.5 - sprite.centre
    return (points / (SPRITE_SIZE - 1)).astype(f32)  # half a pixel wider on each side


def _contours(solid: np.ndarray, mode: int) -> list[np.ndarray]:
    return list(cv2.findContours(solid.view(np.uint8), mode, cv2.CHAIN_APPROX_NONE)[0])


def _along(contours: list[np.ndarray], count: int) -> np.ndarray:
    points = np.concatenate(contours).reshape(-1, 2)
    steps = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1)
    lengths = np.cumsum(steps.clip(0, 1.5))  # the jump to the next contour is no length
    return points[np.searchsorted(lengths, (np.arange(count) + 0.5) / count * lengths[-1])]


def _spread_inside(mask: np.ndarray) -> np.ndarray:
    """(points, 2) pixels of the object, each as far as can be from all those before it."""
    depth = cv2.distanceTransform((mask > mask.max() // 2).view(np.uint8), cv2.DIST_L2, 3)
    pixels = np.argwhere(depth >= min(INTERIOR_DEPTH, float(np.median(depth[depth > 0]))))[:, ::-1]
    return pixels[_farthest_first(np.ascontiguousarray(pixels, f32))]


@kernel
def _farthest_first(points: np.ndarray) -> np.ndarray:
    chosen, distances = np.full(INTERIOR_POINTS, len(points) // 2), np.full(len(points), f32(1e9))
    for n in range(1, INTERIOR_POINTS):
        x, y = points[chosen[n - 1], 0], points[chosen[n - 1], 1]
        for i in range(len(points)):
            distances[i] = min(distances[i], (points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2)
        chosen[n] = distances.argmax()
    return chosen
