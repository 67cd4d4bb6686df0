"""Turns a missing ROS 2 into advice."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from gmae_core.errors import GmaeError


@contextmanager
def needs_ros() -> Iterator[None]:
    try:
        import gmae_ros.msg  # noqa: F401

        yield
    except ImportError as error:
        raise GmaeError(
            f"This command needs ROS 2 and the built gmae_ros package ({error}). "
            "Start it with ./run, or source your workspace."
        ) from error
