import json

import cv2
import pytest
from click.testing import CliRunner
from helpers import overlap, save
from PIL import Image

from demo.scene import MUG, photograph, portrait
from spor_ros.cli import spor as command

SHOT = photograph(MUG)


def spor(*arguments):
    return CliRunner().invoke(command, [*map(str, arguments)], catch_exceptions=False)


def json_lines(*arguments):
    return [json.loads(line) for line in spor("detect", *arguments, "--json").stdout.splitlines()]


def test_train_and_detect_share_the_default_library(tmp_path):
    scene = save(tmp_path / "scene.jpg", SHOT.bgr)
    assert "1 view" in spor("train", "mug", scene, "--box", ",".join(map(str, SHOT.loose_box()))).stdout
    (line,) = json_lines(scene)
    assert line["source"] == str(scene)
    assert line["milliseconds"] > 0
    assert overlap(line["detections"][0]["box"], SHOT.box()) > 0.85


@pytest.mark.parametrize("pattern", [".", "*"])
def test_masks_are_not_taught_as_pictures(tmp_path, pattern):
    for yaw in 0, 1:
        save(tmp_path / f"views/{yaw}.jpg", *portrait(MUG._replace(yaw=yaw)))
    sources = [tmp_path / "views"] if pattern == "." else (tmp_path / "views").glob(pattern)
    assert "2 views" in spor("train", "mug", *sources).stdout


def test_one_bad_picture_stops_teaching_before_anything_is_written(tmp_path):
    save(tmp_path / "views/1.png", *portrait(MUG))
    (tmp_path / "views/2.png").write_text("oops")
    result = spor("train", "mug", tmp_path / "views", "--models", tmp_path / "models")
    assert result.exit_code == 1
    assert "2.png: not a picture" in result.output
    assert not (tmp_path / "models").exists()


def test_pictures_come_in_counting_order_and_a_bad_one_stops_no_other(tmp_path, taught, caplog):
    files = [save(tmp_path / f"{number}.png", SHOT.bgr) for number in (2, 10)]
    (tmp_path / "1.png").write_text("oops")
    lines = json_lines(tmp_path, "--models", taught, "--track")
    assert [(line["source"], line["detections"][0]["track_id"]) for line in lines] == [
        (str(f), 1) for f in files
    ]
    assert "1.png: not a picture" in caplog.text
    assert spor("detect", tmp_path, "--models", taught).exit_code == 1


def test_a_phones_picture_is_turned_upright(tmp_path, taught):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(SHOT.bgr[..., ::-1]).rotate(90, expand=True).save(tmp_path / "phone.jpg", exif=exif)
    assert (
        overlap(json_lines(tmp_path / "phone.jpg", "--models", taught)[0]["detections"][0]["box"], SHOT.box())
        > 0.8
    )


def test_the_table_and_the_drawing(tmp_path, taught):
    scene = save(tmp_path / "in/scene.png", SHOT.bgr)
    heading, row = spor("detect", scene, "--models", taught, "--draw", tmp_path / "out").stdout.splitlines()
    assert heading.index("object") == row.rindex("mug")
    changed = cv2.absdiff(cv2.imread(str(tmp_path / "out/scene.png")), SHOT.bgr).max(axis=2)
    assert overlap(cv2.boundingRect(changed), SHOT.box()) > 0.6


def test_drawings_never_replace_their_pictures(tmp_path, taught):
    scene = save(tmp_path / "scene.png", SHOT.bgr)
    assert "choose another folder" in spor("detect", scene, "--models", taught, "--draw", tmp_path).output
    assert (cv2.imread(str(scene)) == SHOT.bgr).all()


def test_min_score_overrides_an_objects_own(tmp_path, models):
    scene = save(tmp_path / "scene.png", SHOT.bgr)
    (models / "mug/object.yaml").write_text("format: 1\nname: mug\nmin_score: 1")
    assert not json_lines(scene, "--models", models)[0]["detections"]
    assert json_lines(scene, "--models", models, "--min-score", 0.5)[0]["detections"]


def test_an_empty_library_is_only_a_warning(tmp_path, caplog):
    assert spor("detect", save(tmp_path / "scene.png", SHOT.bgr)).exit_code == 0
    assert "No objects are taught" in caplog.text
