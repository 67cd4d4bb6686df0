"""How long a hand has held a handshape."""

from __future__ import annotations

from dataclasses import dataclass

from gmae_core.control.view import SeenHand

_CLEAN_SHARE = 0.8  # of the frames must read as the gesture


@dataclass
class Hold:
    label: str
    first_stamp_s: float
    first_s: float
    last_s: float = 0.0
    held_s: float = 0.0
    frames: int = 0
    clean_frames: int = 0
    acted: bool = False
    centre: SeenHand | None = None  # where a joystick was taken hold of

    def add(self, stamp_s: float, now_s: float, clean: bool) -> None:
        self.last_s, self.frames = now_s, self.frames + 1
        self.clean_frames += clean
        # Both clocks must agree, so that neither a burst of frames nor a stalled one counts.
        self.held_s = max(min(stamp_s - self.first_stamp_s, now_s - self.first_s), 0.0)

    @property
    def is_clean(self) -> bool:
        return self.clean_frames >= _CLEAN_SHARE * self.frames
