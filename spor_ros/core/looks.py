"""A view's shape and shading, in a form that can be compared at every turn and size."""

import cv2
import numpy as np

from .images import BLACK
from .view import View

TURNS, RINGS = 72, 16
REACH = 1.3  # of the rings, in roots of the object's area
SAME = 0.03  # a difference that noise and a rough mask can make
CLEAR_TURN = TURNS // 12  # steps; a thing looks much the same at any smaller turn


def look_of(view: View, max_contrast: float = np.inf) -> np.ndarray:
    """(frequencies, features): cover and shading in polar coordinates, of unit energy for the cover.

    Shading counts up to `max_contrast`, a logarithm, from its mean.
    """
    x, y, width, height = cv2.boundingRect(view.mask)
    mask, bgr = view.mask[y : y + height, x : x + width], view.bgr[y : y + height, x : x + width]
    cover = mask / np.float32(255)
    lightness = np.log(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY) + np.float32(BLACK))
    shading = (lightness - lightness[mask > 0].mean()).clip(-max_contrast, max_contrast)
    layers = np.dstack([cover, cover * shading])
    zoom = RINGS / (REACH * cover.sum() ** 0.5)
    size = [max(round(zoom * side), 1) for side in (width, height)]
    layers = cv2.resize(layers, size, None, 0, 0, cv2.INTER_AREA)
    # With a border, as OpenCV would take two columns for a list of points.
    layers = cv2.copyMakeBorder(layers, 2, 2, 2, 2, cv2.BORDER_CONSTANT)
    moments = cv2.moments(layers[..., 0])
    centre = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    polar = cv2.warpPolar(layers, (2 * RINGS, TURNS), centre, 2 * RINGS, flags)
    polar *= np.sqrt(np.arange(2 * RINGS))[:, None]  # outer rings hold more of the picture
    return np.fft.rfft(polar.reshape(TURNS, -1) / np.linalg.norm(polar[..., 0]), axis=0)


def differences(look: np.ndarray, others: list[np.ndarray]) -> np.ndarray:
    """(others, TURNS) squared distances: about the share of the object that differs at that turn."""
    stack = np.array([look, *others])
    products = np.fft.irfft(np.einsum("ijk,jk->ij", stack, look.conj()), axis=1)
    energies = np.fft.irfft(
        np.einsum("ijk,ijk->ij", stack.view(stack.real.dtype), stack.view(stack.real.dtype))
    )
    return (energies[0, 0] + energies[:, :1] - 2 * products)[1:]


def symmetry_of(view: View) -> float:
    """The share of all clear turns at which the view, or its mirror image, looks as it does upright.

    It is 0 for a mug, a little for a brick, and 1 for a ball.
    """
    look = look_of(view)
    mirrored = look.conj() * (-1.0) ** np.arange(len(look))[:, None]  # about its upright axis
    return float((differences(look, [look, mirrored]).min(axis=0)[CLEAR_TURN : 1 - CLEAR_TURN] < SAME).mean())
