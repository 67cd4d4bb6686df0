"""Gives the studio the graph's camera topics, and deploys its models to the running nodes."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter

from gmae_core.errors import GmaeError, InputError
from gmae_core.frames.ros_image import decode
from gmae_ros.graph import MODEL_NODES, checked_namespace
from gmae_ros.nodes.image_input import find_offer, image_topics

_FRAME_WAIT_S, _NODE_WAIT_S, _LOAD_WAIT_S = 3.0, 3.0, 60.0


class StudioLink:
    """The web server's threads take turns to spin the node, so nothing runs between requests."""

    def __init__(self, node: Node) -> None:
        self._node, self._executor, self._lock = node, SingleThreadedExecutor(), threading.Lock()
        self._executor.add_node(node)
        self._offer: Any = None
        self._subscription: Any = None
        self._image: Any = None

    def image_topics(self) -> list[str]:
        return image_topics(self._node)

    def next_frame(self, topic: str) -> np.ndarray:
        if topic not in self.image_topics():
            raise InputError(f"Nothing publishes images on {topic}.")
        with self._lock:
            offer = find_offer(self._node, topic)
            if offer and offer != self._offer:
                if self._subscription:
                    self._node.destroy_subscription(self._subscription)
                self._offer, self._subscription = offer, offer.subscribe(self._node, self._keep, 1)
            self._image, deadline_s = None, time.monotonic() + _FRAME_WAIT_S
            while self._image is None and time.monotonic() < deadline_s:
                self._executor.spin_once(0.1)
            if self._image is None:
                raise InputError(f"No images arrive on {topic}.")
            return decode(self._image)

    def deploy(self, kind: str, model: Path) -> None:
        name = MODEL_NODES[f"{kind}_model"]
        request = SetParameters.Request(
            parameters=[Parameter("model", value=str(model)).to_parameter_msg()]
        )
        with self._lock:
            client = self._node.create_client(SetParameters, f"{name}/set_parameters")
            try:
                if not client.wait_for_service(_NODE_WAIT_S):
                    raise GmaeError(
                        f"{name} is not running in the namespace {self._node.get_namespace()}. "
                        "Start it, or give the studio --namespace."
                    )
                answer = client.call_async(request)
                self._executor.spin_until_future_complete(answer, _LOAD_WAIT_S)
            finally:
                self._node.destroy_client(client)
        if not answer.done():
            raise GmaeError(f"{name} did not answer.")
        if not (result := answer.result().results[0]).successful:
            raise GmaeError(f"{name} kept its old model: {result.reason}")

    def _keep(self, image: Any) -> None:
        self._image = image


@contextmanager
def studio_link(namespace: str) -> Iterator[StudioLink]:
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    try:
        yield StudioLink(Node("gmae_studio", namespace=checked_namespace(namespace)))
    finally:
        rclpy.shutdown()
