"""The prepared network, ready to run."""

import numpy as np
import onnxruntime

from ..errors import blaming
from .patches import Patches

ONLY_ERRORS = 3


class Network:
    """It runs on the caller's thread, and several threads may share it."""

    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = ONLY_ERRORS
        with blaming(f"onnxruntime {onnxruntime.__version__} cannot load the network", Exception):
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def tokens(self, patches: Patches) -> np.ndarray:
        """A row of length 1 for each patch."""
        inputs = {"patches": patches.pixels.astype(np.float32), "places": patches.places}
        tokens = self._session.run(None, inputs)[0][1:]
        return tokens / np.linalg.norm(tokens, axis=1, keepdims=True)
