"""The recogniser of cables, pens and handles, as the pipeline sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..core import sketches
from ..core.match import INTERIOR_POINTS, Match, best_first
from ..core.observation import Observation
from ..core.polygons import box_round
from ..core.recogniser import NEW_LIGHT, Account, Appraisal, Recogniser
from .classification import classify
from .cutout import cut_out
from .fit import fit_lookalikes, fit_model
from .light import ANY_LIGHT
from .model import Model, appearances_of
from .palette import join, weigh
from .regions import FAINT, Region, find_regions, follow_regions


@dataclass(frozen=True, eq=False, kw_only=True)
class CurvilinearMatch(Match):
    model: Model
    region: Region
    descriptor: np.ndarray
    lights: np.ndarray  #: their chances, as the companions told them in the last search


class CurvilinearRecogniser(Recogniser[Model, CurvilinearMatch]):
    name, model_type = "curvilinear", Model
    has_poses = False
    search_period, shares_search = 0.25, True

    cut_out = staticmethod(cut_out)
    fit = staticmethod(fit_model)
    fit_lookalikes = staticmethod(fit_lookalikes)

    def find(
        self,
        models: Mapping[str, Model],
        seen: Observation,
        floors: Mapping[str, float],
        known: Sequence[CurvilinearMatch] = (),
    ) -> list[CurvilinearMatch]:
        if models:
            regions = find_regions(seen.bgr, FAINT)
            seen.searches.update(dict.fromkeys(models, regions))
            lights = {}
        else:
            regions = follow_regions(seen.bgr, [(match.region, match.drift) for match in known])
            lights = {match.name: match.lights for match in known}  # the companions are not followed
        sought = {match.name: match.model for match in known} | dict(models)
        return _matches(sought, seen.bgr, regions, floors, lights)

    def doubt(self, match: CurvilinearMatch, lookalikes: np.ndarray, seen: Observation) -> float:
        return match.model.mixture.doubt(match.descriptor, lookalikes)

    def rivals(self, match: CurvilinearMatch, other: Model, seen: Observation) -> list[CurvilinearMatch]:
        # In some light or other both may fit, so they are compared as they were taught.
        ours, theirs = (each.mixture.log_odds(match.descriptor[None])[0] for each in (match.model, other))
        return [replace(match, model=other, log_odds=match.log_odds + float(theirs - ours))]

    def explain(self, name: str, model: Model, seen: Observation, place: np.ndarray | None) -> Account:
        regions: list[Region] = seen.searches[name]
        return Account(
            {"Curvilinear regions": sketches.lines(seen.bgr, [region.axis for region in regions])},
            _matches({name: model}, seen.bgr, regions, {name: -np.inf}, {}),
            "Segmentation lost it, as no curvilinear region is there: give it a plainer background.",
        )

    def appraise(self, match: CurvilinearMatch) -> Appraisal:
        return Appraisal(
            "it is long, thin and of the taught colour", "its colour or shape differs", NEW_LIGHT
        )

    def warm_up(self, model: Model | None = None) -> None:
        bar = cv2.line(np.zeros((48, 96, 3), np.uint8), (10, 20), (86, 28), (255, 255, 255), 6)
        regions = follow_regions(bar, [(region, np.zeros(2)) for region in find_regions(bar)])
        seen = appearances_of(regions, bar)
        weigh(join([np.ones((1, 3))]), seen.tints, seen.prominences, seen.prominences, ANY_LIGHT[None])
        box_round(regions[0].outline)


def _matches(
    models: Mapping[str, Model],
    bgr: np.ndarray,
    regions: list[Region],
    floors: Mapping[str, float],
    lights: Mapping[str, np.ndarray],
) -> list[CurvilinearMatch]:
    seen, matches = appearances_of(regions, bgr), []
    judged = {name: model.judge(seen, lights.get(name)) for name, model in models.items()}
    for n, name in classify(judged, floors).items():
        outline, axis = regions[n].outline, regions[n].axis
        matches.append(
            CurvilinearMatch(
                name=name,
                model=models[name],
                log_odds=float(judged[name].log_odds[n]),
                box=box_round(outline),
                outline=outline,
                interior=axis[(2 * np.arange(INTERIOR_POINTS) + 1) * len(axis) // (2 * INTERIOR_POINTS)],
                centreline=axis,
                region=regions[n],
                descriptor=seen.descriptors[n],
                lights=lights.get(name, judged[name].lights),
            )
        )
    return best_first(matches)


CURVILINEAR_RECOGNISER = CurvilinearRecogniser()
