"""All that is known of one frame, from which every output is built."""

from typing import NamedTuple

import numpy as np
from std_msgs.msg import Header

from ..core.camera import Depth, Pinhole
from ..core.detection import Detection
from ..space.world import Survey


class Result(NamedTuple):
    header: Header
    bgr: np.ndarray
    camera: Pinhole | None
    depth: Depth | None
    survey: Survey

    @property
    def detections(self) -> list[Detection]:
        """Best first, and located in the image's frame."""
        return self.survey.detections
