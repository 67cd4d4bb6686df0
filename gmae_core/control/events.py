"""What the recognisers report."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

Phase = Literal["start", "hold", "end"]


class Reading(NamedTuple):
    """What one frame or window looks like, before any debouncing."""

    label: str
    confidence: float


@dataclass(frozen=True)
class GestureEvent:
    """A handshape starts, holds in each later frame, and ends. A motion only starts, once."""

    label: str
    kind: Literal["static", "dynamic"]
    phase: Phase
    hand_id: int  # 0 for a motion seen without a tracked hand
    confidence: float
