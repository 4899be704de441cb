"""Section 5: a view's regions, and their patches in many affine views of it."""

import cv2
import numpy as np

from ..core.images import as_seen, filtering
from ..core.jit import f32
from ..core.view import View
from ..errors import InputError
from ..rigid.sprites import SPRITE_SIZE, Sprite, core_of, make_sprite, object_pixels
from ..rigid.templates import make_templates
from .bayes import fit_classifier
from .keypoints import ZOOMS, coarse_scales
from .model import Model
from .pose import MIN_MATCHES
from .regions import Regions, describe, find_regions, join
from .segmentation import base_colour
from .synthesis import AffineSynthesiser

# A teaching picture says nothing of the object's size in a frame, so each view is taught at all of these.
SIZES = 23, 32, 45, 64, 90  # roots of its area, in a 320x240 frame
REGIONS = 25  # at each scale, at most; weaker keypoints seldom repeat
AFFINE_VIEWS = 60  # of each training image; PCA needs more than it has components
SIZE_JITTER = 0.12  # a log deviation that spans the step between SIZES
PLACE_JITTER = 0.7  # pixels between where a keypoint is found and where it should be


def fit_model(views: list[View], grey: bool = False) -> Model:
    """The same views always give the same model. With `grey`, it is for a camera without colour."""
    rng = np.random.default_rng(0)
    sprites = [_as_taken(view._replace(bgr=as_seen(view.bgr, grey))) for view in views]
    synthesiser = AffineSynthesiser(sprites, np.concatenate([object_pixels(each) for each in sprites]), rng)
    images = [(view, size) for view in range(len(views)) for size in SIZES]
    taught = [_regions_of(sprites[view], size) for view, size in images]
    groups = np.cumsum([0, *(len(each.places) for each in taught)])
    if np.diff(groups).max() < MIN_MATCHES:
        raise InputError(f"the paper's method needs {MIN_MATCHES} interest regions, and no view has so many")

    patches, labels = [], []
    for (view, size), regions, first in zip(images, taught, groups):
        for _ in range(AFFINE_VIEWS):
            scene = synthesiser.affine_view(view, size * rng.lognormal(0, SIZE_JITTER))
            places = regions.places @ scene.poses[0, :, :2].T + scene.poses[0, :, 2]
            places += rng.normal(0, PLACE_JITTER, places.shape)
            seen = describe(coarse_scales(scene.bgr), [places[regions.zooms == f32(zoom)] for zoom in ZOOMS])
            patches.append(seen.patches)
            labels.append(first + np.arange(len(places)))

    classes = join(taught)
    return Model(
        base_colour=np.median([base_colour(sprite.bgr, core_of(sprite)) for sprite in sprites], axis=0),
        views=np.array([view for view, _ in images]),
        sizes=np.array([size for _, size in images], float),
        groups=groups,
        anchors=np.hstack([classes.places, classes.directions]).astype(f32),
        windows=classes.windows,
        classifier=fit_classifier(np.vstack(patches), np.concatenate(labels)),
        templates=make_templates(sprites),
    )


def _as_taken(view: View) -> Sprite:
    """The view's sprite in the picture's own light, since the paper corrects no frame's either."""
    sprite = make_sprite(view)
    taken, corrected = (np.array(cv2.mean(each.bgr, each.mask // 128)[:3]) + 1 for each in (view, sprite))
    return sprite._replace(bgr=cv2.transform(sprite.bgr, np.diag(taken / corrected)))


def _regions_of(sprite: Sprite, size: float) -> Regions:
    """The regions on the object when it has this size, placed in the view's own coordinates."""
    zoom = size / SPRITE_SIZE
    bgr, mask = (cv2.resize(each, None, None, zoom, zoom, filtering(zoom)) for each in sprite[:2])
    regions = find_regions(coarse_scales(bgr), mask // 128, REGIONS)
    return regions._replace(places=(regions.places - sprite.centre * zoom) / size)
