"""All that is known of one frame, from which every output is built."""

from typing import NamedTuple

import numpy as np
from std_msgs.msg import Header

from ..core.camera import Pinhole
from ..core.detection import Detection
from ..space.locating import Location


class Sighting(NamedTuple):
    header: Header
    bgr: np.ndarray
    camera: Pinhole | None
    found: list[tuple[Detection, Location | None]]  # best first

    @property
    def detections(self) -> list[Detection]:
        return [detection for detection, _ in self.found]

    @property
    def located(self) -> list[tuple[Detection, Location]]:
        return [(detection, location) for detection, location in self.found if location]
