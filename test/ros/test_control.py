import itertools
import re
import signal
import subprocess

import pytest
import yaml
from conftest import ROOT
from rcl_interfaces.srv import DescribeParameters
from rosgraph_msgs.msg import Clock
from vision_msgs.msg import Detection2D

from demo.rig import installed, repeating
from demo.scene import DUCK, MUG, photograph
from spor_ros.ros.client import Client, Outcome
from spor_ros.ros.parameters import DETECTOR, TRAINER
from spor_ros.ros.requests import teach_request

from .robot import SHOT, busy_share, names

BOTH = photograph(MUG, DUCK.at(130, 260)).bgr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_busy_detector_and_an_idle_trainer(robot, how):
    detector, trainer = robot.start(), robot.start("trainer")
    with robot.play(rate=200):
        robot.wait(lambda: robot.answers and "Ready" in trainer.log)
        assert (detector.stop(how), trainer.stop(how)) == (0, 0)


def test_200_cycles_under_load_and_an_invalid_transition(robot):
    detector = robot.start()
    robot.connect()
    with robot.play(rate=60):
        assert not robot.change_state("configure")
        assert all(robot.change_state(step) for step in ("deactivate", "activate") * 200)
        assert all(map(robot.change_state, ["deactivate", "cleanup", "configure"]))
        robot.wait(lambda: not robot.camera.get_subscription_count())
        assert robot.diagnosis()[1]["state"] == "inactive"
        assert busy_share(detector) < 0.02
    assert robot.change_state("activate")
    robot.connect()
    assert names(robot.ask()) == ["mug"]


def test_a_lifecycle_manager_may_do_the_starting(robot):
    robot.start(autostart=False)
    assert [robot.change_state(step) for step in ("activate", "configure", "activate")] == [False, True, True]
    robot.connect()
    assert robot.change_state("active_shutdown")


def test_a_racing_clock_does_not_keep_the_nodes_busy(robot):
    nodes = robot.start(use_sim_time=True), robot.start("trainer", use_sim_time=True)
    robot.connect()
    robot.wait(lambda: "Ready" in nodes[1].log)
    clock, tick = robot.publisher(Clock, "/clock"), Clock()

    def race():
        tick.clock.sec += 1
        clock.publish(tick)

    with repeating(race, 2000):
        assert max(map(busy_share, nodes)) < 0.2  # a slow machine needs 0.11 for the rationed ticks
        robot.publisher(Detection2D, "teach").publish(teach_request("mug", SHOT.loose_box()))
        robot.ask_until(lambda _: "Taught" in nodes[1].log)  # each frame until then has to be answered
        assert names(robot.ask()) == ["mug"]


def test_parameters_are_live_and_checked(robot):
    (robot.models / "duck/object.yaml").write_text("format: 1\nname: 123")
    robot.start(objects="[123]")
    robot.connect()
    for values, expected in [
        ({}, ["123"]),
        ({"objects": ["mug"]}, ["mug"]),
        ({"objects": [""], "min_score": 1}, []),
        ({"min_scores.123": 0.5}, ["123"]),
        ({"min_score": 0.5}, ["123", "mug"]),
    ]:
        assert all(result.successful for result in robot.set("detector", **values))
        robot.ask_until(lambda found, expected=expected: names(found) == expected, BOTH)

    refusals = robot.set("detector", min_score=1.5, max_rate="fast", models="/elsewhere")
    assert not any(result.successful for result in refusals)
    assert refusals[0].reason == "min_score must be a number from 0 to 1, not 1.5"
    assert names(robot.ask(BOTH)) == ["123", "mug"]
    described = robot.call(DescribeParameters, "detector/describe_parameters", names=list(DETECTOR))
    assert all(each.description for each in described.descriptors)


def test_a_bad_value_at_the_start_is_one_line(robot):
    result = subprocess.run(
        [installed("detector"), "--ros-args", "-p", "min_score:=50"], capture_output=True, text=True
    )
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert line.endswith("min_score must be a number from 0 to 1, not 50")


def test_mistyped_settings_are_named(robot, tmp_path):
    file = tmp_path / "spor.yaml"
    settings = {"min_scor": 0.3, "min_scores": {"mugg": 0.7, "duck": 0.6}, "objects": ["botle"], "seconds": 5}
    file.write_text(yaml.safe_dump({"/**": {"ros__parameters": settings}}))
    detector = robot.start("detector", "--params-file", str(file), use_sim_time=False)
    with robot.play():
        status, _ = robot.diagnosis_with("mugg")
    assert status.message == (
        "There is no setting min_scor. Did you mean min_score? "
        "`objects` names botle, which was never taught. Did you mean bottle? "
        "`min_scores` names mugg, which was never taught. Did you mean mug?"
    )
    assert all(typo in detector.log for typo in ("min_scor.", "botle", "mugg"))


def test_the_packaged_settings_are_the_defaults_and_are_documented(robot):
    file, settings = ROOT / "config/spor.yaml", DETECTOR | TRAINER
    assert yaml.safe_load(file.read_text())["/**"]["ros__parameters"] == {
        k: s.default for k, s in settings.items()
    }
    reference = (ROOT / "docs/nodes.md").read_text().partition("## Parameters")[2].partition("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)`", reference, re.MULTILINE)) == set(settings)
    robot.start("detector", "--params-file", str(file))
    robot.connect()
    assert names(robot.ask()) == ["mug"]


def test_the_client_tells_the_five_outcomes_apart(robot):
    with Client(robot.namespace) as client:
        assert client.find("mug", 0.2).outcome is Outcome.NO_DETECTOR
        robot.start()
        with robot.play():
            robot.wait(lambda: client.find("mug"))
            assert names([client.find("mug").detection]) == ["mug"]
            assert client.find("duck", 1).outcome is Outcome.ABSENT
            assert client.find("unicorn", 1).outcome is Outcome.NEVER_TAUGHT
        assert client.find("mug", 1).outcome is Outcome.NO_CAMERA
        stale = robot.image(SHOT.bgr)
        with robot.play(lambda: stale):
            assert client.find("mug", 1).outcome is Outcome.NO_CAMERA
        robot.change_state("deactivate")
        assert client.find("mug", 1).outcome is Outcome.NO_DETECTOR


def test_spor_find_answers_with_its_exit_status(robot):
    def find(name):
        command = ["spor", "find", name, "--timeout", "2", "--namespace", robot.namespace]
        result = subprocess.run(command, capture_output=True, text=True)
        return result.returncode, result.stdout.split(",")[0].strip(), result.stderr

    robot.start()
    robot.connect()
    with robot.play():
        assert [find("mug"), find("duck")] == [(0, "mug: found", ""), (1, "duck: absent", "")]


def test_the_reference_lists_exactly_the_nodes_topics_and_services(robot):
    def documented(section):
        text = (ROOT / "docs/nodes.md").read_text().partition(f"## {section}\n")[2].partition("\n#")[0]
        rows = re.findall(r"^\| (`.+?) \| (.+?) \|", text, re.MULTILINE)
        return {name: kinds for cell, kinds in rows for name in re.findall("`(.+?)`", cell)}

    def offered(node, *ends):
        found = (
            getattr(robot.node, f"get_{end}_names_and_types_by_node")(node, robot.namespace) for end in ends
        )
        return {
            re.sub("^find/.*", "find/NAME", name.removeprefix(f"{robot.namespace}/")): kinds[0].rpartition(
                "/"
            )[2]
            for name, kinds in itertools.chain(*found)
            if not name.startswith(("/rosout", "/parameter_events", f"{robot.namespace}/{node}/"))
        }

    robot.start()
    trainer = robot.start("trainer")
    robot.connect()
    robot.wait(lambda: "Ready to teach" in trainer.log and "trainer" in robot.node.get_node_names())
    robot.wait(lambda: offered("trainer", "service"))
    # While they look for a camera, the nodes sample other image topics, and those subscriptions linger.
    for node, section in ("detector", "Inputs of both nodes"), ("_trainer_camera", "The trainer"):
        known = documented("Inputs of both nodes").keys() | documented(section).keys()
        robot.wait(lambda node=node, known=known: offered(node, "subscriber").keys() <= known)
    for section, interfaces in {
        "Inputs of both nodes": offered("detector", "subscriber"),
        "Outputs of the detector": offered("detector", "publisher", "service"),
        "The trainer": offered("trainer", "subscriber", "publisher", "service")
        | offered("_trainer_camera", "subscriber"),
    }.items():
        reference = documented(section)
        assert interfaces.keys() == reference.keys()
        assert all(kind in reference[name] for name, kind in interfaces.items())
