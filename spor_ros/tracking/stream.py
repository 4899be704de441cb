"""The past of a stream: its tracks, what it has learnt, and whose turn it is to be searched for."""

import math
import time
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

import cv2
import numpy as np

from ..core.boxes import overlap
from ..core.competition import explains
from ..core.images import BLACK
from ..core.match import Match
from ..core.observation import Observation
from ..core.opinion import Opinion
from ..core.recogniser import Fitted, Sighting
from .holding import warm_up
from .memory import Memory
from .past import Past, Plan
from .referee import Referee, Verdict
from .schedule import Schedule
from .second_look import SecondLook
from .track import Track
from .tracks import Tracks

BENEFIT_OF_DOUBT = 2.0  # log odds below the threshold at which a known instance may still be followed
SAME_FIT = 0.86  # overlap of the fits to a surface and to edges, above which the latter is the finer
MAX_GAP = 1.0  # seconds between frames, beyond which nothing is held
SAMPLES, THUMBNAIL = (80, 60), (20, 15)
CUT = 0.18  # mean change in the logarithms of a thumbnail, which motion hardly makes


class Stream(Past):
    def __init__(self, live: bool = False) -> None:
        self.learn, self._forgetting, self._live = True, False, live
        self.memories: dict[str, Memory] = {}
        self._tracks, self._schedule, self._referee = Tracks(), Schedule(), Referee(live)
        self._floors: Mapping[str, float] = {}
        self._objects: Mapping[str, Fitted] = {}
        self._recalling: set[str] = set()
        self._layout: tuple = ()
        self._thumbnail = np.zeros((*THUMBNAIL[::-1], 3), np.float32)
        self._previous = -math.inf  # the last frame's time
        self._continuous = False  # whether this frame shows the last one's scene
        warm_up()

    def forget(self) -> None:
        self._forgetting = True

    def plan(self, seen: Observation, objects: Mapping[str, Fitted], floors: Mapping[str, float]) -> Plan:
        self._note_breaks(seen)
        slipped = self._note_objects(objects)
        interval, tracks = seen.seconds - self._previous, self._tracks.in_sight
        tracks[:] = (track for track in tracks if track.match.name in objects)
        for track in tracks:
            if track.hold and not (interval <= MAX_GAP and track.hold.follow(seen)):
                track.let_go()
                self._referee.approved.discard(track)
                slipped.add(track.match.name)
        if verdict := self._referee.hear(seen.seconds, self._continuous, objects, floors):
            self._obey(verdict)

        recognised = [(track, track.recognised) for track in tracks if self._continuous or track.hold]
        known = [replace(match, drift=track.drift(seen.seconds)) for track, match in recognised if match]
        # A pose cannot be followed with a learnt model, or with one that has been fitted anew.
        stale = {match.name for match in known if match.model is not objects[match.name].model}
        known = [match for match in known if match.name not in stale]
        slipped |= {t.match.name for t in tracks if t.match.name in stale and not (t.hold and t.is_confirmed)}
        due = self._take_turns(seen.seconds, interval if self._continuous else math.inf, slipped)
        lowered = {match.name: floors[match.name] - BENEFIT_OF_DOUBT for match in known}
        self._floors, hopeful = floors, self._referee.hopeful(objects, tracks)
        return Plan(objects, {**floors, **lowered}, due | self._referee.accepted(tracks), known, hopeful)

    def replan(self, plan: Plan, found: list[Match]) -> Plan | None:
        unheld = {track.match.name for track in self._tracks.in_sight if not track.hold}
        sure = Counter(m.name for m in found if m.log_odds >= plan.floors[m.name] + BENEFIT_OF_DOUBT)
        slipped = unheld.intersection(Counter(match.name for match in plan.known) - sure).difference(plan.due)
        known = [match for match in plan.known if match.name in slipped]
        return plan._replace(due=slipped, known=known) if slipped else None

    def consult(
        self, matches: list[Match], disputed: Collection[Match], seen: Observation, plan: Plan
    ) -> tuple[list[Match], list[Opinion]]:
        referee, open_ones = (
            self._referee,
            [m for m in matches if m.name in plan.hopeful and m not in disputed],
        )
        referee.ask(open_ones, self._tracks.in_sight, seen, plan.objects, self._floors)
        raised = [match if match in disputed else referee.raised(match) for match in matches]
        return raised, [verdict.opinion for verdict in referee.verdicts]

    def verify(self, matches: list[Match], seen: Observation, floors: Mapping[str, float]) -> list[Match]:
        verified = [match for match in matches if not self._objects[match.name].recogniser.learner]
        for name in dict.fromkeys([*(match.name for match in matches), *seen.searches]):
            if (fitted := self._objects[name]).recogniser.learner:
                tracks = [track for track in self._tracks.expected if track.match.name == name]
                memory = self.memories.get(name) if name in self._recalling else None
                own = [match for match in matches if match.name == name]
                start = time.thread_time()
                looked = SecondLook(name, fitted, tracks, memory, seen).verify(own, floors[name])
                if memory and self._live:
                    self._schedule.charge(time.thread_time() - start)
                verified += self._without_impostors(looked, seen)
        return [self._referee.lowered(match) for match in verified]

    def track(self, matches: list[Match], seen: Observation, floors: Mapping[str, float]) -> list[Match]:
        holdable = {name for name, fitted in self._objects.items() if fitted.recogniser.learner}
        matches = [self._aligned(match, seen) for match in matches]
        self._tracks.update(matches, seen, floors, holdable, self._continuous)
        self._previous = seen.seconds
        approved = self._referee.approved
        self._referee.approved = {t for t in self._tracks.in_sight if t in approved or self._approves(t)}
        if self.learn:
            self._learn(seen)
        return [track.match for track in self._tracks.in_sight]

    def _aligned(self, match: Match, seen: Observation) -> Match:
        """What is held must be what the closer look saw."""
        learner = self._objects[match.name].recogniser.learner
        if not (learner and match.looked_at):
            return match
        aligned = learner.aligned(match, seen)
        return aligned if overlap(aligned.box, match.box) < SAME_FIT else match

    def _obey(self, verdict: Verdict) -> None:
        """A no ends a track, unless that was proven and the verifier was shown only a poor match of it."""
        for track in self._tracks.in_sight:
            was_fair = not track.is_proven or verdict.opinion.match.log_odds >= verdict.floor
            if (
                verdict.refutes
                and verdict.is_about(track.match)
                and was_fair
                and track not in self._referee.approved
            ):
                track.distrust()
                track.lose(continuous=True)
                if memory := self.memories.get(track.match.name):
                    memory.end_trial()

    def _approves(self, track: Track) -> bool:
        """An instance that has proved itself needs only an answer that is not no."""
        match = track.match
        if not self._objects[match.name].verifier:
            return False
        if match.learnt_view is not None and (memory := self.memories.get(match.name)):
            return not (match.held or memory.is_on_trial(match.learnt_view))
        verdict = self._referee.verdict_on(match)
        return verdict is not None and (verdict.accepts or (track.is_proven and not verdict.refutes))

    def _take_turns(self, seconds: float, interval: float, slipped: set[str]) -> set[str]:
        """The objects to search for. It also chooses those among them whose learnt views are tried."""
        tracks = self._tracks.expected
        unsettled = {track.match.name for track in tracks if not (track.hold and track.is_confirmed)}
        settled = {track.match.name for track in tracks} - unsettled
        # What only a closer look has found cannot be followed, and is looked at again until it is confirmed.
        pending = {t.match.name for t in tracks if t.match.looked_at and t.hold and not t.is_confirmed}
        due = self._schedule.due(self._objects, settled, seconds, interval) | slipped | pending
        unproven = {track.match.name for track in tracks if not track.is_proven}
        wanted = [name for name in self.memories if name in due and (name not in settled or name in unproven)]
        self._recalling = self._schedule.recalls(wanted, unsettled, seconds, interval)
        return due

    def _without_impostors(self, matches: list[Match], seen: Observation) -> list[Match]:
        """A learnt view that finds its object in what is surely another one is dropped."""
        sure = [track.match for track in self._tracks.in_sight if track.is_confirmed and track.hold]
        impostors = [
            match
            for match in matches
            if match.looked_at
            and any(each.name != match.name and explains(each, match, seen) for each in sure)
        ]
        for view in sorted(
            {each.learnt_view for each in impostors if each.learnt_view is not None}, reverse=True
        ):
            self.memories[impostors[0].name].drop(view)
        return [match for match in matches if match not in impostors]

    def _learn(self, seen: Observation) -> None:
        for name in self.memories.keys() - {track.match.name for track in self._tracks.all}:
            self.memories[name].end_trial()
        best = {track.match.name: track for track in reversed(self._tracks.in_sight) if track.is_confirmed}
        for name, track in best.items():
            recogniser, model, *_ = self._objects[name]
            if recogniser.learner and track.hold and track.hold.is_steady:
                if name not in self.memories:
                    self.memories[name] = Memory(recogniser.learner, model)
                grip = track.hold.grip
                sighting = Sighting(seen, grip.view, grip.window.to_frame, track.match.view, track.match.pose)
                may_last = track in self._referee.approved or not self._objects[name].verifier
                self.memories[name].note(sighting, track.is_proven and may_last)

    def _note_objects(self, objects: Mapping[str, Fitted]) -> set[str]:
        """Those with a new model. What was learnt, and the trust in a track, end with the old one."""
        kept = objects.keys() & self._objects.keys()
        refitted = {name for name in kept if objects[name].model is not self._objects[name].model}
        for track in self._tracks.all:
            if track.match.name in refitted:
                track.distrust()
                self._referee.approved.discard(track)
        if self._forgetting or not self.learn:
            self.memories, self._forgetting = {}, False
        for name, memory in list(self.memories.items()):
            if name in objects and objects[name].model is not memory.taught:
                del self.memories[name]
        self._objects = objects
        return refitted

    def _note_breaks(self, seen: Observation) -> None:
        """After a cut, everything is searched for. If time steps back or the size changes, the tracks end."""
        layout = seen.bgr.shape, seen.small.shape
        thumbnail = cv2.resize(cv2.resize(seen.small, SAMPLES), THUMBNAIL, interpolation=cv2.INTER_AREA)
        thumbnail = np.log(thumbnail + np.float32(BLACK))
        afresh = seen.seconds <= self._previous or layout != self._layout
        if afresh:
            self._tracks.clear()
        self._continuous = not afresh and bool(abs(thumbnail - self._thumbnail).mean() < CUT)
        self._layout, self._thumbnail = layout, thumbnail
