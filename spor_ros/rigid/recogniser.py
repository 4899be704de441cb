"""The default recogniser, as the pipeline sees it."""

from collections.abc import Iterable, Mapping, Sequence

import cv2
import numpy as np

from ..core.images import as_seen
from ..core.observation import SMALLEST_OBJECT, Observation
from ..core.recogniser import Recogniser, Sighting, Sizes
from ..core.view import View
from ..cutting.cutout import cut_out
from ..space.ranges import BLANK
from .account import account_of, appraise
from .fit.fitting import fit_model
from .frame import Frame
from .hiding import with_hidden_parts
from .learner import RigidLearner
from .match import RigidMatch
from .model import Model
from .refitting import refit
from .search import lookalikes as lookalike_search
from .search.acceptance import accept
from .search.crowds import Crowd
from .search.effort import efforts_for
from .search.ranging import expected_of
from .search.stages import Candidates, examine, follow
from .search.twins import tell_apart


class RigidRecogniser(Recogniser[Model, RigidMatch]):
    name, model_type = "rigid", Model
    search_period, shares_search = 0.15, False
    learner: RigidLearner = RigidLearner()
    _is_warm = False

    cut_out = staticmethod(cut_out)
    fit = staticmethod(fit_model)
    refit = staticmethod(refit)
    doubt = staticmethod(lookalike_search.doubt)
    rivals = staticmethod(lookalike_search.rivals)
    explain = staticmethod(account_of)
    appraise = staticmethod(appraise)

    def find(
        self,
        models: Mapping[str, Model],
        seen: Observation,
        floors: Mapping[str, float],
        known: Sequence[RigidMatch] = (),
    ) -> list[RigidMatch]:
        all_models = {match.name: match.model for match in known} | dict(models)
        crowd = Crowd(seen, all_models, floors)
        for match in known:
            if match.model is all_models[match.name]:  # a pose means nothing to a model that was fitted anew
                crowd.follow(match.name, _follow(match, seen.once(Frame)))
        crowd.search(efforts_for(models, len(floors), seen))
        matches = (match for match in tell_apart(crowd.matches()) if match.log_odds > floors[match.name])
        return [with_hidden_parts(match, seen.once(Frame)) for match in matches]

    def with_sizes(self, model: Model, sizes: Sizes) -> Model:
        expected = expected_of(model.templates, sizes)
        Frame(BLANK).edgels_for(expected)  # loads its kernels now, and not in a frame's time
        return model._replace(expected=expected)

    def fit_lookalikes(self, model: Model, background: Iterable[np.ndarray], grey: bool) -> np.ndarray:
        return lookalike_search.find_lookalikes(model, (as_seen(bgr, grey) for bgr in background))

    def warm_up(self, model: Model | None = None) -> None:
        if self._is_warm and model:
            return
        disc = cv2.circle(np.zeros((96, 96), np.uint8), (48, 48), 20, (255,), cv2.FILLED)
        view = View(np.dstack([disc // 2, disc, 255 - disc]), disc)
        model, seen = (
            model or fit_model([view], scene_count=2),
            Observation(view.bgr, min_size=SMALLEST_OBJECT),
        )
        self.find({"": model}, seen, {"": -np.inf})
        # That search may have had no candidate for the later stages.
        frame, pose = seen.once(Frame), np.array([[(35, 0, 48), (0, 35, 48)]], np.float32)
        accept("", model, examine(model, frame, 0, pose), frame, -np.inf)
        learnt = self.learner.combine(
            [self.learner.glimpse(model, Sighting(seen, view, np.eye(2, 3), 0, np.eye(2, 3)))]
        )
        for hopeful in self.learner.hopefuls("", model, learnt, seen):
            self.learner.look_closer(hopeful, seen)
        self._is_warm = True


def _follow(match: RigidMatch, frame: Frame) -> Candidates:
    drift = match.drift / frame.scale
    return follow(match.model_in(frame), frame, match.template, match.placement, match.odds, drift)


RIGID_RECOGNISER = RigidRecogniser()
