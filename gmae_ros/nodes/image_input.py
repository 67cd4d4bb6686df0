"""Subscribes to a camera with the type and reliability that its publisher has."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from gmae_core.frames.ros_image import decode
from gmae_ros.convert import stamp_ns
from gmae_ros.msg import HandArray
from gmae_ros.nodes.base import BaseNode
from gmae_ros.topics import HANDS, OVERLAY

_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
_POLL_S, _SILENCE_S = 0.25, 3.0
_QUEUE_DEPTH, _JOIN_DEPTH, _JOIN_BYTES = 6, 30, 40_000_000


def rgb_of(message: Any, mirror: bool) -> np.ndarray:
    rgb = decode(message)
    return cv2.flip(rgb, 1) if mirror else rgb


class Offer(NamedTuple):
    """How a camera publishes."""

    topic: str
    kind: str
    reliable: bool
    replayed: bool  # by `ros2 bag play`, whose stamps look fresh under its own /clock

    def subscribe(self, node: Node, callback: Callable[[Any], None], depth: int) -> Any:
        policy = ReliabilityPolicy.RELIABLE if self.reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=depth, reliability=policy)
        return node.create_subscription(_TYPES[self.kind], self.topic, callback, qos)


def find_offer(node: Node, topic: str) -> Offer | None:
    """On the topic itself, or else on its compressed twin."""
    for name in (topic, f"{topic}/compressed"):
        found = node.get_publishers_info_by_topic(name)
        if publishers := [info for info in found if info.topic_type in _TYPES]:
            policies = {info.qos_profile.reliability for info in publishers}
            replayed = any(info.node_name.startswith("rosbag2_player") for info in publishers)
            reliable = policies == {ReliabilityPolicy.RELIABLE}
            return Offer(name, publishers[0].topic_type, reliable, replayed)
    return None


def info_topic(image_topic: str) -> str:
    """`CameraInfo` lies beside the images."""
    return f"{image_topic.removesuffix('/compressed').rpartition('/')[0]}/camera_info"


def image_topics(node: Node) -> list[str]:
    return [
        name
        for name, types in node.get_topic_names_and_types()
        if _TYPES.keys() & types and node.count_publishers(name) and not name.endswith(OVERLAY)
    ]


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
        self.topic = node.resolve_topic_name(node.settings.image_topic)
        self.offer: Offer | None = None
        self._subscription = None
        self._received_s = time.monotonic()
        node.every(_POLL_S, self._match_publisher)
        node.while_active.callback(self._unsubscribe)

    def complain_if_silent(self) -> None:
        if time.monotonic() - self._received_s < _SILENCE_S:
            return
        node = self._node
        if self.offer:
            node.health.complain(
                f"No images arrive on {self.offer.topic}, although it has a publisher. If that is "
                "sending, large frames are being lost: give it config/fastdds_shm.xml."
            )
            return
        topics = image_topics(node)
        node.health.complain(
            f"No images on {self.topic}. Image topics that exist: {', '.join(topics) or 'none'}. "
            "Set image_topic:=, or source:=0 for a webcam."
        )

    def _match_publisher(self) -> None:
        offer = find_offer(self._node, self.topic) if self._wanted() else None
        if offer == self.offer:
            return
        self._unsubscribe()
        self.offer = offer
        if offer:
            self._subscription = offer.subscribe(
                self._node, self._node.guarded(self._receive), self._depth
            )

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
        ImageInput(node, self._on_image, _QUEUE_DEPTH, wanted)
        node.subscribe(HandArray, HANDS, lambda h: self._add(self._hands, h), _QUEUE_DEPTH)

    def _on_image(self, image: Any) -> None:
        """Images wait out a slow frame in the tracker, as far as their size allows."""
        fitting = _JOIN_BYTES // max(len(image.data), 1)
        self._add(self._images, image, min(max(fitting, _QUEUE_DEPTH), _JOIN_DEPTH))

    def _add(self, waiting: dict[int, Any], message: Any, depth: int = _JOIN_DEPTH) -> None:
        stamp = stamp_ns(message.header)
        waiting[stamp] = message
        while len(waiting) > depth:
            del waiting[next(iter(waiting))]
        if stamp in self._images and stamp in self._hands:
            # Hands come in order, so earlier images will get none.
            self._images = {later: i for later, i in self._images.items() if later >= stamp}
            self._callback(self._images.pop(stamp), self._hands.pop(stamp))
