import itertools
import signal

import pytest

from demo.rig import keep_off_the_network

from .robot import Robot

keep_off_the_network()
# A shell ignores Ctrl-C in its background jobs, and the processes that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
NUMBERS = itertools.count()


@pytest.fixture
def robot(models):
    """Whatever a test does, each process must stop cleanly afterwards."""
    with Robot(f"/robot{next(NUMBERS)}", models) as robot:
        yield robot
    for process in robot.processes:
        assert "Traceback" not in process.log
        assert process.returncode == 0, process.log
