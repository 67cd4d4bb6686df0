"""Subscribes to a camera with the type and reliability that its publisher has."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from gmae_core.frames.ros_image import decode
from gmae_ros.convert import HANDS, stamp_ns
from gmae_ros.msg import HandArray
from gmae_ros.nodes.base import BaseNode

_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
_POLL_S, _SILENCE_S = 0.25, 3.0
_JOIN_DEPTH = 6


def rgb_of(message: Any, mirror: bool) -> np.ndarray:
    rgb = decode(message)
    return cv2.flip(rgb, 1) if mirror else rgb


class ImageInput:
    """With a depth of 1, frames that come while the node is busy are dropped but for the newest."""

    def __init__(
        self,
        node: BaseNode[Any],
        callback: Callable[[Any], None],
        depth: int = 1,
        wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        self._node, self._callback, self._depth, self._wanted = node, callback, depth, wanted
        self._topic = node.resolve_topic_name(node.settings.image_topic)
        self._offer: tuple[str, str, bool] | None = None  # topic, type, and whether it is reliable
        self._subscription = None
        self._received_s = time.monotonic()
        node.every(_POLL_S, self._match_publisher)
        node.while_active.callback(self._unsubscribe)

    def complain_if_silent(self) -> None:
        if time.monotonic() - self._received_s < _SILENCE_S:
            return
        node = self._node
        if self._offer:
            node.health.complain(
                f"No images arrive on {self._offer[0]}, although it has a publisher. If that is "
                "sending, large frames are being lost: give it config/fastdds_shm.xml."
            )
            return
        topics = [
            name
            for name, types in node.get_topic_names_and_types()
            if _TYPES.keys() & types and node.count_publishers(name) and "gmae/overlay" not in name
        ]
        node.health.complain(
            f"No images on {self._topic}. Image topics that exist: {', '.join(topics) or 'none'}. "
            "Set image_topic:=, or source:=0 for a webcam."
        )

    def _match_publisher(self) -> None:
        offer = self._find_offer() if self._wanted() else None
        if offer == self._offer:
            return
        self._unsubscribe()
        self._offer = offer
        if offer:
            topic, kind, reliable = offer
            policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
            qos = QoSProfile(depth=self._depth, reliability=policy)
            callback = self._node.guarded(self._receive)
            self._subscription = self._node.create_subscription(_TYPES[kind], topic, callback, qos)

    def _find_offer(self) -> tuple[str, str, bool] | None:
        for topic in (self._topic, f"{self._topic}/compressed"):
            found = self._node.get_publishers_info_by_topic(topic)
            if publishers := [info for info in found if info.topic_type in _TYPES]:
                policies = {info.qos_profile.reliability for info in publishers}
                return topic, publishers[0].topic_type, policies == {ReliabilityPolicy.RELIABLE}
        return None

    def _receive(self, message: Any) -> None:
        self._received_s = time.monotonic()
        self._callback(message)

    def _unsubscribe(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None


class ImagesWithHands:
    """Joins each image with its hands by exact stamp, whichever comes first."""

    def __init__(
        self,
        node: BaseNode[Any],
        callback: Callable[[Any, HandArray], None],
        wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        self._callback = callback
        self._images: dict[int, Any] = {}
        self._hands: dict[int, Any] = {}
        ImageInput(node, lambda image: self._add(self._images, image), _JOIN_DEPTH, wanted)
        node.subscribe(HandArray, HANDS, lambda hands: self._add(self._hands, hands), _JOIN_DEPTH)

    def _add(self, waiting: dict[int, Any], message: Any) -> None:
        stamp = stamp_ns(message.header)
        waiting[stamp] = message
        if len(waiting) > _JOIN_DEPTH:
            del waiting[next(iter(waiting))]
        if stamp in self._images and stamp in self._hands:
            self._callback(self._images.pop(stamp), self._hands.pop(stamp))
