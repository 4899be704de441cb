"""Every parameter, declared once, with its meaning and its check."""

import difflib
import logging
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.exceptions import InvalidParameterValueException
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..config import (
    AUTO,
    DEFAULT_MIN_SCORE,
    DEFAULT_MIN_SIZE,
    EFFORTS,
    MIN_SIZE_RANGE,
    NORMAL,
    OFF,
    VERIFIERS,
    canonical,
    parse_box,
    spellings_of,
)
from ..errors import InputError
from ..recognisers import DEFAULT, KINDS, METHODS, RIGID

log = logging.getLogger(__name__)


class Kind(NamedTuple):
    """ROS types a value by its looks, so `min_score:=1` is an integer and `name:=123` is too."""

    expected: str
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], Any] = lambda value: value


class Setting(NamedTuple):
    default: Any
    kind: Kind
    description: str
    live: bool = True


def _number(low: float, high: float) -> Kind:
    return Kind(
        f"a number from {low} to {high}", lambda v: type(v) in (int, float) and low <= v <= high, float
    )


def _one_of(*choices: str) -> Kind:
    return Kind(" or ".join(choices), lambda value: value in choices)


def _listed(value: Any) -> list:
    return list(value) if isinstance(value, Sequence) and not isinstance(value, str) else [value]


def _to_box(value: Any) -> list[float] | None:
    return parse_box(" ".join(map(str, _listed(value)))) if value else None


SWITCH = Kind("true or false", lambda value: isinstance(value, bool))
TEXT = Kind("text, in quotes if it looks like a number", lambda value: type(value) in (str, int), str)
NAMES = Kind(
    "a list of names",
    lambda value: value is None or all(map(TEXT.accepts, _listed(value))),
    lambda value: [canonical(str(name)) for name in _listed(value) if name not in (None, "")],
)
BOX = Kind("x, y, width and height", lambda _: True, _to_box)
VERIFIER = Kind(  # YAML reads a bare `off` as false
    " or ".join(VERIFIERS), lambda value: value is False or value in VERIFIERS, lambda value: value or OFF
)
SCORE = _number(0, 1)

SHARED = {
    "models": Setting(
        "", TEXT, "The library of taught objects; if empty, the config directory's.", live=False
    ),
    "image_transport": Setting(
        "auto", _one_of("auto", "raw", "compressed"), "auto takes raw if it is offered.", live=False
    ),
    "use_depth": Setting(True, SWITCH, "false leaves the camera's depth unread.", live=False),
    "depth_scale": Setting(
        0.0, _number(0, 1), "Metres in a unit of depth; 0 for mm in 16UC1 and m in 32FC1."
    ),
}
DETECTOR = SHARED | {
    "min_score": Setting(DEFAULT_MIN_SCORE, SCORE, "The threshold for objects that have none of their own."),
    "objects": Setting([""], NAMES, 'The names to look for; all if [""].'),
    "min_size": Setting(
        DEFAULT_MIN_SIZE, _number(*MIN_SIZE_RANGE), "The longer side of the smallest object, at 640x480."
    ),
    "effort": Setting(NORMAL, _one_of(*EFFORTS), "How much time the search may take."),
    "max_rate": Setting(0.0, _number(0, 1000), "Frames a second to process at most; 0 for all."),
    "learn": Setting(True, SWITCH, "Keep views of what is held, to find it anew from there."),
    "oriented_boxes": Setting(False, SWITCH, "Turn each box to its object's principal axis."),
    "target_frame": Setting(
        "", TEXT, "The fixed frame in which things are remembered; if empty, map or else odom.", live=False
    ),
    "find_timeout": Setting(5.0, _number(0, 3600), "Seconds for which a find/NAME service looks."),
    "method": Setting(DEFAULT, _one_of(*METHODS), "paper is SPOR as it was published.", live=False),
    "verifier": Setting(AUTO, VERIFIER, "auto uses the pretrained verifier if it is installed.", live=False),
    "autostart": Setting(True, SWITCH, "Configure and activate without a lifecycle manager.", live=False),
}
TRAINER = SHARED | {
    "name": Setting("", TEXT, "The object that `train` and `click` teach."),
    "box": Setting("", BOX, "A loose box round it, as x,y,w,h in pixels; if empty, the whole picture."),
    "source": Setting("", TEXT, "A picture, folder, video or bag to teach from; if empty, the camera."),
    "kind": Setting(RIGID, _one_of(*KINDS), "curvilinear is for cables and pens."),
    "seconds": Setting(0.0, _number(0, 600), "How long to follow it for more views; 0 for one frame."),
}
OWN_THRESHOLD_PREFIX = "min_scores."
OWN_THRESHOLD = Setting(
    None,
    Kind(SCORE.expected, lambda value: value is None or SCORE.accepts(value)),
    "This object's threshold, which wins over its object.yaml and min_score.",
)

ROS_OWN = "use_sim_time", "start_type_description_service", "qos_overrides."


def suggestion(name: str, known: Iterable[str]) -> str:
    """A question that offers the known name which is most like `name`, if any is."""
    return "".join(f" Did you mean {each}?" for each in difflib.get_close_matches(name, known, 1, 0.7))


class Parameters:
    """A node's checked values. Any thread may read them, but only the executor's changes them."""

    def __init__(self, node: Node, settings: Mapping[str, Setting]) -> None:
        self._node = node
        self._settings: dict[str, Setting] = {}
        self._values: dict[str, Any] = {}
        node.add_on_set_parameters_callback(self._check)
        for name, setting in settings.items():
            self._declare(name, setting)
        self.typos: list[str] = []  #: a sentence for each unknown setting that is much like a known one
        for name in node._parameter_overrides:  # rclpy has no public way to see what was not declared
            if not name.startswith(OWN_THRESHOLD_PREFIX):
                self._check_name(name)
            elif settings is DETECTOR:
                self.offer_own_threshold(name.removeprefix(OWN_THRESHOLD_PREFIX))

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def own_thresholds(self) -> dict[str, float]:
        return {
            name.removeprefix(OWN_THRESHOLD_PREFIX): value
            for name, value in self._values.items()
            if name.startswith(OWN_THRESHOLD_PREFIX) and value is not None
        }

    def unknown_objects(self, taught: Collection[str]) -> list[str]:
        """A sentence for each name in the detector's settings that is not an object's."""
        names = {"objects": self["objects"], "min_scores": list(self.own_thresholds())}
        return [
            f"`{setting}` names {name}, which was never taught.{suggestion(name, taught)}"
            for setting in names
            for name in names[setting]
            if not spellings_of(name, taught)
        ]

    def offer_own_threshold(self, object_name: str) -> None:
        name = OWN_THRESHOLD_PREFIX + object_name
        if name not in self._settings:
            try:
                self._declare(name, OWN_THRESHOLD)
            except InputError as error:
                log.error("Ignoring a setting: %s", error)
                self._declare(name, OWN_THRESHOLD, ignore_override=True)

    def _check_name(self, name: str) -> None:
        known = DETECTOR | TRAINER  # the nodes share a file
        if name not in known and not name.startswith(ROS_OWN):
            hint = suggestion(name, known)
            log.warning("%s", text := f"There is no setting {name}.{hint}")
            if hint:  # the others may be a robot's settings for all its nodes
                self.typos.append(text)

    def _declare(self, name: str, setting: Setting, ignore_override: bool = False) -> None:
        self._settings[name] = setting
        descriptor = ParameterDescriptor(
            description=setting.description,
            additional_constraints=setting.kind.expected,
            read_only=not setting.live,
            dynamic_typing=True,
        )
        try:
            self._node.declare_parameter(name, setting.default, descriptor, ignore_override)
        except InvalidParameterValueException:
            raise InputError(self._refusal) from None

    def _check(self, changes: list[Parameter]) -> SetParametersResult:
        try:
            values = {each.name: self._read(each) for each in changes if each.name in self._settings}
        except InputError as error:
            self._refusal = str(error)
            return SetParametersResult(successful=False, reason=self._refusal)
        self._values = self._values | values
        return SetParametersResult(successful=True)

    def _read(self, parameter: Parameter) -> Any:
        kind = self._settings[parameter.name].kind
        if not kind.accepts(parameter.value):
            raise InputError(f"{parameter.name} must be {kind.expected}, not {parameter.value!r}")
        return kind.convert(parameter.value)
