"""ROS messages to and from `gmae_core`'s types."""

from __future__ import annotations

import array

import numpy as np
from geometry_msgs.msg import Point32
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from gmae_core.control.events import GestureEvent
from gmae_core.errors import InputError
from gmae_core.hands.hand import Hand
from gmae_ros import msg

HANDS, GESTURES, STATE = "gmae/hands", "gmae/gestures", "gmae/state"
OVERLAY, MARKERS = "gmae/overlay", "gmae/markers"
# camera_node's frame_id for anything but a webcam. It travels with the header to command_node.
PLAYBACK_FRAME = "gmae_playback"


def stamp_ns(header: Header) -> int:
    return int(header.stamp.sec * 10**9 + header.stamp.nanosec)


def stamp_s(header: Header) -> float:
    return stamp_ns(header) / 1e9


def image_message(rgb: np.ndarray, header: Header) -> Image:
    height, width = rgb.shape[:2]
    message = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    data = array.array("B")  # With any other type, Humble checks each byte in Python.
    data.frombytes(np.ascontiguousarray(rgb).data.cast("B"))
    message.data = data
    return message


def hand_message(hand: Hand) -> msg.Hand:
    image, world = (
        [Point32(x=x, y=y, z=z) for x, y, z in points.tolist()]
        for points in (hand.landmarks, hand.world_landmarks)
    )
    return msg.Hand(
        id=hand.id,
        handedness=hand.handedness,
        landmarks=image,
        world_landmarks=world,
        confidence=hand.confidence,
    )


def hands_of(message: msg.HandArray) -> list[Hand]:
    hands = []
    for hand in message.hands:
        both = [
            [(p.x, p.y, p.z) for p in points] for points in (hand.landmarks, hand.world_landmarks)
        ]
        image, world = pose = np.array(both, np.float32)
        if not (np.abs(pose).max() < 1e6 and image.std(axis=0).any()):
            raise InputError(f"Hand {hand.id} on {HANDS} has landmarks that are not a hand's.")
        hands.append(Hand(hand.id, hand.handedness, image, world, hand.confidence))
    return hands


def gesture_message(event: GestureEvent, header: Header, source: str) -> msg.Gesture:
    return msg.Gesture(header=header, source=source, **vars(event))


def event_of(message: msg.Gesture) -> GestureEvent:
    return GestureEvent(
        message.label, message.kind, message.phase, message.hand_id, message.confidence
    )
