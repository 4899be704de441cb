"""The detector while its library is slow, broken or no longer watched."""

import shutil
import sys

from diagnostic_msgs.msg import DiagnosticStatus

from spor_ros.ros.client import Client, Outcome

from .robot import SHOT, names

#: A detector whose looks at the library, and whose fits, obey the word in a file.
SABOTAGED_DETECTOR = """
import sys
import time
from pathlib import Path
from spor_ros.library import loaded
from spor_ros.ros.main import detector

order = Path(sys.argv[1]).read_text

def refresh(library, really=loaded.LoadedLibrary.refresh):
    if error := {"fail": KeyError("surprise"), "die": SystemExit()}.get(order()):
        raise error
    really(library)

def load_model(*arguments, really=loaded.load_model):
    while order() == "hang":
        time.sleep(0.05)
    return really(*arguments)

loaded.LoadedLibrary.refresh, loaded.load_model = refresh, load_model
detector()
"""


def sabotage(robot, word):
    """The file that such a detector obeys."""
    order = robot.models.with_name("order")
    order.write_text(word)
    rules = "-r", f"__ns:={robot.namespace}", "-p", f"models:={robot.models}"
    robot.run(sys.executable, "-c", SABOTAGED_DETECTOR, order, "--ros-args", *rules)
    return order


def test_a_slow_fit_holds_up_no_transition_and_no_frame(robot):
    order = sabotage(robot, "hang")
    status, values = robot.diagnosis_with("Fitting 'bottle'")
    assert (status.level, values["state"]) == (DiagnosticStatus.WARN, "loading")
    assert all(map(robot.change_state, ["deactivate", "cleanup", "configure", "activate"]))
    with Client(robot.namespace) as client:
        assert client.find("mug", 0.2).outcome is Outcome.NO_DETECTOR

    order.write_text("")
    robot.connect()
    order.write_text("hang")
    robot.ask(SHOT.bgr[..., 1])  # a grey camera needs models of its own
    robot.diagnosis_with("Fitting 'bottle'")
    assert names(robot.ask()) == ["mug"]
    assert robot.change_state("deactivate")


def test_reloading_survives_an_error_and_a_dead_watcher_is_told(robot):
    order = sabotage(robot, "")
    with robot.play():
        robot.wait(lambda: robot.answers)
        order.write_text("fail")
        assert robot.diagnosis_with("KeyError('surprise')")[0].level == DiagnosticStatus.ERROR
        shutil.rmtree(robot.models / "duck")
        order.write_text("")
        assert robot.diagnosis_with("active")[1]["objects"] == "3"
        order.write_text("die")
        assert robot.diagnosis_with("Restart the detector")[0].level == DiagnosticStatus.ERROR
    detector = robot.processes.pop()  # the fixture allows no traceback
    assert (detector.stop(), detector.log.count("Traceback")) == (0, 1)
