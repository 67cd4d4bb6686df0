"""Progress bars, on stderr so that they never mix with a command's result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """Shown only for work that lasts, and seldom redrawn so that logs stay short."""
    yield from tqdm(items, desc=what, total=total, delay=2, mininterval=2, leave=False)
