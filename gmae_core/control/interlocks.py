"""What other nodes can do to keep the robot from being armed."""

from __future__ import annotations

import math

from gmae_core.errors import InputError

DISABLED = "Disabled. Call gmae/enable to go on."
STOPPED = "Stopped by gmae/stop. Release it, then call gmae/enable."
INHIBIT_S = 2.0


class Interlocks:
    def __init__(self, latch: str = "") -> None:
        self.latch = latch  # DISABLED, STOPPED or empty
        self._stop_is_pressed = False
        self._inhibited = "", -math.inf

    def set_stop(self, pressed: bool) -> None:
        self._stop_is_pressed = pressed
        self.latch = STOPPED if pressed else self.latch

    def enable(self, enabled: bool) -> None:
        if enabled and self._stop_is_pressed:
            raise InputError("gmae/stop is still true. Publish false there first.")
        self.latch = "" if enabled else self.latch or DISABLED

    def inhibit(self, reason: str, now_s: float) -> None:
        self._inhibited = reason or "Held off through gmae/inhibit.", now_s

    def block(self, now_s: float) -> str:
        reason, since_s = self._inhibited
        return self.latch or (reason if now_s - since_s < INHIBIT_S else "")
