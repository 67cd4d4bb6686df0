"""Turns the hands of a stream into handshape events."""

from __future__ import annotations

from gmae_core.control.debounce import Debouncer
from gmae_core.control.events import GestureEvent, Reading
from gmae_core.hands.hand import Hand
from gmae_core.handshape.features import pose_of
from gmae_core.handshape.model import HandshapeModel


class HandshapeStage:
    def __init__(self, model: HandshapeModel) -> None:
        self.model = model
        self.readings: dict[int, Reading] = {}  # of the last frame, by hand id
        self._debouncer = Debouncer()

    def process(self, hands: list[Hand], stamp_s: float) -> list[GestureEvent]:
        self.readings = {hand.id: self.model.classify(pose_of(hand)) for hand in hands}
        return self._debouncer.update(self.readings, stamp_s)

    def reset(self) -> list[GestureEvent]:
        """Start a new stream. Returns the ends of the gestures that were being held."""
        return self._debouncer.finish()
