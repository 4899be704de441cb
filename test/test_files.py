"""Ordinary pictures, masks and videos, as cameras and labelling tools leave them."""

from types import SimpleNamespace as Message

import cv2
import numpy as np
import PIL
import pytest
from conftest import ROOT
from helpers import encode, save
from PIL import Image
from test_command import spor

from demo.scene import DUCK, MUG, photograph, portrait
from spor_ros import InputError, Library
from spor_ros.core.aim import Aim
from spor_ros.cutting.views import make_view
from spor_ros.library.cutter import cutter
from spor_ros.media.bit_depth import MEMORY, BitDepth
from spor_ros.media.clips import open_clips
from spor_ros.media.folders import find_pictures
from spor_ros.media.image_messages import decode_colour
from spor_ros.media.pictures import pictures_in, read_picture
from spor_ros.recognisers import RIGID

PICTURE, MASK = portrait(MUG)
SMALL = cv2.resize(np.random.default_rng(0).integers(30, 256, (4, 6, 3), np.uint8), (96, 64))


def widened(pixels, bits):
    return pixels.astype(np.uint16) << bits - 8


def agreement(first, second):
    return np.mean((first > 0) & (second > 0)) / np.mean((first > 0) | (second > 0))


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("a.png", SMALL),
        ("a.tif", SMALL),
        ("a.ppm", SMALL),
        ("a.png", SMALL[..., 0]),
        ("a.pgm", SMALL[..., 0]),
    ],
    ids=["png", "tif", "ppm", "grey png", "pgm"],
)
def test_a_16_bit_file_gives_its_8_bit_picture(tmp_path, bits, name, pixels):
    if name == "a.ppm" and PIL.__version__.startswith("9.0."):
        pytest.skip("this Pillow refuses 16-bit PPM")
    assert np.array_equal(read_picture(save(tmp_path / name, widened(pixels, bits))), pixels)


def test_transparency_does_not_hide_how_few_bits_the_colours_have(tmp_path):
    file = save(tmp_path / "a.png", np.dstack([widened(PICTURE, 12), widened(MASK, 16)]))
    assert np.array_equal(read_picture(file), np.dstack([PICTURE, MASK]))


@pytest.mark.parametrize("bits", [10, 12, 14])
@pytest.mark.parametrize("order", ["mono", "rgb", "bgra", "bayer_grbg"])
def test_a_16_bit_message_gives_its_8_bit_picture(bits, order):
    narrow = encode(SMALL, f"{order}8")
    data = widened(np.frombuffer(narrow["data"], np.uint8), bits).tobytes()
    wide = narrow | {"encoding": f"{order}16", "step": 2 * narrow["step"], "data": data}
    assert np.array_equal(decode_colour(Message(**wide)), decode_colour(Message(**narrow)))


def test_a_hot_pixel_does_not_darken_a_picture():
    pixels = widened(SMALL, 10)
    pixels[0, 0] = 65535
    assert np.array_equal(BitDepth().to_bytes(pixels)[1:], SMALL[1:])


def test_a_stream_remembers_its_range_for_a_while():
    stream, dark = BitDepth(), np.full((2, 2), 4000, np.uint16)
    stream.to_bytes(16 * dark)
    assert [stream.to_bytes(dark)[0, 0] for _ in range(MEMORY)] == [15] * (MEMORY - 1) + [250]


@pytest.mark.parametrize("encoding", ["bayer_rggb8", "bayer_gbrg8", "bayer_bggr16"])
def test_a_mosaic_in_a_png_gets_its_colours(encoding):
    raw = encode(SMALL, encoding)
    mosaic = np.frombuffer(raw["data"], "<u2" if "16" in encoding else "u1").reshape(SMALL.shape[:2])
    packed = Message(format=f"{encoding}; png compressed ", data=cv2.imencode(".png", mosaic)[1].tobytes())
    assert np.array_equal(decode_colour(packed), decode_colour(Message(**raw)))


@pytest.mark.parametrize(
    ("picture", "mask"),
    [
        *(("a.jpg", f"a{end}") for end in ("_mask.png", "-mask.png", " Mask.PNG", "_mask.jpg", ".mask.bmp")),
        *(("a.jpg", name) for name in ("mask_a.png", "a.jpg.mask.png", "a_seg.png", "amask.tif")),
        *(("a.jpg", name) for name in ("masks/a.png", "Mask/a_mask.png", "masks/a.jpg.png")),
        ("images/a.jpg", "masks/a.png"),
        ("img_7.png", "mask_7.png"),
        ("7_rgb.png", "7_mask.png"),
    ],
)
def test_the_usual_names_are_masks(tmp_path, picture, mask):
    pair = save(tmp_path / picture, PICTURE), save(tmp_path / mask, MASK)
    for sources in [tmp_path], pair, pair[:1]:
        assert find_pictures(sources) == [pair]


def test_a_photograph_is_no_mask_whatever_its_name(tmp_path):
    files = [save(tmp_path / name, PICTURE) for name in ("face.jpg", "face_mask.jpg")]
    assert find_pictures([tmp_path]) == [(file, None) for file in files]


def test_a_library_knows_only_its_own_name_for_masks(tmp_path):
    files = [save(tmp_path / name, MASK) for name in ("a.png", "a_mask.png", "a.mask.png")]
    assert pictures_in(tmp_path) == files[:2]


def test_a_mask_of_another_name_is_taught_as_the_mask(tmp_path):
    half = MASK * (np.arange(MASK.shape[1]) < cv2.findNonZero(MASK)[..., 0].mean())
    save(tmp_path / "views/1.png", PICTURE), save(tmp_path / "views/1_mask.png", half)
    assert "1 view" in spor("train", "mug", tmp_path / "views").stdout
    assert agreement(read_picture(Library().get("mug").folder / "001.mask.png"), half) > 0.99


@pytest.mark.parametrize(("name", "mask"), [("b.png", MASK), ("b.png", MASK // 255), ("b.jpg", MASK)])
def test_what_is_plainly_a_mask_is_never_a_view(tmp_path, name, mask):
    save(tmp_path / "views/a.png", PICTURE), save(tmp_path / "views" / name, mask)
    assert f"{name}: it is a mask" in spor("train", "mug", tmp_path / "views").output
    assert not Library().names()


def test_a_grey_object_on_black_is_not_taken_for_a_mask():
    grey = cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY) & MASK
    assert agreement(make_view(grey).mask, MASK) > 0.8


def test_a_box_or_point_wins_over_a_transparent_margin(tmp_path):
    shot = photograph(MUG)
    file = save(tmp_path / "a.png", np.dstack([shot.bgr, np.pad(np.full((456, 616), 255, np.uint8), 12)]))
    spor("train", "box", file, "--box", ",".join(map(str, shot.loose_box())))
    x, y, width, height = shot.box()
    Library().teach("point", read_picture(file), point=(x + width / 2, y + height / 2))
    for name in "box", "point":
        mask = read_picture(Library().get(name).folder / "001.mask.png")
        assert cv2.boundingRect(mask) == pytest.approx(shot.box(), abs=8)


def test_a_box_chooses_among_cut_outs_and_keeps_their_exact_outline():
    duck, duck_mask = portrait(DUCK)
    both = np.hstack([np.dstack([PICTURE, MASK]), np.dstack([duck, duck_mask])])
    x, y, width, height = cv2.boundingRect(MASK)
    view = make_view(both, None, cutter(RIGID, Aim((x - 15, y - 15, width + 30, height + 30))), aimed=True)
    assert np.count_nonzero(view.mask) == np.count_nonzero(MASK)


def test_each_file_of_a_folder_is_read_or_named(tmp_path, caplog):
    Image.fromarray(SMALL).save(tmp_path / "a.jfif", "JPEG")
    for name in "b.HEIC", "c.avif", "notes.txt", ".hidden.heic":
        (tmp_path / name).write_text("unread")
    (clip,) = open_clips([tmp_path])
    assert [shot.decode().shape for shot in clip.shots] == [SMALL.shape]
    assert caplog.messages[0].endswith(": b.HEIC, c.avif")


def test_a_folder_of_pictures_with_metadata_is_no_bag(tmp_path):
    (tmp_path / "metadata.yaml").write_text("camera: ours")
    file = save(tmp_path / "a.png", SMALL)
    assert open_clips([tmp_path])[0].sources == [file]


def test_a_folder_of_nothing_readable_is_refused(tmp_path):
    (tmp_path / "a.heic").write_text("unread")
    with pytest.raises(InputError, match="no pictures"):
        open_clips([tmp_path])


def test_a_video_of_uneven_rate_has_its_true_stamps():
    (clip,) = open_clips([ROOT / "test/videos/uneven.mkv"])  # nine grey frames, made for this test
    assert [shot.seconds for shot in clip.shots] == pytest.approx(
        [0, 0.04, 0.08, 0.12, 0.16, 0.2, 1, 2, 2.04]
    )
    assert not clip.damage.found


@pytest.mark.parametrize(("name", "share"), [("a.avi", 0.93), ("a.mkv", 0.7)])
def test_a_cut_off_video_gives_its_frames_and_fails(tmp_path, caplog, name, share):
    file = tmp_path / name
    video = cv2.VideoWriter(str(file), cv2.VideoWriter.fourcc(*"MJPG"), 30, SMALL.shape[1::-1])
    for _ in range(40):
        video.write(SMALL)
    video.release()
    assert spor("detect", file).exit_code == 0
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    result = spor("detect", file, "--json")
    assert result.exit_code == 1
    assert len(result.stdout.splitlines()) == pytest.approx(40 * share, abs=3)
    assert f"{name}: it is cut off" in caplog.text
