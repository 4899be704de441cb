"""Objects that are much alike, such as a left and a right part, or chess pieces: which of them is it?"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ...core.boxes import overlaps
from ...core.jit import f32
from ...core.looks import differences
from ...core.match import best_first
from ..frame import Frame
from ..match import RigidMatch
from ..model import Model
from .stages import Candidates, try_poses
from .weighing import fit_of

SAME_COLOURS = 0.4  # how common a thing's colours are on another object, as a share of that on its own
SAME_BUILD = 1.4  # ratio between the lengths of two views of one area
SAME_PLACE = 0.55  # overlap of two boxes
MIRROR = np.array([-1, 1, 1], f32)
MIRROR_COST = 2.5  # what was taught beats a mirror image, unless that fits this much better
OTHER_HAND = 0.6  # share of the difference between two views that is left when one is mirrored, at most


def shares_colours(
    models: Mapping[str, Model], things: list[RigidMatch], frame: Frame
) -> Iterator[tuple[str, list[RigidMatch]]]:
    """Each object whose colours some of the things have, with those things."""
    bins = frame.bins_at(np.concatenate([thing.interior for thing in things])).reshape(len(things), -1)
    own = np.array([thing.model.own_colours[row].sum() for thing, row in zip(things, bins)])
    shares = np.array([model.own_colours[bins] for model in models.values()]).sum(axis=2)
    for name, row in zip(models, (shares >= SAME_COLOURS * own).tolist()):
        if alike := [thing for thing, is_alike in zip(things, row) if is_alike]:
            yield name, alike


def in_place_of_twins(model: Model, frame: Frame, things: list[RigidMatch]) -> Candidates | None:
    """The object's views of about each thing's build, fitted there. Its own search may have missed it."""
    lengths, groups = model.closeups.sides.max(axis=1), []
    for thing in things:
        ratios = lengths / thing.model.closeups.sides[thing.template].max()
        if len(views := np.flatnonzero(abs(np.log(ratios)) < np.log(SAME_BUILD))):
            poses = np.repeat([thing.placement, thing.placement * MIRROR], len(views), axis=0)
            groups.append((np.tile(views, 2), poses, thing.odds))
    return try_poses(model, frame, groups) if groups else None


def tell_apart(matches: list[RigidMatch]) -> list[RigidMatch]:
    """Of several objects' matches at one place, the one that fits the pixels best gets the best log odds.

    Log odds say whether something is there at all. They favour rare shapes, and forgive a mirror image.
    """
    matches = best_first(matches)
    if len({match.name for match in matches}) < 2:
        return matches
    boxes = np.array([match.box for match in matches], f32)
    together, left = overlaps(boxes, boxes) > SAME_PLACE, np.ones(len(matches), bool)
    for first in np.flatnonzero(together.sum(axis=1) > 1):
        if left[first]:
            rows = np.flatnonzero(together[first] & left)
            left[rows], twins = False, [matches[row] for row in rows]
            for row, twin, fitting in zip(rows, twins, _by_fit(twins)):
                matches[row] = replace(fitting, log_odds=twin.log_odds)
    return matches


def _by_fit(twins: list[RigidMatch]) -> list[RigidMatch]:
    """Best first."""
    as_taught = [twin for twin in twins if np.linalg.det(twin.placement[:, :2]) > 0]

    def fit(twin: RigidMatch) -> float:
        is_usurping = twin not in as_taught and _is_other_hand(twin, as_taught)
        return float(fit_of(twin.cues)) - MIRROR_COST * is_usurping

    return sorted(twins, key=fit, reverse=True)


def _is_other_hand(match: RigidMatch, others: list[RigidMatch]) -> bool:
    """Whether its view is the mirror image of one of theirs. If not, that may well be its own far side."""
    look, *theirs = (each.model.templates.look[each.template] for each in (match, *others))
    plain, mirrored = (differences(each, theirs).min(axis=1) for each in (look, look.conj()))
    return bool((mirrored < OTHER_HAND * plain).any())
