"""Gives the studio the graph's camera topics, and deploys its models to the running nodes."""

from __future__ import annotations

import threading
from pathlib import Path
from typing import Any

import numpy as np
from std_msgs.msg import String

from gmae_core.errors import InputError
from gmae_core.frames.ros_image import decode
from gmae_ros import topics
from gmae_ros.deploy import deploy
from gmae_ros.nodes.image_input import find_offer, image_topics
from gmae_ros.session import Session

_FRAME_WAIT_S = 3.0


class StudioLink:
    """The web server's threads take turns to spin the node, so nothing runs between requests."""

    def __init__(self, link: Session) -> None:
        self._link, self._node, self._lock = link, link.node, threading.Lock()
        self._inhibit = self._node.create_publisher(String, topics.INHIBIT, 1)
        self._offer: Any = None
        self._subscription: Any = None
        self._image: Any = None

    def image_topics(self) -> list[str]:
        return image_topics(self._node)

    def next_frame(self, topic: str) -> np.ndarray:
        if topic not in self.image_topics():
            raise InputError(f"Nothing publishes images on {topic}.")
        self.hold_off()
        with self._lock:
            offer = find_offer(self._node, topic)
            if offer and offer != self._offer:
                if self._subscription:
                    self._node.destroy_subscription(self._subscription)
                self._offer, self._subscription = offer, offer.subscribe(self._node, self._keep, 1)
            self._image = None
            if not self._link.spin_until(lambda: self._image is not None, _FRAME_WAIT_S):
                raise InputError(f"No images arrive on {topic}.")
            return decode(self._image)

    def hold_off(self) -> None:
        self._inhibit.publish(String(data="The studio's camera is on."))

    def deploy(self, model: Path) -> str:
        with self._lock:
            return deploy(self._link, model)

    def _keep(self, image: Any) -> None:
        self._image = image
