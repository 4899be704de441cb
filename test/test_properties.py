"""What holds for any input of a kind. `--seeds N` tries more of them."""

import array
import io
import math
from dataclasses import dataclass, field, replace
from types import SimpleNamespace as Message

import cv2
import numpy as np
import pytest
from conftest import THINGS
from helpers import ENCODINGS, compressed_depth, encode, overlap
from PIL import Image
from test_fuzz import pick

from demo.scene import DUCK, HEIGHT, WIDTH, photograph, portrait
from spor_ros import Detector, InputError, Library
from spor_ros.media.image_messages import decode_colour, decode_depth


@pytest.mark.parametrize("name", THINGS)
@pytest.mark.parametrize(
    ("shift", "degrees", "octaves"), [(60, 0, 0), (0, 180, 0), (0, 0, 0.7), (40, 180, 0.5)], ids=str
)
def test_a_detection_moves_with_the_scene(detector, rng, name, shift, degrees, octaves):
    scene = photograph(THINGS[name].at(310, 255, roll=rng.uniform(-0.3, 0.3))).bgr
    turn, zoom = rng.uniform(-degrees, degrees), 2 ** rng.uniform(-octaves, octaves)
    motion = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), turn, zoom)
    motion[:, 2] += rng.uniform(-shift, shift, 2)
    moved = cv2.warpAffine(scene, motion, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)

    before, after = detector.detect(scene)[0], detector.detect(moved)[0]
    carried = cv2.transform(before.outline[None], motion)[0]
    assert before.name == after.name == name
    assert overlap(after.box, [*carried.min(axis=0), *np.ptp(carried, axis=0)]) > 0.8
    assert abs(math.remainder(after.angle - before.angle - math.radians(turn), math.tau)) < 0.2


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_any_image_message_decodes_to_its_picture(rng, encoding):
    mosaic, yuv = encoding.startswith("bayer"), "y" in encoding.removeprefix("bayer") or "nv" in encoding
    grey = encoding.startswith("mono") or encoding.endswith("C1")
    for height, width in [(1, 1), *rng.integers(1, 12, (20, 2))]:
        picture = rng.integers(256, size=(height, width, 3), dtype=np.uint8)
        # Where neighbours share their colour, only the middle of a patch keeps its own.
        patch = 4 if mosaic else 2 if yuv else 1
        sent = picture.repeat(patch, axis=0).repeat(patch, axis=1)
        fields = encode(sent, encoding, padding=int(rng.integers(9)), big_endian=rng.random() < 0.5)
        # As rosbags and rclpy hold the data.
        for data in np.frombuffer(fields["data"], np.uint8), array.array("B", fields["data"]):
            decoded = decode_colour(Message(**fields | {"data": data}))
            expected = (picture @ [0.114, 0.587, 0.299])[..., None] if grey else picture
            assert (decoded.shape, decoded.dtype) == (sent.shape, np.uint8)
            middles = decoded[patch // 2 :: patch, patch // 2 :: patch]
            assert abs(middles.astype(int) - expected).max() <= (3 if yuv else 1)


@pytest.mark.parametrize("container", ["png", "bmp", "tiff"])
def test_any_lossless_compressed_message_decodes_to_its_picture(rng, container):
    for height, width in [(1, 1), *rng.integers(1, 40, (20, 2))]:
        picture = rng.integers(256, size=(height, width, 3), dtype=np.uint8)
        Image.fromarray(picture[..., ::-1]).save(stream := io.BytesIO(), container)
        assert np.array_equal(decode_colour(Message(format=container, data=stream.getvalue())), picture)


@pytest.mark.parametrize(("encoding", "kind", "units"), [("16UC1", "u2", 1000), ("32FC1", "f4", 1)])
def test_any_depth_message_decodes_to_its_metres(rng, encoding, kind, units):
    for height, width in [(1, 1), *rng.integers(1, 40, (20, 2))]:
        metres = rng.uniform(0.3, 4, (height, width)) * (rng.random((height, width)) < 0.8)
        big_endian = int(rng.integers(2))
        rows = (metres * units).astype("<>"[big_endian] + kind).view(np.uint8)
        rows = np.pad(rows, ((0, 0), (0, rng.integers(9))), constant_values=77)
        layout = {"height": height, "width": width, "step": rows.shape[1], "is_bigendian": big_endian}
        raw = Message(encoding=encoding, data=rows.tobytes(), **layout)
        for message in raw, Message(**compressed_depth(metres, encoding)):
            values, unit = decode_depth(message)
            assert values * unit == pytest.approx(metres, abs=0.0011)


@dataclass(eq=False)
class Entry:
    name: str
    views: list = field(default_factory=list)
    min_score: float | None = None


class Ledger:
    """What a library should hold. Each method does as Library's, or returns False where that refuses."""

    def __init__(self):
        self.entries, self.changes = [], []  # each change has its entry, and a copy from before it

    def get(self, name):
        return next((entry for entry in self.entries if entry.name.lower() == name.lower()), None)

    def change(self, entry, **values):
        if any(getattr(entry, key) != value for key, value in values.items()):
            self.changes.append((entry, replace(entry)))
        vars(entry).update(values)
        return True

    def teach(self, name, view):
        if entry := self.get(name):
            return self.change(entry, views=sorted({*entry.views, view}))
        self.entries.append(entry := Entry(name, [view]))
        self.changes.append((entry, None))
        return True

    def rename(self, name, new_name):
        entry = self.get(name)
        allowed = entry and entry.name != new_name and self.get(new_name) in (None, entry)
        return allowed and self.change(entry, name=new_name)

    def set_min_score(self, name, score):
        return self.get(name) and 0 <= score <= 1 and self.change(self.get(name), min_score=score)

    def remove(self, name, view=None):
        entry = self.get(name)
        if not entry or (view is not None and len(entry.views) == 1):
            return False
        if view is not None:
            return self.change(entry, views=[each for each in entry.views if each != view])
        self.entries.remove(entry)
        self.changes.append((entry, replace(entry)))
        return True

    def restore(self, name):
        for index, (entry, before) in reversed(list(enumerate(self.changes))):
            if name is None or name.lower() == entry.name.lower():
                if before and self.get(before.name) not in (None, entry):
                    return False
                del self.changes[index]
                self.entries = [each for each in self.entries if each is not entry] + [entry] * bool(before)
                vars(entry).update(vars(before or entry))
                return True
        return False


def test_a_library_survives_any_sequence_of_its_operations(rng, tmp_path):
    library, ledger, detector = Library(tmp_path), Ledger(), Detector(tmp_path, auto_refresh=False)
    names = "duck", "Duck", "007", "../a: 'b' #é"
    portraits = [portrait(DUCK._replace(yaw=yaw)) for yaw in (0.0, 0.3, 0.6)]

    def view_in(file):
        return [np.array_equal(cv2.imread(str(file)), bgr) for bgr, _ in portraits].index(True)

    def teach(name, view):
        return ledger.teach(name, view), lambda: library.teach(name, *portraits[view])

    def remove_view(name, view):
        pictures = library.get(name).pictures if ledger.get(name) else []
        picture = pictures[view % len(pictures)] if pictures else tmp_path / "001.png"
        return pictures and ledger.remove(name, view_in(picture)), lambda: library.remove(name, picture.name)

    def alike(method, *arguments):
        return getattr(ledger, method)(*arguments), lambda: getattr(library, method)(*arguments)

    def steps():
        yield from (teach(name, view) for name, view in zip(names[:1] * 2 + names[-1:], range(3)))
        for _ in range(120):
            name, view = pick(rng, names), rng.integers(3)
            changes = [
                (remove_view, name, view),
                (alike, "remove", name),
                (alike, "restore", pick(rng, [None, name])),
                (alike, "rename", name, pick(rng, names)),
                (alike, "set_min_score", name, pick(rng, [0, 1e-7, 0.25, 0.5, 1.5, math.nan])),
            ]
            change, *arguments = (teach, name, view) if rng.random() < 0.04 else pick(rng, changes)
            yield change(*arguments)
        yield teach(names[0], 0)

    for allowed, operation in steps():
        if allowed:
            operation()
        else:
            with pytest.raises(InputError):
                operation()
        assert sorted(
            (each.name, sorted(map(view_in, each.pictures)), each.min_score) for each in library.objects()
        ) == sorted((each.name, sorted(each.views), each.min_score) for each in ledger.entries)

    detector.library.refresh()
    assert (sorted(detector.library.objects), detector.library.problems) == (library.names(), {})
    assert detector.detect(photograph(DUCK).bgr)
