"""What a way of finding objects must offer to the pipeline."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from .aim import Aim, Cut
from .match import Found, Match
from .observation import Observation
from .opinion import Verifier
from .view import View

Model = TypeVar("Model")

NEW_LIGHT, NEW_SIDE = "teach a view in this light", "teach a view from this side"
LEAST_RIVAL = -0.5  # log odds below which a thing is no more a marked one than anything else


class Appraisal(NamedTuple):
    """A match's evidence, in words that follow "because"."""

    strength: str
    weakness: str
    remedy: str  #: for that weakness


class Account(NamedTuple):
    """How a search went, for `spor explain`."""

    pictures: dict[str, np.ndarray]  #: of each stage, by caption
    candidates: Sequence[Match]  #: best first, whatever their scores
    early_loss: str  #: which stage lost the object, if no candidate is in its place


class Sighting(NamedTuple):
    """A held instance in one frame."""

    seen: Observation  #: the caller may since have reused its `bgr`
    view: View  #: a patch round it
    to_frame: np.ndarray  #: 2x3, from that patch
    picture: int  #: the teaching picture that it last matched
    pose: np.ndarray  #: 2x3, from that picture to the frame


class Sizes(NamedTuple):
    """What is known of an object's true size, in metres."""

    lengths: Mapping[int, float]  #: by teaching picture, for at least one of them
    height: float  #: the least by which it stands out of its support, or 0
    rough: bool = False  #: whether the first length rests on a width alone, which a user may have guessed


class Learner(Protocol[Model, Found]):
    """What a recogniser adds if its objects can be held in a stream, and learnt from it."""

    def glimpse(self, taught: Model, sighting: Sighting) -> Model:
        """A model of this one view. It is made on the frame's thread, so it must be quick."""

    def combine(self, glimpses: list[Model]) -> Model:
        """One model with a view for each, the latest last."""

    def hopefuls(self, name: str, taught: Model, learnt: Model | None, seen: Observation) -> list[Found]:
        """The few candidates that deserve a closer look, once `find` has searched for the object."""

    def look_closer(self, match: Found, seen: Observation) -> float:
        """Its log odds, by a slower comparison that weighs its surface more."""

    def aligned(self, match: Found, seen: Observation) -> Found:
        """The match, moved so that its surface fits. In clutter, its outline may have taken other edges."""


class Recogniser(Protocol[Model, Found]):
    """A model is a NamedTuple of arrays, or of such tuples. A place is left, top, right and bottom."""

    name: str
    model_type: type[Model]
    search_period: float  #: seconds within which a stream should search for each of its objects
    shares_search: bool  #: whether one search serves all its objects, so that they should not take turns
    learner: Learner[Model, Found] | None = None
    has_poses: bool = True  #: whether a match says how a teaching picture lies on it, as the verifier needs

    def cut_out(self, seen: Observation, aim: Aim) -> Cut:
        """The object in a loose box, or at some points, or else in the middle."""

    def fit(self, views: list[View], grey: bool) -> Model:
        """The same views always give the same model. With `grey`, it is for a camera without colour."""

    def with_sizes(self, model: Model, sizes: Sizes) -> Model:
        """The model, told its true size, if that can narrow its search."""
        return model

    def fit_lookalikes(self, model: Model, background: Iterable[np.ndarray], grey: bool) -> np.ndarray:
        """A row for each thing that nearly passes for the object, in BGR pictures of its surroundings.

        They may show the object too, and that must not cost it a plain sighting.
        """

    def find(
        self,
        models: Mapping[str, Model],
        seen: Observation,
        floors: Mapping[str, float],
        known: Sequence[Found] = (),
    ) -> list[Found]:
        """Search for the `models`, and follow the `known` matches of the last frame.

        `floors` has the least log odds for each of its objects, whether it is searched for now or not.
        """

    def refit(self, match: Found, view: int, pose: np.ndarray, seen: Observation) -> Found | None:
        """The same instance, fitted again from the rough 2x3 `pose` of a teaching picture, if it can be."""
        return None

    def doubt(self, match: Found, lookalikes: np.ndarray, seen: Observation) -> float:
        """The log odds that a match owes to resembling one of its object's lookalikes."""

    def rivals(self, match: Found, other: Model, seen: Observation) -> list[Found]:
        """Another model's matches of the same thing."""

    def explain(self, name: str, model: Model, seen: Observation, place: np.ndarray | None) -> Account:
        """The search that `find` has made for this object, which is at `place` if that is known."""

    def appraise(self, match: Found) -> Appraisal:
        """What speaks most for a match, and most against it."""

    def warm_up(self, model: Model | None = None) -> None:
        """Load or compile the kernels of finding. Without a model, those of fitting too."""


class Fitted(NamedTuple):
    """All that the pipeline needs of one taught object."""

    recogniser: Recogniser[Any, Any]
    model: Any
    lookalikes: np.ndarray = np.empty(0)
    marks: Any = None  #: a model of the things that a user has marked as not the object
    sizes: Sizes | None = None
    verifier: Verifier | None = None

    def is_marked(self, match: Match, seen: Observation) -> bool:
        """Whether the match is rather of a marked thing."""
        if self.marks is None or not (rivals := self.recogniser.rivals(match, self.marks, seen)):
            return False
        return self.best_odds(rivals[0], seen) > max(self.best_odds(match, seen), LEAST_RIVAL)

    def best_odds(self, match: Match, seen: Observation) -> float:
        """Its log odds, or those of a closer look if they are higher."""
        learner = self.recogniser.learner
        return max(match.log_odds, learner.look_closer(match, seen)) if learner else match.log_odds

    def doubt(self, match: Match, seen: Observation) -> float:
        if self.is_marked(match, seen):
            return math.inf
        return self.recogniser.doubt(match, self.lookalikes, seen) if len(self.lookalikes) else 0
