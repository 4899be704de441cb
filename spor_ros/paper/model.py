"""All that the published method fits to one taught object."""

from collections.abc import Mapping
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

    def to_arrays(self) -> dict[str, np.ndarray]:
        *arrays, classifier, templates = self
        return dict(zip(_NAMES, (*arrays, *classifier, *templates)))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Model":
        classifier, templates = ([arrays[name] for name in part._fields] for part in (Classifier, Templates))
        own = {name: arrays[name] for name in cls._fields[:-2]}
        return cls(**own, classifier=Classifier(*classifier), templates=Templates(*templates))


_NAMES = *Model._fields[:-2], *Classifier._fields, *Templates._fields
