"""The nodes as processes: start-up, logging, and a prompt, clean stop."""

import logging
import os
import signal
import sys
import threading
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from ..errors import InputError, failed_import

if TYPE_CHECKING:
    from rclpy.executors import Executor

STOP_SIGNALS = signal.SIGINT, signal.SIGTERM
REFUSED, CRASHED = 1, os.EX_SOFTWARE  # exit codes; only after a crash can a new start help
GRACE = 2.0  # seconds for work in hand; the library stays whole wherever teaching is cut off

log = logging.getLogger("spor_ros")


def detector() -> None:
    _run("detector_node", "DetectorNode")


def trainer() -> None:
    _run("trainer_node", "TrainerNode")


def _run(module: str, node_class: str) -> NoReturn:
    """The node lives in a thread, so that a signal never lands in the middle of its work."""
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        import rclpy
        import vision_msgs  # noqa: F401
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.signals import SignalHandlerOptions
    except ImportError as error:
        sys.exit(f"The nodes need a sourced ROS 2 with vision_msgs ({error}).")
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        sys.exit(f"ROS cannot start: {error}")

    server = _Server(module, node_class, SingleThreadedExecutor())
    server.start()
    signal.sigwait(STOP_SIGNALS)
    server.stop()
    rclpy.try_shutdown()
    if threading.active_count() > 1:  # still teaching, fitting or compiling, which nothing can interrupt
        os._exit(server.exit_code)
    sys.exit(server.exit_code)


class _Server(threading.Thread):
    def __init__(self, module: str, node_class: str, executor: "Executor") -> None:
        super().__init__()
        self._module, self._node_class, self._executor = module, node_class, executor
        self._stopping, self.exit_code = False, 0

    def run(self) -> None:
        try:
            self._serve()
        except Exception as error:
            if not self._stopping:
                reason = failed_import(error)
                expected = reason or isinstance(error, InputError)
                log.error("%s", reason or error, exc_info=not expected)
                self.exit_code = REFUSED if expected else CRASHED
                os.kill(os.getpid(), signal.SIGTERM)

    def stop(self) -> None:
        self._stopping = True
        self._executor.wake()
        self.join(GRACE)

    def _serve(self) -> None:
        from ..resources import use_threads

        use_threads(1)
        node = getattr(import_module(f".{self._module}", __package__), self._node_class)()
        self._executor.add_node(node)
        while not self._stopping:
            self._executor.spin_once()
        node.destroy_node()
        self._executor.shutdown()
