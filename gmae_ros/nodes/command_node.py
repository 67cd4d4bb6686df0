"""`gmae/gestures` and `gmae/hands` → `cmd_vel`, the bindings' effects, and `gmae/state`."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool, String
from std_srvs.srv import SetBool, Trigger

from gmae_core.control.bindings import load_bindings
from gmae_core.control.commander import Commander, Status
from gmae_core.control.drive import TICK_S
from gmae_core.control.inputs import Origin
from gmae_core.control.view import SeenHand
from gmae_ros import convert, topics
from gmae_ros.msg import CommandState, Gesture, HandArray, Heartbeat, InCommand
from gmae_ros.nodes.base import BaseNode
from gmae_ros.nodes.effects import Effects
from gmae_ros.nodes.stop_input import SavedLatch, subscribe_to_stop
from gmae_ros.nodes.velocity_output import VelocityOutput
from gmae_ros.settings import CommandNodeSettings

_PATIENCE_S = 3.0  # before the log says why the robot cannot be armed


class CommandNode(BaseNode[CommandNodeSettings]):
    def __init__(self) -> None:
        super().__init__("command_node")

    def configure(self, settings: CommandNodeSettings) -> None:
        self._bindings = load_bindings(settings.bindings)

    def activate(self) -> None:
        settings, self._latch = self.settings, SavedLatch(self)
        self._commander = commander = Commander(settings, self._bindings, self._latch.value)
        self._status = commander.status(time.monotonic())
        self.health.facts["hears"] = lambda: " ".join(commander.inputs.heard(time.monotonic()))
        self._unblocked_s, self._in_command = time.monotonic(), False
        self._velocity, self._effects = VelocityOutput(self), Effects(self, self._bindings)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._state = self.advertise(CommandState, topics.STATE, latched)
        self._pulse = self.advertise(InCommand, topics.IN_COMMAND, 1)
        self._lock = settings.lock_topic and self.advertise(Bool, settings.lock_topic, latched)
        self.while_active.callback(self._halt)  # runs before the publishers above are destroyed
        self.subscribe(HandArray, topics.HANDS, self._acting(self._on_hands), 5)
        self.subscribe(Gesture, topics.GESTURES, self._acting(self._on_gesture), 50)
        on_beat = self._acting(
            lambda beat, now: commander.on_heartbeat(beat.node, beat.source, now)
        )
        self.subscribe(Heartbeat, topics.HEARTBEAT, on_beat, 10)
        self.subscribe(
            String, topics.INHIBIT, self._acting(lambda m, now: commander.inhibit(m.data, now)), 5
        )
        subscribe_to_stop(self, self._acting(lambda m, now: commander.on_stop_input(m.data, now)))
        self.serve(
            SetBool, topics.ENABLE, self._acting(lambda r, now: commander.enable(r.data, now))
        )
        self.serve(Trigger, topics.RESUME, self._acting(lambda _, now: commander.resume(now)))
        self.every(TICK_S, self._tick)
        # Rings when frames have just gone stale, which saves waiting for the next tick.
        self._deadline = self.every(settings.input_timeout_s + 0.002, self._tick)
        self.every(0.5, self._report)

    def _acting(self, handle: Callable[[Any, float], None]) -> Callable[[Any], str]:
        """Whatever an input changes is acted on at once, and not at the next tick."""

        def callback(message: Any) -> str:
            handle(message, time.monotonic())
            if self._commander.has_news:
                self._tick()
            return ""

        return callback

    def _on_hands(self, message: HandArray, now_s: float) -> None:
        lens = convert.lens_of(message)
        hands = [SeenHand.of(hand, lens) for hand in convert.hands_of(message.hands)]
        origin = self._origin(message, playback=message.playback, repeated=message.repeated)
        self._commander.on_hands(hands, origin, now_s)
        if not message.repeated:
            self._deadline.reset()
        self.health.count_frame(message.header)

    def _on_gesture(self, message: Gesture, now_s: float) -> None:
        origin = self._origin(message, sequence=message.sequence)
        self._commander.on_gesture(convert.event_of(message), origin, now_s)

    def _origin(self, message: Any, **details: Any) -> Origin:
        header = message.header
        return Origin(message.source, convert.stamp_s(header), self.age_s(header), **details)

    def _tick(self) -> None:
        now_s = time.monotonic()
        velocity = self._commander.tick(now_s)
        previous, self._status = self._status, self._commander.status(now_s)
        if self._lock:
            self._lock.publish(Bool(data=self._status.autonomy_held))
        if velocity is not None:
            self._velocity.publish(velocity)
        for binding in self._commander.take_effects():
            self._effects.run(binding)
        self._tell_watchdog(self._status.armed or velocity is not None)
        if self._status != previous:
            self._announce(previous)
        self._latch.save(self._commander.interlocks.latch)

    def _tell_watchdog(self, driving: bool) -> None:
        goals = self._effects.goals
        was_in_command, self._in_command = self._in_command, driving or bool(goals)
        if was_in_command or self._in_command:
            self._pulse.publish(
                InCommand(driving=driving, actions=[*goals.values()], goal_ids=[*goals])
            )

    def _announce(self, previous: Status) -> None:
        self._publish_state()
        if self._status.armed != previous.armed:
            armed = self._status.armed
            self.get_logger().info("Armed." if armed else f"Disarmed. {self._status.stop_reason}")

    def _report(self) -> None:
        self._publish_state()
        if self._status.mode != CommandState.BLOCKED:
            self._unblocked_s = time.monotonic()
        elif time.monotonic() - self._unblocked_s > _PATIENCE_S:
            self.health.complain(f"Cannot arm. {self._status.reason}")

    def _publish_state(self) -> None:
        state = CommandState(**vars(self._status))
        state.header.stamp = self.get_clock().now().to_msg()
        self._state.publish(state)

    def _halt(self) -> None:
        self._commander.stop("command_node was deactivated.", time.monotonic())
        self._tick()
