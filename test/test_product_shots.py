"""Objects that were taught on pure black or white, in colours that are not the camera's."""

import cv2
import numpy as np
import pytest
from helpers import names

from demo.scene import DUCK, MUG, photograph, portrait
from spor_ros import Detector, Library, Tracker
from spor_ros.core.view import View
from spor_ros.rigid.sprites import hides_its_light

TOO_BLUE = 1.5, 1, 0.7  # the one histogram of such a picture finds nothing


def product_shot(thing, ground, gains=(1, 1, 1)):
    bgr, mask = portrait(thing)
    return View(np.where(mask[..., None], cv2.transform(bgr, np.diag(gains)), np.uint8(ground)), mask)


@pytest.mark.parametrize(("ground", "hides"), [(0, True), (255, True), (60, False), (220, False)])
def test_only_a_pure_ground_hides_the_light(ground, hides):
    assert hides_its_light(product_shot(DUCK, ground)) == hides


@pytest.mark.parametrize("ground", [0, 255])
def test_a_product_shot_is_found_and_followed_in_the_cameras_colours(tmp_path, ground):
    Library(tmp_path).add_views("mug", [product_shot(MUG, ground, TOO_BLUE)])
    tracker = Tracker(Detector(tmp_path))
    for number in range(4):
        found = tracker.update(photograph(MUG.at(300 + 2 * number, 270)).bgr, number / 30)
        assert names(found) == ["mug"]
        assert not found[0].held
