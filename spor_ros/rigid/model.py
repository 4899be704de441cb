"""All that is fitted to one taught object."""

from typing import NamedTuple

import numpy as np

from .search.bayes import Classifier
from .templates import Templates


class Model(NamedTuple):
    own_colours: np.ndarray  # histograms
    surrounding_colours: np.ndarray
    classifier: Classifier
    templates: Templates
    weights: np.ndarray = np.empty(0)  # one for each cue, then the bias
    usual_cues: np.ndarray = np.empty(0)  # (2, cues): the means of wrong candidates, and of right ones
