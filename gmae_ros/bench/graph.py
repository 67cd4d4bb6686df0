"""Latency, frame rate, CPU and memory of the running nodes. This process is their camera."""

from __future__ import annotations

import array
import itertools
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import numpy as np
import psutil
import rclpy
from ament_index_python import get_package_share_path
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from gmae_core.bench.scenes import FPS, SIZE, Footage
from gmae_core.children import start_child
from gmae_core.errors import GmaeError
from gmae_core.progress import progress
from gmae_ros import convert
from gmae_ros.graph import describe_graph, keep_to_localhost, shared_memory_environment
from gmae_ros.msg import HandArray
from gmae_ros.processes import running

Row = dict[str, Any]
_SIZES = ((854, 480), SIZE, (1920, 1080), (3840, 2160))
_LOOP_FRAMES, _START_WITHIN_S = 40, 120


def graph_tables(footage: Footage, seconds: float) -> dict[str, list[Row]]:
    keep_to_localhost()
    # The profile is for this camera alone, which reads it when it makes its first node.
    profile = shared_memory_environment(get_package_share_path("gmae_ros") / "config")
    os.environ |= profile
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    Node("gmae_bench")
    for variable in profile:
        del os.environ[variable]
    frames = list(itertools.islice(footage.one_hand(), _LOOP_FRAMES))
    cases = list(itertools.product(_SIZES, (False, True)))
    return {
        "Image published to HandArray received, 720p": [_against_plain_node(frames, seconds)],
        "The whole graph at 30 fps": [
            _whole(frames, *c, seconds) for c in progress(cases, "Sizes")
        ],
    }


class _Camera(Node):
    def __init__(self, frames: list[np.ndarray], size: tuple[int, int], compressed: bool) -> None:
        super().__init__("camera", namespace=f"gmae_bench_{time.monotonic_ns()}")
        images = [_message(cv2.resize(rgb, size), compressed) for rgb in frames]
        self._images = itertools.cycle(images + images[::-1])
        self._publisher = self.create_publisher(
            CompressedImage if compressed else Image, "image", 2
        )
        self._delays_ms: list[float] = []
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)
        self.create_subscription(HandArray, convert.HANDS, self._on_hands, 10)
        self.create_timer(1 / FPS, self._send)

    def start(self, supervise: Callable[[], None] = lambda: None) -> float:
        """Seconds until the first hands arrive."""
        began_s = time.monotonic()
        while not self._delays_ms:
            if time.monotonic() - began_s > _START_WITHIN_S:
                raise GmaeError("No hands arrived from the node under test.")
            supervise()
            self._spinner.spin_once(0.1)
        return time.monotonic() - began_s

    def measure(self, seconds: float) -> list[float]:
        self._delays_ms, until_s = [], time.monotonic() + seconds
        while time.monotonic() < until_s:
            self._spinner.spin_once(0.1)
        return self._delays_ms

    def _send(self) -> None:
        image = next(self._images)
        image.header.stamp = self.get_clock().now().to_msg()
        self._publisher.publish(image)

    def _on_hands(self, hands: HandArray) -> None:
        now_ns = self.get_clock().now().nanoseconds
        self._delays_ms.append((now_ns - convert.stamp_ns(hands.header)) / 1e6)


@contextmanager
def _camera(frames: list[np.ndarray], size: tuple[int, int], compressed: bool) -> Iterator[_Camera]:
    camera = _Camera(frames, size, compressed)
    try:
        yield camera
    finally:
        camera.destroy_node()


def _against_plain_node(frames: list[np.ndarray], seconds: float) -> Row:
    with _camera(frames, SIZE, compressed=False) as camera:
        specs = describe_graph({"namespace": camera.get_namespace(), "image_topic": "image"})
        with running([spec for spec in specs if spec.name == "landmark_node"]) as graph:
            camera.start(graph.supervise)
            camera.measure(1)
            ours = float(np.median(camera.measure(seconds)))
    with _camera(frames, SIZE, compressed=False) as camera:
        command = [sys.executable, "-m", "gmae_ros.bench.plain_node", camera.get_namespace()]
        with start_child(command) as peer:
            try:
                camera.start()
                camera.measure(1)
                theirs = float(np.median(camera.measure(seconds)))
            finally:
                peer.kill()
    return {"landmark_node_p50_ms": ours, "plain_node_p50_ms": theirs, "ratio": theirs / ours}


def _whole(
    frames: list[np.ndarray], size: tuple[int, int], compressed: bool, seconds: float
) -> Row:
    with _camera(frames, size, compressed) as camera:
        specs = describe_graph({"namespace": camera.get_namespace(), "image_topic": "image"})
        with running(specs) as graph:
            start_s = camera.start(graph.supervise)
            camera.measure(3)
            nodes = [psutil.Process(process.pid) for process in graph.processes.values()]
            before_s = sum(sum(node.cpu_times()[:2]) for node in nodes)
            delays_ms = camera.measure(seconds)
            busy_s = sum(sum(node.cpu_times()[:2]) for node in nodes) - before_s
            memory = sum(node.memory_full_info().pss for node in nodes)
    return {
        "images": f"{size[1]}p {'JPEG' if compressed else 'raw'}",
        "fps": len(delays_ms) / seconds,
        "p50_ms": float(np.median(delays_ms)),
        "cores": busy_s / seconds,
        "memory_mb": round(memory / 1e6),
        "start_s": start_s,
    }


def _message(rgb: np.ndarray, compressed: bool) -> Any:
    if not compressed:
        return convert.image_message(rgb, Header())
    jpeg = cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return CompressedImage(format="jpeg", data=array.array("B", jpeg.tobytes()))
