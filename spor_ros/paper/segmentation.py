"""Section 6.1: an object's base colour, and the areas of a frame that have it."""

from typing import NamedTuple

import cv2
import numpy as np

from ..core.jit import f32

FRAME_COLOURS, OBJECT_COLOURS = 8, 3  # k, at most; the paper gives none
DISTINCT_COLOURS = 20  # in a*b*; k-means would otherwise cut one shaded colour into bands
SAMPLES = 5000  # pixels that k-means sees
ROUNDS = cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 10, 0.5
DOMINANT_SHARE = 0.15  # of the commonest colour's pixels; scattered highlights have a large hull too
MIN_AREA = 30  # pixels in a hull, below which it cannot hold three regions
RIM = np.ones((5, 5), np.uint8)  # pixels at an outline have a mixed colour, and many keypoints lie there


class Colours(NamedTuple):
    centres: np.ndarray  # (k, 2) a* and b*, each plus 128
    labels: np.ndarray  # each pixel's nearest centre


def cluster_colours(bgr: np.ndarray, most: int = FRAME_COLOURS) -> Colours:
    """k-means in a*b*, started from colours far apart rather than by chance."""
    chroma = cv2.cvtColor(bgr, cv2.COLOR_BGR2Lab)[..., 1:].reshape(-1, 2).astype(f32)
    samples = chroma[np.random.default_rng(0).integers(len(chroma), size=SAMPLES)]
    seeds = samples[[_squared_distances(samples, samples.mean(axis=0, keepdims=True)).argmin()]]
    while len(seeds) < most:
        gaps = _squared_distances(samples, seeds).min(axis=0)
        if gaps.max() < DISTINCT_COLOURS**2:
            break
        seeds = np.vstack([seeds, samples[gaps.argmax()]])
    first_labels = _squared_distances(samples, seeds).argmin(axis=0).astype(np.int32)[:, None]
    centres = cv2.kmeans(samples, len(seeds), first_labels, ROUNDS, 1, cv2.KMEANS_USE_INITIAL_LABELS)[2]
    return Colours(centres, _squared_distances(chroma, centres).argmin(axis=0).reshape(bgr.shape[:2]))


def base_colour(bgr: np.ndarray, on_object: np.ndarray) -> np.ndarray:
    """Of the object's dominant colours, the one whose pixels have the largest convex hull."""
    centres, labels = cluster_colours(bgr[on_object][None], OBJECT_COLOURS)
    points, counts = np.argwhere(on_object).astype(np.int32), np.bincount(labels[0])
    dominant = np.flatnonzero(counts >= DOMINANT_SHARE * counts.max())
    return centres[max(dominant, key=lambda each: cv2.contourArea(cv2.convexHull(points[labels[0] == each])))]


def search_areas(colours: Colours, base: np.ndarray) -> np.ndarray:
    """The filled hulls of the frame's colour that is nearest to `base`, numbered from 1. The rest is 0."""
    nearest = colours.labels == _squared_distances(colours.centres, base[None]).argmin()
    filled = np.zeros(nearest.shape, np.uint8)
    for contour in cv2.findContours(nearest.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        hull = cv2.convexHull(contour)
        if cv2.contourArea(hull) >= MIN_AREA:
            cv2.fillConvexPoly(filled, hull, (1,))
    return cv2.connectedComponents(cv2.dilate(filled, RIM))[1]


def _squared_distances(colours: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(centres, colours)"""
    return (colours[:, 0] - centres[:, :1]) ** 2 + (colours[:, 1] - centres[:, 1:]) ** 2
