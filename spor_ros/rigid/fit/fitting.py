"""Fitting a model to an object's views, on scenes synthesised from them."""

import math
from collections.abc import Iterator

import numpy as np

from ...core.images import as_seen
from ...core.observation import SMALLEST_OBJECT, Observation
from ...core.view import View
from ..closeups import make_closeups
from ..colour import CASTS, learn_colours, likelihood_table
from ..frame import Frame
from ..light import NO_GAIN
from ..model import Model
from ..points import NX, NY, X, Y, lay
from ..portraits import make_portraits
from ..search.bayes import REGION_SIZE, Classifier, describe, fit_classifier
from ..search.regions import select_regions
from ..search.stages import REGIONS
from ..sprites import hides_its_light, make_sprite, object_pixels, surrounding_pixels
from ..templates import make_templates, trace_outline
from .synthesis import BACKDROPS, Scene, Synthesiser

SCENES = 96
SCENES_PER_VIEW = 2, 40  # at least, and at most
ANCHORS = 36  # classes round each view's outline: one for each cell that may give a region
MAX_MIRRORED_VIEWS = 20  # with more views than this, the far side has been shown
PLACE_JITTER, ANGLE_JITTER, SIZE_JITTER = 0.5, 0.12, 0.05  # how far a found region is from its anchor
ANCHOR_BLUR = 4  # sprite pixels, so that an anchor's normal is as smooth as a region's
CLUTTER_STRIDE = 5  # one in so many of a scene's regions is a sample of clutter


def fit_model(views: list[View], grey: bool = False, scene_count: int = SCENES) -> Model:
    """The same views always give the same model. With `grey`, it is for a camera without colour."""
    rng = np.random.default_rng(0)
    sprites = [make_sprite(view._replace(bgr=as_seen(view.bgr, grey))) for view in views]
    palette = np.concatenate([object_pixels(sprite) for sprite in sprites])
    own = learn_colours(palette, rng)
    surrounding = learn_colours(np.concatenate([surrounding_pixels(sprite) for sprite in sprites]), rng)
    scene_count = int(np.clip(scene_count, *np.multiply(SCENES_PER_VIEW, len(views))))
    backdrops = math.ceil(BACKDROPS * min(scene_count / SCENES, 1))
    scenes = Synthesiser(sprites, palette, rng, backdrops).scenes(scene_count)
    frames = (
        (scene, Frame(Observation(as_seen(scene.bgr, grey), min_size=SMALLEST_OBJECT), NO_GAIN))
        for scene in list(scenes)
    )
    anchors = np.array([trace_outline(sprite, ANCHORS, ANCHOR_BLUR) for sprite in sprites])
    classifier = _learn_regions(anchors, own, surrounding, frames, rng)
    casts = CASTS if not grey and all(map(hides_its_light, views)) else CASTS[:0]
    return Model(
        *(own, surrounding, classifier),
        *(make_templates(sprites), make_portraits(sprites), make_closeups(sprites)),
        recoloured=np.array([learn_colours(palette * gains, rng) for gains in casts]),
    )


def _learn_regions(
    anchors: np.ndarray,
    own: np.ndarray,
    surrounding: np.ndarray,
    frames: Iterator[tuple[Scene, Frame]],
    rng: np.random.Generator,
) -> Classifier:
    patches, labels, clutter = [], [], []
    for scene, frame in frames:
        likelihood = likelihood_table(own, surrounding, frame.colours)
        views, size = np.full(len(scene.poses), scene.view), REGION_SIZE * rng.lognormal(0, SIZE_JITTER)
        regions = lay(frame.pyramid.levels, anchors, ANCHORS, views, scene.poses, size)
        angles = np.arctan2(regions[NY], regions[NX]) + rng.normal(0, ANGLE_JITTER, regions.shape[1])
        regions[NX], regions[NY] = np.cos(angles), np.sin(angles)
        regions[[X, Y]] += rng.normal(0, PLACE_JITTER, (2, regions.shape[1]))
        patches.append(describe(frame.pyramid, likelihood, regions).T)
        labels.append(np.tile(scene.view * ANCHORS + np.arange(ANCHORS), len(views)))
        others = select_regions(frame.edgels, likelihood, REGIONS)[:, ::CLUTTER_STRIDE].copy()
        clutter.append(describe(frame.pyramid, likelihood, others).T)
    mirrored = len(anchors) <= MAX_MIRRORED_VIEWS
    return fit_classifier(anchors, np.vstack(patches), np.concatenate(labels), np.vstack(clutter), mirrored)
