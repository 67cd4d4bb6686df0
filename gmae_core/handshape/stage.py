"""Turns the hands of a stream into handshape events."""

from __future__ import annotations

from collections.abc import Sequence

from gmae_core.control.bindings import STOP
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

    def process(
        self, hands: list[Hand], stamp_s: float, bystanders: Sequence[Hand] = ()
    ) -> list[GestureEvent]:
        """A bystander's hand can only stop."""
        self.readings = {hand.id: self.model.classify(pose_of(hand)) for hand in hands}
        others = {hand.id: self.model.classify(pose_of(hand)) for hand in bystanders}
        stops = {hand: reading for hand, reading in others.items() if reading.label == STOP}
        return self._debouncer.update(self.readings | stops, stamp_s)

    def reset(self) -> list[GestureEvent]:
        """Start a new stream. Returns the ends of the gestures that were being held."""
        return self._debouncer.finish()
