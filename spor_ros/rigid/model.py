"""All that is fitted to one taught object."""

from typing import NamedTuple

import numpy as np

from .closeups import Closeups
from .portraits import Portraits
from .search.bayes import Classifier
from .templates import Templates


class Model(NamedTuple):
    own_colours: np.ndarray  # histograms
    surrounding_colours: np.ndarray
    classifier: Classifier
    templates: Templates
    portraits: Portraits
    closeups: Closeups
    recoloured: np.ndarray = np.empty(0)  # its own colours under other casts, if its light is unknown
    expected: np.ndarray = np.empty(0)  # of its true size: see ranging.py
    last_pose: np.ndarray = np.empty(0)  # of a learnt model's last view, in the frame that showed it

    def casts(self) -> list["Model"]:
        """Itself, and then itself in each of the other colours that a camera may give it."""
        return [self, *(self._replace(own_colours=colours) for colours in self.recoloured)]
