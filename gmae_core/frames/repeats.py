"""Notices a camera that has frozen, but whose driver goes on stamping its last pictures."""

from __future__ import annotations

import zlib
from collections import deque

import numpy as np

_REMEMBERED = 32  # A driver may go round all its buffers.
_ROWS = 48


class Repeats:
    def __init__(self) -> None:
        self._recent: deque[int] = deque(maxlen=_REMEMBERED)

    def is_repeat(self, rgb: np.ndarray) -> bool:
        """Sensor noise changes some pixel in a few dozen rows of any live frame."""
        digest = zlib.crc32(rgb[:: max(len(rgb) // _ROWS, 1)].tobytes())
        if digest in self._recent:
            return True
        self._recent.append(digest)
        return False
