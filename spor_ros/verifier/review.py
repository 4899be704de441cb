"""The verify stage for a single picture: a second opinion on the few matches that it may decide."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from ..config import FAST, NORMAL, THOROUGH
from ..core.boxes import SAME_THING, overlap
from ..core.competition import explains
from ..core.match import Match
from ..core.observation import Observation
from ..core.opinion import HOPELESS, Opinion
from ..core.recogniser import Fitted

QUESTIONS = {FAST: 1, NORMAL: 3, THOROUGH: 12}  # in a frame
TOLLS = {FAST: 0, NORMAL: 0, THOROUGH: 1.0}  # log odds off each gain: a wider search finds better lookalikes
# Log odds. No threshold has a say in what is asked, so a match has the same score at any.
MOST_DOUBTFUL, BEYOND_DOUBT = -0.8, 3.0
TWIN_LEAD, TWIN_OVERLAP = 0.5, 0.5  # log odds by which a match must lead another object with such a box


def review(
    matches: list[Match], disputed: Collection[Match], seen: Observation, objects: Mapping[str, Fitted]
) -> tuple[list[Match], list[Opinion]]:
    """The matches, of which some have gained or lost, and why."""
    judged, opinions = {match: match for match in matches}, list[Opinion]()
    for match in sorted(matches, key=lambda match: abs(match.log_odds - MOST_DOUBTFUL)):
        fitted = objects[match.name]
        if len(opinions) == QUESTIONS[seen.effort]:
            break
        if fitted.verifier and match not in disputed and is_open(match, list(judged.values()), seen):
            opinion = fitted.verifier.question(match, seen)()
            opinion = opinion._replace(gain=opinion.gain - min(max(opinion.gain, 0), TOLLS[seen.effort]))
            opinions.append(opinion)
            placed = _refitted(opinion, fitted, seen) if opinion.log_odds > 0 else match
            judged[match] = replace(placed, log_odds=opinion.log_odds)
    return list(judged.values()), opinions


def is_open(match: Match, rivals: list[Match], seen: Observation) -> bool:
    """Whether an opinion could change what is reported."""
    return HOPELESS <= match.log_odds < BEYOND_DOUBT and not any(
        _is_twin(rival, match) or (rival.log_odds > max(match.log_odds, 0) and explains(rival, match, seen))
        for rival in rivals
    )


def _is_twin(rival: Match, match: Match) -> bool:
    """Another object that fits the same box about as well. The network would vouch for either."""
    is_close = rival.name != match.name and rival.log_odds > match.log_odds - TWIN_LEAD
    return is_close and overlap(rival.box, match.box) > TWIN_OVERLAP


def _refitted(opinion: Opinion, fitted: Fitted, seen: Observation) -> Match:
    """The network vouches for the thing and not for its pose. The mean of two fits has the best box."""
    match = opinion.match
    if not (again := fitted.recogniser.refit(match, opinion.view, opinion.pose, seen)):
        return match
    if overlap(again.box, match.box) <= SAME_THING:
        return match
    return replace(again if again.log_odds > match.log_odds else match, box=(again.box + match.box) / 2)
