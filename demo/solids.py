"""Plain objects as signed distance fields, and a small ray marcher that shades them."""

from functools import cache

import numpy as np

SIDE = 200  # pixels across a render, which spans -1 to 1
TILT = 0.45  # radians that the camera looks down
LAMP = np.array([-0.45, 0.65, 0.61], np.float32)  # x right, y up, z towards the camera


def _length(*parts):
    return np.sqrt(sum(part * part for part in parts))


def _ball(x, y, z, radius):
    return _length(x, y, z) - radius


def _brick(*beyond_faces, rounding=0.04):
    """Also a cylinder, if one of the distances beyond its faces is radial."""
    outside = _length(*(np.maximum(each + rounding, 0) for each in beyond_faces))
    return outside + np.minimum(np.maximum.reduce(beyond_faces) + rounding, 0) - rounding


def _blend(a, b, softness=0.12):
    return np.minimum(a, b) - np.maximum(softness - abs(a - b), 0) ** 2 / (4 * softness)


def mug(x, y, z):
    radius = _length(x + 0.2, z)
    cup = np.maximum(_brick(radius - 0.52, abs(y) - 0.58), -_brick(radius - 0.44, abs(y - 0.2) - 0.65))
    handle = _length(_length(x - 0.42, y * 0.85) - 0.3, z) - 0.075
    return _blend(cup, np.maximum(handle, 0.48 - radius), 0.06)


def duck(x, y, z):
    body = _blend(_ball(x * 0.75, y + 0.28, z, 0.45), _ball(x + 0.62, y - 0.02, z, 0.1), 0.3)
    head = _blend(_ball(x - 0.3, y - 0.38, z, 0.3), _ball((x - 0.64) * 0.6, y - 0.33, z * 0.6, 0.07), 0.06)
    return _blend(body, head)


def mallet(x, y, z):
    head = _brick(_length(y - 0.55, z) - 0.23, abs(x) - 0.48)
    return _blend(head, _brick(_length(x, z) - 0.095, abs(y + 0.2) - 0.7))


def bottle(x, y, z):
    radius = _length(x, z)
    body = _brick(radius - 0.36, abs(y + 0.25) - 0.55, rounding=0.12)
    return _blend(body, _brick(radius - 0.13, abs(y - 0.5) - 0.4), 0.25)


def carton(x, y, z):
    return _brick(abs(x) - 0.5, abs(y) - 0.65, abs(z) - 0.25)


def book(x, y, z):
    return _brick(abs(x) - 0.75, abs(y) - 0.1, abs(z) - 0.55)


def tin(x, y, z):
    return _brick(_length(x, z) - 0.55, abs(y) - 0.4)


def ball(x, y, z):
    return _ball(x, y, z, 0.7)


@cache
def render(solid, yaw):
    """(SIDE, SIDE, 4): diffuse light, highlight, height towards the camera, and coverage."""
    cosine, sine = np.cos([yaw, TILT]), np.sin([yaw, TILT])
    spin = [[cosine[0], 0, -sine[0]], [0, 1, 0], [sine[0], 0, cosine[0]]]
    turn = (np.array(spin) @ [[1, 0, 0], [0, cosine[1], sine[1]], [0, -sine[1], cosine[1]]]).astype(
        np.float32
    )

    def distance(points):
        return solid(*(turn @ points))

    steps = np.linspace(-1, 1, SIDE, dtype=np.float32)
    x, y = np.meshgrid(steps, -steps)
    points = np.stack([x, y, np.full_like(x, 1.5)]).reshape(3, -1)
    for _ in range(40):
        points[2] = np.maximum(points[2] - distance(points), -1.5)
    hit = distance(points) < 0.01

    normals = np.stack([distance(points + nudge[:, None]) for nudge in 0.01 * np.eye(3)]) - distance(points)
    normals /= _length(*normals) + 1e-9
    openness = np.clip(distance(points + 0.25 * normals) / 0.25, 0.3, 1)
    unshadowed = np.clip(distance(points + 0.3 * LAMP[:, None]) / 0.1, 0.2, 1)
    diffuse = 0.45 * openness + 0.6 * np.maximum(LAMP @ normals, 0) * unshadowed
    halfway = (LAMP + np.array([0, 0, 1])) / 1.795
    highlight = np.maximum(halfway @ normals, 0) ** 40 * unshadowed
    layers = np.stack([diffuse, highlight, points[2], np.ones_like(diffuse)]) * hit
    return layers.T.reshape(SIDE, SIDE, 4).astype(np.float32)
