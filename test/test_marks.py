"""A thing that is marked with --not stops passing for the object, which keeps its own sightings."""

import pytest
from helpers import names, overlap, save
from test_command import spor
from test_lessons import film, text_of

from demo import cables, solids
from demo.scene import MUG, photograph
from spor_ros import Detector, InputError, Library, Tracker

TIN = MUG._replace(solid=solids.tin)
ALARM = photograph(TIN.at(200, 270, size=120))
LOW = 0.2  # a threshold at which the tin passes for the mug


def mugs(models, bgr):
    return Detector(models, min_score=LOW, objects=["mug"]).detect(bgr)


def test_a_marked_thing_is_silenced_wherever_it_is_put_until_that_is_undone(models, tmp_path):
    moved = photograph(TIN.at(440, 300, size=140, roll=0.15), MUG.at(200, 270, size=120))
    before = mugs(models, moved.bgr)
    assert len(before) == 2
    video = film(tmp_path / "run.avi", [photograph().bgr, ALARM.bgr])
    box = text_of(ALARM.box())
    assert (
        "Marked"
        in spor("train", "mug", video, "--frame", 1, "--box", box, "--not", "--models", models).stdout
    )

    (only,) = mugs(models, moved.bgr)
    assert overlap(only.box, moved.box(1)) > 0.8
    assert only.score == before[0].score
    assert len(Library(models).get("mug").pictures) == 1
    assert "Marked as not it: 1" in spor("show", "mug", "--models", models).stdout
    spor("restore", "--models", models)
    assert len(mugs(models, moved.bgr)) == 2


def test_a_running_tracker_lets_go_of_what_is_marked(models):
    detector = Detector(models, min_score=LOW, objects=["mug"], auto_refresh=False)
    detector.library.refresh()
    tracker = Tracker(detector)
    assert all(tracker.update(ALARM.bgr, n / 10) for n in range(5))
    Library(models).mark("mug", ALARM.bgr, point=(200, 270))
    detector.library.refresh()
    frames = (photograph(TIN.at(200 + 4 * n, 270, size=120)).bgr for n in range(8))
    assert not any(tracker.update(bgr, (5 + n) / 10) for n, bgr in enumerate(frames))


def test_a_marked_cable_is_silenced_in_another_bend(tmp_path):
    library, paler = Library(tmp_path), (200, 110, 50)
    library.teach("lead", *cables.portrait(cables.Cable(cables.BLUE)), kind="curvilinear")
    alarm = cables.photograph(cables.Cable(paler))
    others = [cables.photograph(cables.Cable(colour, cables.ARCH)).bgr for colour in (paler, cables.BLUE)]
    assert [names(Detector(tmp_path).detect(bgr)) for bgr in others] == [["lead"], ["lead"]]
    library.mark("lead", alarm.bgr, alarm.box())
    assert [names(Detector(tmp_path).detect(bgr)) for bgr in others] == [[], ["lead"]]


def test_the_object_itself_is_refused(models):
    shot = photograph(MUG.at(330, 260))
    with pytest.raises(InputError, match="just like 'mug' itself"):
        Library(models).mark("mug", shot.bgr, shot.box())
    assert not Library(models).get("mug").marks.folder.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mug"], "say where"),
        (["mug", "--box", "900,900,50,50"], "next to nothing"),
        (["mug", "--box", "9,9,50,50", "--track"], "one picture or frame"),
        (["mug", "--box", "9,9,50,50", "--frame", 3], "no frame 3"),
        (["cup", "--box", "9,9,50,50"], "'cup'"),
    ],
)
def test_a_bad_mark_is_refused(models, tmp_path, arguments, cause):
    result = spor("train", *arguments, save(tmp_path / "a.png", ALARM.bgr), "--not", "--models", models)
    assert result.exit_code
    assert cause in result.output
