import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec

import cv2
import numpy as np
import pytest
from helpers import overlap, save
from PIL import Image
from test_command import json_lines, spor

from demo import solids
from demo.scene import CARTON, DUCK, MUG, photograph, portrait
from spor_ros import Detector, InputError, Library
from spor_ros.core.camera import Depth
from spor_ros.core.view import View
from spor_ros.media.pictures import read_view
from spor_ros.teaching.flaws import flaws_of

SHOT = photograph(DUCK.at(330, 260))


def shared(first, second):
    return np.count_nonzero(first & second) / np.count_nonzero(first | second)


def text_of(numbers):
    return ",".join(map(str, numbers))


def film(file, frames):
    video = cv2.VideoWriter(str(file), cv2.VideoWriter.fourcc(*"MJPG"), 10, (640, 480))
    for frame in frames:
        video.write(frame)
    video.release()
    return file


def turning(count, step=0.2):
    return [photograph(DUCK.at(330 + 2 * n, 260, yaw=step * n)).bgr for n in range(count)]


def stored_masks(name):
    return [cv2.imread(str(each.with_suffix(".mask.png")), 0) for each in Library().get(name).pictures]


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ({"point": (700, 20)}, "not in the 640x480 picture"),
        ({"point": (np.nan, 20)}, "not in the"),
        ({"point": (20, 20), "box": (0, 0, 50, 50)}, "not both"),
        ({"point": (320, 240)}, "no object stands out"),
        ({"point": [(20, 20), (30,)]}, "a point is x and y"),
        ({"point": (20, 20), "outside": (20, 500)}, "not in the"),
        ({"depth": np.ones((480, 640))}, "must be a Depth"),
        ({"depth": Depth(np.ones((240, 320)))}, "the depth has shape"),
        ({"kind": "soft"}, "`kind` must be"),
    ],
)
def test_a_bad_place_is_refused(place, cause):
    with pytest.raises(InputError, match=cause):
        Library().teach("duck", np.full_like(SHOT.bgr, 90), **place)


def test_one_click_teaches_and_shows_its_result(tmp_path):
    scene, sheet = save(tmp_path / "scene.png", SHOT.bgr), tmp_path / "sheet.png"
    assert str(sheet) in spor("train", "duck", scene, "--point", "330,280", "--sheet", sheet).stdout
    assert overlap(json_lines(scene)[0]["detections"][0]["box"], SHOT.box()) > 0.85
    assert cv2.inRange(cv2.imread(str(sheet)), (0, 200, 0), (80, 255, 80)).any()


def test_a_sheet_replaces_a_sheet_but_no_picture(tmp_path, models, caplog):
    for _ in range(2):
        assert (
            "See the outlines"
            in spor("show", "mug", "--models", models, "--sheet", tmp_path / "a.png").stdout
        )
    before = (view := models / "mug/001.png").read_bytes()
    spor("show", "mug", "--models", models, "--sheet", view)
    assert view.read_bytes() == before
    assert "not overwritten" in caplog.text


def test_one_box_gives_every_side_of_a_turning_object(tmp_path):
    video = film(tmp_path / "turn.avi", turning(32))
    assert "which is enough" in spor("train", "duck", video, "--box", text_of(SHOT.loose_box())).stdout
    truths = [photograph(DUCK.at(330 + 2 * n, 260, yaw=0.2 * n)).masks[0] for n in range(32)]
    masks = stored_masks("duck")
    assert 8 <= len(masks) <= 25
    assert all(max(shared(mask, truth) for truth in truths) > 0.85 for mask in masks)

    Library(tmp_path / "single").teach("duck", SHOT.bgr, box=SHOT.loose_box())
    head_on = photograph(DUCK.at(300, 280, yaw=1.5)).bgr
    many, single = (Detector(each, min_score=0).detect(head_on)[0] for each in (None, tmp_path / "single"))
    assert many.score > max(single.score, 0.5)


def test_an_object_that_only_slides_gives_one_view(tmp_path):
    for number, frame in enumerate(turning(10, step=0)):
        save(tmp_path / f"frames/{number}.png", frame)
    result = spor("train", "duck", tmp_path / "frames", "--track", "--box", text_of(SHOT.loose_box()))
    assert "1 view," in result.stdout
    assert "turn it" in result.stdout


def test_what_is_left_when_the_object_goes_is_not_learnt(tmp_path):
    video = film(tmp_path / "gone.avi", [photograph().bgr] * 2 + turning(3, step=0) + [photograph().bgr] * 25)
    result = spor("train", "duck", video, "--frame", 2, "--point", "330,280")
    assert "1 view," in result.stdout
    assert "lost 0.2 s in" in result.stdout
    assert "no frame 99" in spor("train", "duck", video, "--frame", 99).output


def test_an_object_that_is_hidden_for_a_moment_is_found_anew_elsewhere(tmp_path):
    later = [photograph(DUCK.at(150, 330, yaw=0.1 * n)) for n in range(2, 14)]
    video = film(tmp_path / "a.avi", turning(3, 0.1) + [photograph().bgr] * 8 + [shot.bgr for shot in later])
    assert "lost" not in spor("train", "duck", video, "--box", text_of(SHOT.loose_box())).stdout
    assert max(shared(stored_masks("duck")[-1], shot.masks[0]) for shot in later) > 0.85


def test_a_lesson_that_drifts_stops_and_keeps_its_good_views(tmp_path):
    """The duck turns, and then fades into a blue thing, which can be held all the way."""
    start = turning(6)
    other = photograph(DUCK._replace(colour=(200, 60, 20)).at(340, 260, yaw=1)).bgr
    fading = [cv2.addWeighted(start[-1], 1 - n / 8, other, n / 8, 0) for n in range(8)]
    after = [
        photograph(DUCK._replace(colour=(200, 60, 20)).at(340, 260, yaw=1 + n / 10)).bgr for n in range(32)
    ]
    video = film(tmp_path / "a.avi", start + fading + after)
    assert "drifted" in spor("train", "duck", video, "--box", text_of(SHOT.loose_box())).stdout
    views = [*map(read_view, Library().get("duck").pictures)]
    assert len(views) > 1
    assert all(blue < red for blue, _, red, _ in (cv2.mean(view.bgr, view.mask) for view in views))


PICTURE, MASK = portrait(MUG)


@pytest.mark.parametrize(
    ("view", "flaws"),
    [
        ((PICTURE, MASK), []),
        ((SHOT.bgr, SHOT.masks[0]), []),
        ((PICTURE[::5, ::5], MASK[::5, ::5]), ["small"]),
        ((cv2.GaussianBlur(PICTURE, (0, 0), 5), MASK), ["blurred"]),
        ((PICTURE[:130], MASK[:130]), ["cut off"]),
        ((np.where(np.arange(200)[:, None, None] > 70, PICTURE[100, 100], PICTURE), MASK), []),
    ],
)
def test_each_flaw_is_named_and_no_other(view, flaws):
    assert list(flaws_of(View(*map(np.ascontiguousarray, view)))) == flaws


def test_teaching_warns_of_flaws_and_twins_and_still_succeeds(tmp_path, models, caplog):
    assert spor("train", "cup", save(tmp_path / "cup.png", PICTURE, MASK), "--models", models).exit_code == 0
    assert "can pass for 'mug'" in caplog.text
    caplog.clear()
    picture, mask = portrait(CARTON)
    spor("train", "carton", save(tmp_path / "far.png", picture[::5, ::5], mask[::5, ::5]), "--models", models)
    assert "In view 001, the object is small" in caplog.text
    assert "pass for" not in caplog.text


def test_select_without_a_display_says_what_to_use(tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert (
        "--box and --point do not" in spor("train", "x", save(tmp_path / "x.png", PICTURE), "--select").output
    )


def test_select_teaches_what_is_dragged_round(tmp_path, needs, monkeypatch):
    needs(shutil.which("Xvfb") and shutil.which("xdotool") and find_spec("_tkinter"), "Xvfb, xdotool and Tk")
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.terminate)
            return process

        # On this screen the picture is shown at half its size.
        screen = start(
            "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "400x300x24"
        )
        monkeypatch.setenv("DISPLAY", f":{screen.stdout.readline().strip()}")
        program = "from spor_ros.cli import spor; spor()"
        teacher = start(
            sys.executable, "-c", program, "train", "duck", save(tmp_path / "a.png", SHOT.bgr), "--select"
        )
        drag = (
            "search --sync --onlyvisible --name Drag mousemove 125 95 mousedown 1 mousemove 205 170 mouseup 1"
        )
        subprocess.run(["xdotool", *drag.split()], check=True, timeout=120)
        assert teacher.wait(300) == 0
    assert shared(stored_masks("duck")[0], SHOT.masks[0]) > 0.85


def test_a_missing_webcam_is_named():
    assert "/dev/video987: No such file" in spor("train", "mug", "/dev/video987").output


def test_the_background_silences_a_lookalike_but_not_the_object(tmp_path, models, caplog):
    tin = MUG._replace(solid=solids.tin)
    room = [photograph(tin.at(200 + 9 * n, 270, size=120 + 4 * n)).bgr for n in range(5)]
    both = photograph(tin.at(214, 272, size=125), MUG.at(420, 270))

    def mugs():
        return [each.box for each in Detector(models, min_score=0.1, objects=["mug"]).detect(both.bgr)]

    assert any(overlap(box, both.box(0)) > 0.4 for box in mugs())
    assert "Added 5 " in spor("background", film(tmp_path / "room.avi", room), "--models", models).stdout
    (only,) = mugs()
    assert overlap(only, both.box(1)) > 0.8
    assert Detector(models).detect(both.bgr)[0].score > 0.9
    assert "Added 0 of the 5" in spor("background", tmp_path / "room.avi", "--models", models).stdout

    spor("background", save(tmp_path / "oops.png", both.bgr), "--models", models)
    assert "passed for 'mug' in 006.jpg" in caplog.text


def as_saved(tmp_path, form):
    """The duck's scene as people save pictures, and its enlargement."""
    rgb, file = Image.fromarray(SHOT.bgr[..., ::-1]), tmp_path / "mes photos" / f"canard é.{form.split()[-1]}"
    file.parent.mkdir()
    if form == "turned JPG":
        exif = Image.Exif()
        exif[274] = 6
        rgb.resize((4032, 3024)).rotate(90, expand=True).save(file, exif=exif)
    elif form.startswith("16-bit"):
        file.write_bytes(cv2.imencode(file.suffix, SHOT.bgr * np.uint16(257))[1])
    else:
        rgb.convert({"palette": "P", "opaque": "RGBA", "print": "CMYK"}.get(form.split()[0]), dither=0).save(
            file
        )
    return file, 6.3 if form == "turned JPG" else 1


@pytest.mark.parametrize(
    "form",
    ["turned JPG", "16-bit png", "16-bit tif", "palette PNG", "opaque png", "print jpeg", "webp", "TIFF"],
)
def test_an_ordinary_file_teaches_like_a_clean_one(tmp_path, form):
    file, zoom = as_saved(tmp_path, form)
    for stray in "Thumbs.db", "notes.txt", "._canard.jpg":
        (file.parent / stray).write_text("stray")
    assert (
        "1 view"
        in spor(
            "train", "canard é", file.parent, "--box", text_of(np.multiply(SHOT.loose_box(), zoom))
        ).stdout
    )
    line = json.loads(spor("detect", file, "--json").stdout)
    assert overlap(np.divide(line["detections"][0]["box"], zoom), SHOT.box()) > 0.85


@pytest.mark.parametrize(
    ("name", "pixels"),
    [("a.mask.png", MASK // 255), ("a.mask.png", MASK.astype(np.uint16) // 255), ("a.MASK.PNG", MASK)],
)
def test_a_mask_is_read_however_it_was_saved(tmp_path, name, pixels):
    save(tmp_path / "views/a.png", PICTURE)
    cv2.imwrite(str(tmp_path / "views" / name), pixels)
    spor("train", "mug", tmp_path / "views")
    (stored,) = stored_masks("mug")
    assert (stored == MASK).all()
