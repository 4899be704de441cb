"""Models as the plain named arrays that are stored on disk."""

from collections.abc import Mapping
from typing import Any, TypeVar, get_type_hints

import numpy as np

Model = TypeVar("Model")


def to_arrays(model: Any, prefix: str = "") -> dict[str, np.ndarray]:
    """From a NamedTuple of arrays, or of such tuples."""
    arrays: dict[str, np.ndarray] = {}
    for name, part in model._asdict().items():
        arrays |= to_arrays(part, f"{prefix}{name}.") if isinstance(part, tuple) else {prefix + name: part}
    return arrays


def from_arrays(kind: type[Model], arrays: Mapping[str, np.ndarray], prefix: str = "") -> Model:
    parts = (
        arrays[prefix + name] if part is np.ndarray else from_arrays(part, arrays, f"{prefix}{name}.")
        for name, part in get_type_hints(kind).items()
    )
    return kind(*parts)
