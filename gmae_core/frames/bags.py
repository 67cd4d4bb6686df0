"""Reads the images in ROS 1 and ROS 2 bags, with no ROS installed."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gmae_core.errors import InputError
from gmae_core.frames.frame import Frame
from gmae_core.frames.ros_image import decode
from gmae_core.frames.stamps import StampGuard

if TYPE_CHECKING:
    from rosbags.highlevel import AnyReader

log = logging.getLogger(__name__)

BAG_SUFFIXES = {".bag", ".mcap", ".db3"}
METADATA = "metadata.yaml"
IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")


def is_bag(path: Path) -> bool:
    return (path / METADATA).exists() if path.is_dir() else path.suffix.lower() in BAG_SUFFIXES


def read_bag(path: Path, topic: str = "") -> Iterator[Frame]:
    """Frames by header stamp, or by the bag's time where that is zero. Bad frames are skipped."""
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    guard, refusals, count = StampGuard(), list[InputError](), 0
    try:
        # Humble's bags carry no message definitions, hence the default.
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as reader:
            topic = _choose_topic(path, reader, topic)
            for connection, received_ns, raw in reader.messages(reader.topics[topic].connections):
                message = reader.deserialize(raw, connection.msgtype)
                stamp = message.header.stamp  # type: ignore[attr-defined]
                stamp_ns = stamp.sec * 10**9 + stamp.nanosec or received_ns
                try:
                    guard.check(stamp_ns)
                    rgb = decode(message)
                except InputError as error:
                    refusals = refusals or [error]
                    continue
                count += 1
                yield Frame(rgb, stamp_ns / 1e9, str(path))
            skipped = reader.topics[topic].msgcount - count
    except InputError:
        raise
    except Exception as error:  # Each storage and compression library has its own.
        raise InputError(f"{path} cannot be read as a bag: {error}") from error
    if not count:
        raise InputError(f"{path}, {topic}: {refusals[0] if refusals else 'no messages.'}")
    if refusals:
        log.warning("%s: skipped %d frames, the first because: %s", path, skipped, refusals[0])


def _choose_topic(path: Path, reader: AnyReader, topic: str) -> str:
    topics = sorted(name for name, info in reader.topics.items() if info.msgtype in IMAGE_TYPES)
    chosen = [name for name in topics if not topic or name.lstrip("/") == topic.lstrip("/")]
    if len(chosen) == 1:
        return chosen[0]
    if not topics:
        raise InputError(f"{path} has no image topic.")
    raise InputError(f"{path}: choose one of its image topics with --topic: {', '.join(topics)}")
