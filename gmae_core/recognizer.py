"""`Recognizer`: the stages that the nodes run, in one object and without ROS."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gmae_core.control.debounce import static_event
from gmae_core.control.events import GestureEvent, Reading
from gmae_core.hands.hand import Hand
from gmae_core.hands.tracker import HandTracker
from gmae_core.handshape.model import HandshapeModel
from gmae_core.handshape.stage import HandshapeStage
from gmae_core.labels import NONE
from gmae_core.motion.model import MotionModel
from gmae_core.motion.stage import MotionStage
from gmae_core.runtime.model_folder import ModelFolder
from gmae_core.settings import Backend, Device


@dataclass(frozen=True)
class Recognition:
    hands: list[Hand]
    shapes: dict[int, Reading]  # each hand's shape in this frame alone, by hand id
    gestures: list[GestureEvent]

    def as_json(self) -> dict[str, Any]:
        hands = [
            {
                "id": hand.id,
                "handedness": hand.handedness,
                "landmarks": hand.landmarks.astype(float).round(2).tolist(),
                "gesture": self.shapes[hand.id].label,
                "confidence": round(self.shapes[hand.id].confidence, 4),
            }
            for hand in self.hands
        ]
        gestures = [asdict(g) | {"confidence": round(g.confidence, 4)} for g in self.gestures]
        return {"hands": hands, "gestures": gestures}


class Recognizer:
    """Finds hands, handshapes and motions. An empty model path selects the shipped model."""

    def __init__(
        self,
        handshape_model: str | Path = "",
        motion_model: str | Path = "",
        *,
        max_hands: int = 2,
        device: Device = "auto",
        backend: Backend = "onnx",
    ) -> None:
        self.tracker = HandTracker(max_hands, device=device, backend=backend, lookout=True)
        self.handshapes = HandshapeStage(HandshapeModel(handshape_model, device))
        self.motions = MotionStage(MotionModel(motion_model, device))

    def process(self, rgb: np.ndarray, stamp_seconds: float) -> Recognition:
        """The next frame of a stream."""
        stream = self.tracker.stream
        hands = self.tracker.process(rgb, stamp_seconds)
        events = []
        if self.tracker.stream != stream:
            events += self.handshapes.reset()
            self.motions.reset()
        events += self.handshapes.process(hands, stamp_seconds, self.tracker.bystanders)
        events += self.motions.process(rgb, stamp_seconds, hands)
        return Recognition(hands, self.handshapes.readings, events)

    def process_still(self, rgb: np.ndarray) -> Recognition:
        """A photo. With nothing to debounce, each recognised shape starts at once."""
        hands = self.tracker.process_still(rgb)
        self.handshapes.reset()
        self.handshapes.process(hands, 0.0)
        shapes = self.handshapes.readings
        events = [
            static_event(i, shape, "start") for i, shape in shapes.items() if shape.label != NONE
        ]
        return Recognition(hands, shapes, events)


def open_classifier(path: str | Path, device: Device = "auto") -> HandshapeModel | MotionModel:
    """A model folder of either kind, or a shipped model by the name `handshape` or `motion`."""
    folder = ModelFolder.open(path, "handshape", "motion")
    return (HandshapeModel if folder.card.kind == "handshape" else MotionModel)(folder.path, device)
