"""All that the published method fits to one taught object."""

from typing import NamedTuple

import numpy as np

from ..rigid.templates import Templates
from .bayes import Classifier


class Model(NamedTuple):
    """A training image is one view at one size. Each of its regions is a class."""

    base_colour: np.ndarray  # a* and b*
    views: np.ndarray  # (images,)
    sizes: np.ndarray  # (images,) the root of the object's area, in pixels
    groups: np.ndarray  # each image's first class, then their total
    anchors: np.ndarray  # (classes, 4): x, y and direction, in the view's own coordinates
    windows: np.ndarray  # (classes, 100) for correlation
    classifier: Classifier
    templates: Templates  # for each view's silhouette and coordinates
