"""SPOR as published, as the pipeline sees it. It neither follows an object nor learns a background."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..core import sketches
from ..core.competition import in_place_of
from ..core.jit import f32
from ..core.match import INTERIOR_POINTS, Match, best_first, to_log_odds
from ..core.observation import Observation
from ..core.polygons import box_round, mapped
from ..core.recogniser import NEW_SIDE, Account, Appraisal, Recogniser
from ..cutting.cutout import cut_out
from .fit import fit_model
from .model import Model
from .pose import MIN_MATCHES, fit_pose
from .search import Features, extract, search

SUREST = 1 - 1e-12  # Lowe's probability often rounds to 1


class PaperRecogniser(Recogniser[Model, Match]):
    name, model_type = "paper", Model
    search_period, shares_search = 0.0, True

    cut_out = staticmethod(cut_out)
    fit = staticmethod(fit_model)

    def find(
        self,
        models: Mapping[str, Model],
        seen: Observation,
        floors: Mapping[str, float],
        known: Sequence[Match] = (),
    ) -> list[Match]:
        features = seen.once(_features)
        seen.searches.update({name: _matches(name, model, features) for name, model in models.items()})
        return best_first([m for name in models for m in seen.searches[name] if m.log_odds >= floors[name]])

    def fit_lookalikes(self, model: Model, background: Iterable[np.ndarray], grey: bool) -> np.ndarray:
        return np.empty(0)

    def doubt(self, match: Match, lookalikes: np.ndarray, seen: Observation) -> float:
        return 0

    def rivals(self, match: Match, other: Model, seen: Observation) -> list[Match]:
        return in_place_of(match, _matches("", other, seen.once(_features)))

    def explain(self, name: str, model: Model, seen: Observation, place: np.ndarray | None) -> Account:
        features = seen.once(_features)
        return Account(
            {"Keypoints": sketches.dots(seen.bgr, features.regions.places * features.scale)},
            best_first(seen.searches[name]),
            f"Matching lost it, as no {MIN_MATCHES} regions there agree on a pose: {NEW_SIDE}.",
        )

    def appraise(self, match: Match) -> Appraisal:
        return Appraisal("its regions agree on a pose", "too few of its regions agree on a pose", NEW_SIDE)

    def warm_up(self, model: Model | None = None) -> None:
        matches = np.eye(MIN_MATCHES, 4, dtype=f32)
        box_round(mapped(matches[:, :2], fit_pose(matches, matches, 1.0)[0]))


def _features(seen: Observation) -> Features:
    return extract(seen.bgr)


def _matches(name: str, model: Model, features: Features) -> list[Match]:
    matches, templates = [], model.templates
    for probability, view, placement in search(model, features):
        pose = placement * features.scale[:, None]
        outline = mapped(templates.silhouette[view], pose)
        matches.append(
            Match(
                name=name,
                model=model,
                log_odds=to_log_odds(min(probability, SUREST)),
                box=box_round(outline),
                outline=outline,
                interior=mapped(templates.interior[view, :2, :INTERIOR_POINTS].T, pose),
                view=view,
                pose=pose @ templates.from_picture[view],
            )
        )
    return matches


PAPER_RECOGNISER = PaperRecogniser()
