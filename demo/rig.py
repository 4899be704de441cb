"""The nodes as real processes, and a node of our own that talks to them over DDS on this machine alone."""

import os
import random
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import rclpy
from rcl_interfaces.srv import ListParameters, SetParameters
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Header

from spor_ros.ros import messages

PATIENCE = 300  # seconds, so that a first start on a slow machine can compile
THIS_MACHINE_ONLY = Path(__file__).parents[1] / "scripts/environment/this_machine_only.xml"


def keep_off_the_network():
    """For this process and its children. Call before any ROS context starts."""
    for name in (
        "ROS_DISCOVERY_SERVER",
        "ROS_STATIC_PEERS",
        "ROS_LOCALHOST_ONLY",
        "FASTDDS_BUILTIN_TRANSPORTS",
    ):
        os.environ.pop(name, None)
    os.environ.update(
        RMW_IMPLEMENTATION="rmw_fastrtps_cpp",
        FASTRTPS_DEFAULT_PROFILES_FILE=str(THIS_MACHINE_ONLY),
        FASTDDS_DEFAULT_PROFILES_FILE=str(THIS_MACHINE_ONLY),
        ROS_AUTOMATIC_DISCOVERY_RANGE="SYSTEM_DEFAULT",
        ROS_DOMAIN_ID=str(random.SystemRandom().randrange(20, 100)),
    )


def installed(executable):
    """Where `ros2 run spor_ros` would find it."""
    places = (
        Path(prefix, "lib/spor_ros", executable) for prefix in os.environ["AMENT_PREFIX_PATH"].split(":")
    )
    return str(next(place for place in places if place.exists()))


class Process(subprocess.Popen):
    def __init__(self, command):
        self._log = tempfile.TemporaryFile()  # noqa: SIM115, as it is read after the process has ended
        super().__init__(command, stdin=subprocess.DEVNULL, stdout=self._log, stderr=subprocess.STDOUT)

    @property
    def log(self):
        return os.pread(self._log.fileno(), 1 << 24, 0).decode()

    @property
    def cpu_seconds(self):
        return sum(map(int, self._stat()[11:13])) / os.sysconf("SC_CLK_TCK")

    @property
    def resident_megabytes(self):
        return int(self._stat()[21]) * os.sysconf("SC_PAGESIZE") / 1e6

    def stop(self, how=signal.SIGINT):
        self.send_signal(how)
        try:
            return self.wait(30)
        finally:
            self.kill()

    def _stat(self):
        return Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()


class Rig(ExitStack):
    """Relative names are in `namespace`. All that it starts ends with it."""

    def __init__(self, namespace="/spor"):
        super().__init__()
        self.namespace, self.processes = namespace, []
        context = Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        self.callback(context.try_shutdown)
        self.node = Node("rig", namespace=namespace, context=context, enable_rosout=False)
        self.callback(self.node.destroy_node)
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(self.node)
        self.callback(executor.shutdown)
        self.enter_context(repeating(lambda: executor.spin_once(0.05)))
        self._clients = {}

    def run(self, *command):
        process = Process(command)
        self.processes.append(process)
        self.callback(process.stop)
        return process

    def start(self, executable, *arguments, namespace=None, remap=(), prefix=(), **parameters):
        rules = {"__ns": namespace or self.namespace, **dict(remap)}
        arguments += tuple(word for name, to in rules.items() for word in ("-r", f"{name}:={to}"))
        arguments += tuple(word for name, value in parameters.items() for word in ("-p", f"{name}:={value}"))
        return self.run(*prefix, installed(executable), "--ros-args", *arguments)

    def wait(self, condition, seconds=PATIENCE):
        """The condition's first true value."""
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            if time.monotonic() > deadline or any(process.poll() for process in self.processes):
                raise TimeoutError("\n".join(["Waited in vain.", *(each.log for each in self.processes)]))
            time.sleep(0.005)
        return value

    def listen(self, kind, topic, qos=100):
        """A list that the topic's messages are added to."""
        heard = []
        self.node.create_subscription(kind, topic, heard.append, qos)
        return heard

    def publisher(self, kind, topic, qos=10):
        """Once it has a subscriber."""
        publisher = self.node.create_publisher(kind, topic, qos)
        self.wait(publisher.get_subscription_count)
        return publisher

    def call(self, kind, service, server=None, **fields):
        """`server` is the node, if the service is not named after it."""
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
            self.wait(self._clients[service].service_is_ready)
            self._introduce(server or service.partition("/")[0])
        reply = self._clients[service].call_async(kind.Request(**fields))
        self.wait(reply.done)
        return reply.result()

    def _introduce(self, server):
        """DDS loses replies to a client that the server has not met. A newer one is met after it."""
        client, replies = self.node.create_client(ListParameters, f"{server}/list_parameters"), []
        with repeating(lambda: replies.append(client.call_async(ListParameters.Request())), 4):
            self.wait(lambda: any(reply.done() for reply in replies))

    def set(self, node, **values):
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        return self.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results

    def header(self):
        return Header(stamp=self.node.get_clock().now().to_msg(), frame_id="camera")

    def image(self, bgr):
        return messages.image(self.header(), bgr)


@contextmanager
def repeating(step, rate=None):
    """Call `step` in a thread, at `rate` Hz or else without pause, until the block ends."""
    stopping = threading.Event()

    def repeat():
        due = time.monotonic()
        while not stopping.wait(due - time.monotonic()):
            step()
            due = max(due + 1 / rate, time.monotonic()) if rate else due

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
