"""Camera images and `gmae/hands` → motions on `gmae/gestures`."""

from __future__ import annotations

from typing import Any

from gmae_core.motion.model import MotionModel
from gmae_core.motion.stage import MotionStage
from gmae_ros import convert
from gmae_ros.msg import HandArray
from gmae_ros.nodes.classifier import ClassifierNode
from gmae_ros.nodes.image_input import ImagesWithHands, rgb_of
from gmae_ros.settings import GmaeNodeSettings


class GmaeNode(ClassifierNode[GmaeNodeSettings]):
    def __init__(self) -> None:
        super().__init__("gmae_node")

    def configure(self, settings: GmaeNodeSettings) -> None:
        self._stage = MotionStage(MotionModel(settings.model, settings.device))
        self.announce(self._stage.model)

    def activate(self) -> None:
        super().activate()
        ImagesWithHands(self, self._on_frame)

    def _on_frame(self, image: Any, hands: HandArray) -> None:
        if self.starts_stream(hands):
            self._stage.reset()
        stamp_s = convert.stamp_s(image.header)
        if self._stage.wants(stamp_s):
            rgb = rgb_of(image, self.settings.mirror)
            self.send(self._stage.process(rgb, stamp_s, convert.hands_of(hands)), image.header)
