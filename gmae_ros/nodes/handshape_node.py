"""`gmae/hands` → handshapes on `gmae/gestures`."""

from __future__ import annotations

from gmae_core.control.commander import ARM, STOP
from gmae_core.errors import ModelError
from gmae_core.handshape.model import HandshapeModel
from gmae_core.handshape.stage import HandshapeStage
from gmae_ros import convert
from gmae_ros.msg import HandArray
from gmae_ros.nodes.classifier import ClassifierNode
from gmae_ros.settings import HandshapeNodeSettings


class HandshapeNode(ClassifierNode[HandshapeNodeSettings]):
    def __init__(self) -> None:
        super().__init__("handshape_node")

    def configure(self, settings: HandshapeNodeSettings) -> None:
        model = HandshapeModel(settings.model, settings.device)
        if ARM in model.labels and STOP not in model.labels:
            raise ModelError(
                f"{model.folder.path} knows {ARM}, which arms the robot, but not {STOP}, which "
                "stops it. Teach it with --extend handshape."
            )
        self._stage = HandshapeStage(model)
        self.announce(model)

    def activate(self) -> None:
        super().activate()
        self.subscribe(HandArray, convert.HANDS, self._on_hands, 5)

    def _on_hands(self, message: HandArray) -> None:
        hands = convert.hands_of(message)
        events = self._stage.reset() if self.starts_stream(message) else []
        events += self._stage.process(hands, convert.stamp_s(message.header))
        self.send(events, message.header)
