"""All that is fitted to one taught object."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .search.bayes import Classifier
from .templates import Templates


class Model(NamedTuple):
    own_colours: np.ndarray  # histograms
    surrounding_colours: np.ndarray
    weights: np.ndarray  # one for each cue, then the bias
    classifier: Classifier
    templates: Templates
    lookalikes: np.ndarray = np.empty(0)  # fitted apart, as they change with the background

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = self._asdict()
        del arrays["lookalikes"]
        for part in ("classifier", "templates"):
            arrays |= {f"{part}.{name}": array for name, array in arrays.pop(part)._asdict().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Model":
        return cls(
            arrays["own_colours"],
            arrays["surrounding_colours"],
            arrays["weights"],
            Classifier(*(arrays[f"classifier.{name}"] for name in Classifier._fields)),
            Templates(*(arrays[f"templates.{name}"] for name in Templates._fields)),
        )
