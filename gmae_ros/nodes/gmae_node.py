"""Camera images and `gmae/hands` → motions on `gmae/gestures`."""

from __future__ import annotations

import threading
from typing import Any

from gmae_core.control.drive import TICK_S
from gmae_core.motion.model import MotionModel
from gmae_core.motion.stage import MotionStage
from gmae_ros import convert
from gmae_ros.msg import HandArray
from gmae_ros.nodes.classifier import ClassifierNode
from gmae_ros.nodes.image_input import ImagesWithHands, rgb_of
from gmae_ros.settings import GmaeNodeSettings


class GmaeNode(ClassifierNode[GmaeNodeSettings]):
    def __init__(self) -> None:
        super().__init__("gmae_node", "motion", MotionModel)

    def use(self, model: MotionModel) -> None:
        self._stage = MotionStage(model)

    def activate(self) -> None:
        super().activate()
        ImagesWithHands(self, self._on_frame)
        self.in_background(self._keep_beating)

    def _keep_beating(self, stopping: threading.Event) -> None:
        """On a thread of its own, because a slow inference is no reason to stop the robot."""
        while not stopping.wait(TICK_S):
            self.beat()

    def _on_frame(self, image: Any, message: HandArray) -> None:
        if self.starts_stream(message):
            self._stage.reset()
        stamp_s = convert.stamp_s(image.header)
        if self._stage.wants(stamp_s):
            rgb, hands = rgb_of(image, self.settings.mirror), convert.hands_of(message.hands)
            self.send(self._stage.process(rgb, stamp_s, hands), image.header)
        self.health.count_frame(image.header)
