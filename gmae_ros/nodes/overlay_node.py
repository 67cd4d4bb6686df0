"""Draws hands and gestures on `gmae/overlay`, and as RViz markers, while someone is watching."""

from __future__ import annotations

from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from rclpy.duration import Duration
from sensor_msgs.msg import Image
from visualization_msgs.msg import Marker, MarkerArray

from gmae_core.drawing import ACCENT, Annotator
from gmae_core.hands.hand import PARENTS, Hand, palm_centre, palm_length
from gmae_ros import convert
from gmae_ros.msg import Gesture, HandArray
from gmae_ros.nodes.base import BaseNode
from gmae_ros.nodes.image_input import ImagesWithHands, rgb_of
from gmae_ros.settings import ImageSettings

_FOCAL_PER_WIDTH = 0.72  # Markers assume a camera with a 70° view.


class OverlayNode(BaseNode[ImageSettings]):
    def __init__(self) -> None:
        super().__init__("overlay_node")

    def activate(self) -> None:
        self._annotator = Annotator()
        self._overlay = self.advertise(Image, convert.OVERLAY, 1)
        self._markers = self.advertise(MarkerArray, convert.MARKERS, 1)
        ImagesWithHands(self, self._on_frame, lambda: self._overlay.get_subscription_count() > 0)
        self.subscribe(Gesture, convert.GESTURES, self._on_gesture, 20)
        self.subscribe(HandArray, convert.HANDS, self._on_hands, 1)

    def _on_gesture(self, message: Gesture) -> None:
        self._annotator.note([convert.event_of(message)], convert.stamp_s(message.header))

    def _on_frame(self, image: Any, hands: HandArray) -> None:
        rgb, stamp_s = rgb_of(image, self.settings.mirror), convert.stamp_s(image.header)
        drawn = self._annotator.draw(rgb, convert.hands_of(hands), stamp_s)
        self._overlay.publish(convert.image_message(drawn, image.header))

    def _on_hands(self, message: HandArray) -> None:
        if self._markers.get_subscription_count() and message.image_width:
            markers = [_skeleton(hand, message) for hand in convert.hands_of(message)]
            self._markers.publish(MarkerArray(markers=markers))


def _skeleton(hand: Hand, frame: HandArray) -> Marker:
    """In the camera's optical frame, at the distance that the hand's apparent size suggests."""
    metres_per_px = palm_length(hand.world_landmarks) / palm_length(hand.landmarks)
    offset_px = palm_centre(hand.landmarks)[:2] - (frame.image_width / 2, frame.image_height / 2)
    centre = np.append(offset_px, _FOCAL_PER_WIDTH * frame.image_width) * metres_per_px
    points = hand.world_landmarks + centre
    marker = Marker(header=frame.header, ns="hands", id=hand.id % 2**31, type=Marker.LINE_LIST)
    ends = np.stack([points, points[PARENTS]], axis=1)[1:].reshape(-1, 3)
    marker.points = [Point(x=x, y=y, z=z) for x, y, z in ends.tolist()]
    marker.color.r, marker.color.g, marker.color.b = (level / 255 for level in ACCENT)
    marker.color.a, marker.scale.x = 1.0, 0.008
    marker.lifetime = Duration(seconds=0.3).to_msg()
    return marker
