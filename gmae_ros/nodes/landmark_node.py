"""Camera images → `gmae/hands`."""

from __future__ import annotations

from typing import Any

from gmae_core.frames.stamps import StampGuard
from gmae_core.hands.tracker import HandTracker
from gmae_ros import convert
from gmae_ros.msg import HandArray
from gmae_ros.nodes.base import BaseNode
from gmae_ros.nodes.image_input import ImageInput, rgb_of
from gmae_ros.settings import LandmarkNodeSettings


class LandmarkNode(BaseNode[LandmarkNodeSettings]):
    def __init__(self) -> None:
        super().__init__("landmark_node")

    def configure(self, settings: LandmarkNodeSettings) -> None:
        self._tracker = HandTracker(
            settings.max_hands, device=settings.device, backend=settings.backend
        )
        self.health.facts["device"] = lambda: self._tracker.device
        self.get_logger().info(f"Tracking hands with {settings.backend} on {self._tracker.device}")

    def activate(self) -> None:
        self._tracker.reset()
        self._stamps = StampGuard()
        self._size: tuple[int, int] | None = None
        self._hands = self.advertise(HandArray, convert.HANDS, 10)
        self.every(1.0, ImageInput(self, self._on_image).complain_if_silent)

    def _on_image(self, image: Any) -> None:
        self._stamps.check(convert.stamp_ns(image.header))
        rgb = rgb_of(image, self.settings.mirror)
        height, width = rgb.shape[:2]
        if self._size not in (None, (width, height)):
            self.health.complain(f"The resolution changed to {width}×{height}: tracking restarts.")
        self._size = width, height
        hands = self._tracker.process(rgb, convert.stamp_s(image.header))
        self._hands.publish(
            HandArray(
                header=image.header,
                source=f"{self.instance}/{self._tracker.stream}",
                image_width=width,
                image_height=height,
                hands=[convert.hand_message(hand) for hand in hands],
            )
        )
