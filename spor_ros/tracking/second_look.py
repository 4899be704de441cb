"""A stream's closer look at doubtful matches: a track that starts wrongly would be held, and learnt."""

from dataclasses import replace

from ..core.match import Match, best_first
from ..core.observation import Observation
from ..core.recogniser import Fitted, Learner
from .holding import Hold
from .memory import Memory
from .track import PROOF, Track, is_sure

MAX_LOOKS = 4  # at one object's matches in a frame
LENIENCE = 0.2  # log odds by which a match may keep more than the look gives it, which misses new sides
RIVALRY = 1.0  # log odds: beside a confirmed instance, a doubtful one is more often a lookalike than a twin
PLAIN = 1.0  # log odds above the threshold at which a match needs no help
CLEAR_EDGE = 0.58  # round what a learnt view finds: a bare wall has the surface of many plain things
ON_TRIAL = PROOF - 0.2  # the most log odds that a view on trial can give
MAX_DOUBT = 1.0  # log odds: what the background has silenced, no look brings back


def second_look(
    name: str,
    fitted: Fitted,
    learner: Learner,
    matches: list[Match],
    tracks: list[Track],
    memory: Memory | None,
    seen: Observation,
    floor: float,
) -> list[Match]:
    """One object's matches, judged anew where they are doubtful, and more if an instance may be missing."""
    confirmed = [track for track in tracks if track.hold and track.is_confirmed]
    is_missing = len(confirmed) < max(len(tracks), 1)

    def is_held(match: Match) -> bool:
        return any(track.could_be(match, seen.seconds) for track in confirmed)

    def look(match: Match) -> float:
        is_extra = confirmed and not is_held(match) and not any(track.is_missed for track in tracks)
        log_odds = learner.look_closer(match, seen) - RIVALRY * bool(is_extra)
        return min(log_odds, ON_TRIAL) if memory and memory.is_on_trial(match.learnt_view) else log_odds

    doubtful = [m for m in best_first(matches) if not is_sure(m, m.log_odds) and not is_held(m)][:MAX_LOOKS]
    looked = [match for match in matches if match not in doubtful]
    for match in doubtful:
        if (log_odds := look(match)) > match.log_odds:
            looked.append(replace(match, log_odds=log_odds, looked_at=True))
        else:
            looked.append(replace(match, log_odds=min(match.log_odds, log_odds + LENIENCE)))

    plain = sum(match.log_odds >= floor + PLAIN for match in looked)
    if name in seen.searches and plain < max(len(tracks), 1):
        # The taught views may correct what is held. Learnt ones only find what is missing.
        for match in learner.hopefuls(
            name, fitted.model, memory.model if memory and is_missing else None, seen
        ):
            if (is_missing or is_held(match)) and fitted.doubt(match, seen) < MAX_DOUBT:
                match = replace(match, log_odds=look(match), looked_at=True)
                if match.log_odds + max((track.expects(match) for track in tracks), default=0) < floor:
                    continue
                if match.learnt_view is None or Hold(seen, match.outline).edge >= CLEAR_EDGE:
                    looked.append(match)
    return looked
