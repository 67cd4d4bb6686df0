"""`gmae/gestures` and `gmae/hands` → `cmd_vel` and `gmae/state`."""

from __future__ import annotations

import time
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile

from gmae_core.control.commander import Commander, Origin, Status
from gmae_core.control.drive import TICK_S
from gmae_ros import convert
from gmae_ros.msg import CommandState, Gesture, HandArray
from gmae_ros.nodes.base import BaseNode
from gmae_ros.nodes.velocity_output import VelocityOutput
from gmae_ros.settings import CommandNodeSettings


class CommandNode(BaseNode[CommandNodeSettings]):
    def __init__(self) -> None:
        super().__init__("command_node")

    def activate(self) -> None:
        self._commander = Commander(self.settings)
        self._status: Status | None = None
        self._velocity = VelocityOutput(self)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._state = self.advertise(CommandState, convert.STATE, latched)
        self.while_active.callback(self._halt)  # runs before the publishers above are destroyed
        self.subscribe(HandArray, convert.HANDS, self._on_hands, 5)
        self.subscribe(Gesture, convert.GESTURES, self._on_gesture, 50)
        self.every(TICK_S, self._tick)
        self.every(0.5, self._publish_state)

    def _on_hands(self, message: HandArray) -> None:
        hand_ids = [hand.id for hand in message.hands]
        self._commander.on_hands(hand_ids, self._origin(message), time.monotonic())
        if self._commander.stop_is_due:
            self._tick()

    def _on_gesture(self, message: Gesture) -> None:
        event = convert.event_of(message)
        self._commander.on_gesture(event, self._origin(message), time.monotonic())
        if self._commander.stop_is_due:
            self._tick()

    def _origin(self, message: Any) -> Origin:
        stamp_s, now_s = convert.stamp_s(message.header), self.get_clock().now().nanoseconds / 1e9
        playback = message.header.frame_id == convert.PLAYBACK_FRAME
        return Origin(message.source, stamp_s, now_s - stamp_s, playback)

    def _tick(self) -> None:
        velocity = self._commander.tick(time.monotonic())
        if velocity is not None:
            self._velocity.publish(velocity)
        previous, self._status = self._status, self._commander.status()
        if self._status != previous:
            self._publish_state()
        if previous and self._status.armed != previous.armed:
            self.get_logger().info(
                "Armed." if self._status.armed else f"Disarmed. {self._status.reason}"
            )

    def _publish_state(self) -> None:
        state = CommandState(**vars(self._commander.status()))
        state.header.stamp = self.get_clock().now().to_msg()
        self._state.publish(state)

    def _halt(self) -> None:
        self._commander.disarm("command_node was deactivated.", time.monotonic())
        self._tick()
