"""What the two nodes that publish gestures share."""

from __future__ import annotations

import uuid
from typing import TYPE_CHECKING

from std_msgs.msg import Header

from gmae_core.control.events import GestureEvent
from gmae_ros import convert
from gmae_ros.msg import Gesture, HandArray
from gmae_ros.nodes.base import BaseNode, S

if TYPE_CHECKING:
    from gmae_core.handshape.model import HandshapeModel
    from gmae_core.motion.model import MotionModel


class ClassifierNode(BaseNode[S]):
    """Setting `model` while it runs swaps the model in; one that cannot be loaded is refused."""

    live_parameters = frozenset({"model"})

    def announce(self, model: HandshapeModel | MotionModel) -> None:
        self._model_tag = uuid.uuid4().hex[:8]
        self.health.facts |= {
            "device": lambda: model.network.device,
            "model": lambda: model.folder.path,
        }
        self.get_logger().info(f"Running on {model.network.device}: {', '.join(model.labels)}")

    def activate(self) -> None:
        self._stream: str | None = None
        self._gestures = self.advertise(Gesture, convert.GESTURES, 20)

    def starts_stream(self, hands: HandArray) -> bool:
        previous, self._stream = self._stream, hands.source
        return bool(previous != hands.source)

    def send(self, events: list[GestureEvent], header: Header) -> None:
        source = f"{self.instance}/{self._model_tag}"
        for event in events:
            self._gestures.publish(convert.gesture_message(event, header, source))
