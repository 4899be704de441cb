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
    expected: np.ndarray = np.empty(0)  # of its true size: see ranging.py
    last_pose: np.ndarray = np.empty(0)  # of a learnt model's last view, in the frame that showed it
