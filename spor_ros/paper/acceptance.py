"""Section 6.2: Lowe's probability that the object is present, given how many matches agree."""

import math

from scipy.special import bdtrc

from .pose import ANGLE_TOLERANCE, PLACE_TOLERANCE

PRIOR = 0.01  # that a hypothesis is right
# The chance that a wrong match agrees with a pose in place, in angle and in scale. Lowe's last factor, the
# view's share of the classes, is 1: every region is matched to each view.
SCALE_CHANCE = 0.5
ACCIDENT = math.pi * PLACE_TOLERANCE**2 * ANGLE_TOLERANCE / math.pi * SCALE_CHANCE


def presence(agreeing: int, inside: int) -> float:
    """From the number of regions that agree with a pose, and the number inside its outline."""
    by_accident = bdtrc(agreeing - 1, max(inside, agreeing), ACCIDENT)  # of at least so many
    return float(PRIOR / (PRIOR + by_accident))
