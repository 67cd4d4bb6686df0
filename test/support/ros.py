"""Starts the installed nodes as processes, and watches and feeds them over DDS."""

import os
import signal
import subprocess
import time
import uuid
from contextlib import contextmanager

import psutil
import rclpy
from geometry_msgs.msg import Twist
from gmae_ros.msg import CommandState, Gesture, HandArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from gmae_ros import convert
from support.command import GMAE
from support.media import photo

IMAGE_TOPIC = "camera/image_raw"


class Probe(Node):
    """A camera and a robot in one. `velocities` holds (arrival, linear, angular)."""

    def __init__(self, namespace, velocity_type=Twist, context=None):
        super().__init__("probe", namespace=namespace, context=context)
        self.gestures, self.hands, self.velocities, self.state = [], [], [], CommandState()
        self.camera = None
        self.create_subscription(Gesture, convert.GESTURES, self.gestures.append, 100)
        self.create_subscription(HandArray, convert.HANDS, self.hands.append, 100)
        self.create_subscription(
            CommandState, convert.STATE, lambda s: setattr(self, "state", s), 10
        )
        self.create_subscription(velocity_type, "cmd_vel", self._on_velocity, 100)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self)

    def _on_velocity(self, message):
        twist = getattr(message, "twist", message)
        self.velocities.append((time.monotonic(), twist.linear.x, twist.angular.z))

    @property
    def started(self):
        return [gesture.label for gesture in self.gestures if gesture.phase == Gesture.START]

    @property
    def moving(self):
        return bool(self.velocities) and any(self.velocities[-1][1:])

    def plug_in_camera(self, kind=Image, qos=qos_profile_sensor_data, topic=IMAGE_TOPIC):
        if self.camera:
            self.destroy_publisher(self.camera)
        self.camera = self.create_publisher(kind, topic, qos)

    def header(self):
        return Header(stamp=self.get_clock().now().to_msg(), frame_id="camera")

    def frame(self, pose):
        # Small enough for the default transport to carry best effort.
        return convert.image_message(photo(pose)[::2, ::2], self.header())

    def spin(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def until(self, condition, showing=None, timeout=40):
        """`showing` is a pose, or a function that gives a message, to send at 30 fps meanwhile."""
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, f"timed out; {self.state}; {self.started}"
            if showing:
                self.camera.publish(showing() if callable(showing) else self.frame(showing))
            self.spin(1 / 30)

    def show(self, showing, seconds):
        deadline = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > deadline, showing)

    def drive(self):
        self.until(lambda: self.state.armed, "victory")
        self.until(lambda: self.moving, "thumb_up")

    def call(self, kind, name, request):
        client = self.create_client(kind, name)
        self.until(client.service_is_ready)
        future = client.call_async(request)
        self.until(future.done)
        self.destroy_client(client)
        return future.result()


class Launched:
    def __init__(self, process, log, probe):
        self.process, self._log, self.probe = process, log, probe

    @property
    def output(self):
        return self._log.read_text()

    def node(self, name):
        children = psutil.Process(self.process.pid).children()
        return next(child for child in children if child.name() == name)


@contextmanager
def probing(velocity_type=Twist):
    context = rclpy.Context()
    rclpy.init(context=context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
    probe = Probe(f"test_{uuid.uuid4().hex[:8]}", velocity_type, context)
    try:
        yield probe
    finally:
        probe.destroy_node()
        context.shutdown()


@contextmanager
def gmae_up(folder, *arguments, velocity_type=Twist):
    """Ends with a Ctrl-C, which must leave no process and no traceback."""
    log = folder / "log.txt"
    with probing(velocity_type) as probe, log.open("w") as output:
        fixed = [f"namespace:={probe.get_namespace()}", f"image_topic:={IMAGE_TOPIC}"]
        process = subprocess.Popen(
            [*GMAE, "up", *fixed, *arguments], stdout=output, stderr=output, start_new_session=True
        )
        try:
            yield Launched(process, log, probe)
        finally:
            children = psutil.Process(process.pid).children(recursive=True)
            os.killpg(process.pid, signal.SIGINT)
            process.wait(20)
    assert process.returncode == 0, log.read_text()
    assert not [child for child in children if child.is_running()]
    assert "Traceback" not in log.read_text(), log.read_text()
