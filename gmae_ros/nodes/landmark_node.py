"""Camera images → `gmae/hands`."""

from __future__ import annotations

from typing import Any

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo

from gmae_core.frames.repeats import Repeats
from gmae_core.frames.stamps import StampGuard
from gmae_core.hands.geometry import Lens
from gmae_core.hands.tracker import HandTracker
from gmae_ros import convert, topics
from gmae_ros.msg import HandArray
from gmae_ros.nodes.base import BaseNode
from gmae_ros.nodes.image_input import ImageInput, info_topic, rgb_of
from gmae_ros.settings import LandmarkNodeSettings


class LandmarkNode(BaseNode[LandmarkNodeSettings]):
    def __init__(self) -> None:
        super().__init__("landmark_node")

    def configure(self, settings: LandmarkNodeSettings) -> None:
        self._tracker = HandTracker(
            settings.max_hands, device=settings.device, backend=settings.backend, lookout=True
        )
        self.health.facts["device"] = lambda: self._tracker.device
        self.get_logger().info(f"Tracking hands with {settings.backend} on {self._tracker.device}")

    def activate(self) -> None:
        self._tracker.reset()
        self._stamps, self._repeats = StampGuard(), Repeats()
        self._size: tuple[int, int] | None = None
        self._lens: Lens | None = None
        self._hands = self.advertise(HandArray, topics.HANDS, 10)
        self._camera = ImageInput(self, self._on_image)
        self.every(1.0, self._camera.complain_if_silent)
        self.subscribe(
            CameraInfo, info_topic(self._camera.topic), self._on_info, qos_profile_sensor_data
        )

    def _on_info(self, info: CameraInfo) -> None:
        focal_px, _, x, _, _, y = map(float, info.k[:6])
        # An uncalibrated driver sends zeros.
        if (
            info.width
            and info.height
            and 0 < focal_px < 1e6
            and 0 < x < info.width
            and 0 < y < info.height
        ):
            self._lens = Lens(info.width, info.height, focal_px, (x, y))

    def _on_image(self, image: Any) -> None:
        self._stamps.check(convert.stamp_ns(image.header))
        rgb = rgb_of(image, self.settings.mirror)
        height, width = rgb.shape[:2]
        if self._size not in (None, (width, height)):
            self.health.complain(f"The resolution changed to {width}×{height}: tracking restarts.")
        self._size = width, height
        hands = self._tracker.process(rgb, convert.stamp_s(image.header))
        lens = (self._lens or Lens.assumed(width, height)).resized(
            width, height, self.settings.mirror
        )
        replayed = bool(self._camera.offer and self._camera.offer.replayed)
        self._hands.publish(
            HandArray(
                header=image.header,
                source=f"{self.instance}/{self._tracker.stream}",
                image_width=width,
                image_height=height,
                focal_px=lens.focal_px,
                centre_x_px=lens.centre_px[0],
                centre_y_px=lens.centre_px[1],
                playback=replayed or image.header.frame_id == convert.PLAYBACK_FRAME,
                repeated=self._repeats.is_repeat(rgb),
                hands=[convert.hand_message(hand) for hand in hands],
                bystanders=[convert.hand_message(hand) for hand in self._tracker.bystanders],
            )
        )
        self.health.count_frame(image.header)
