"""Sends zeros, and cancels goals, when `command_node` dies or freezes while it is in command."""

from __future__ import annotations

import math
import time
from typing import Any

from action_msgs.srv import CancelGoal
from std_msgs.msg import String

from gmae_core.control.drive import STILL, TICK_S, ZERO_TAIL_S
from gmae_core.control.inputs import WATCHDOG
from gmae_ros import topics
from gmae_ros.msg import Heartbeat, InCommand
from gmae_ros.nodes.base import BaseNode
from gmae_ros.nodes.velocity_output import VelocityOutput
from gmae_ros.settings import VelocitySettings

_CANCEL_TRIES, _CANCEL_EVERY_S = 20, 0.5  # A goal may still be accepted after the first try.
_SILENCE = "command_node fell silent while in command."


class WatchdogNode(BaseNode[VelocitySettings]):
    def __init__(self) -> None:
        super().__init__(WATCHDOG)

    def activate(self) -> None:
        self._velocity = VelocityOutput(self)
        self._heartbeat = self.advertise(Heartbeat, topics.HEARTBEAT, 1)
        self._inhibit = self.advertise(String, topics.INHIBIT, 1)
        self._last, self._zeros_until_s = InCommand(), -math.inf
        self._cancellers: dict[str, Any] = {}
        self._orphans: dict[tuple[str, str], int] = {}  # action and goal id → tries left
        self._deadline = self.every(self.settings.input_timeout_s, self._on_silence)
        self.subscribe(InCommand, topics.IN_COMMAND, self._on_command, 1)
        self.every(TICK_S, self._tick)
        self.every(_CANCEL_EVERY_S, self._cancel_orphans)

    def _on_command(self, message: InCommand) -> None:
        self._last = message
        self._deadline.reset()
        self._beat()
        for action in set(message.actions) - self._cancellers.keys():
            self._cancellers[action] = self.create_client(
                CancelGoal, f"{action}/_action/cancel_goal"
            )
            self.while_active.callback(self.destroy_client, self._cancellers[action])

    def _on_silence(self) -> None:
        last, self._last = self._last, InCommand()
        if last.driving:
            self._zeros_until_s = time.monotonic() + ZERO_TAIL_S
            self._tick()
            self._inhibit.publish(String(data=_SILENCE))  # It must not drive on if it wakes up.
            self.health.complain(f"{_SILENCE} Sending zeros.")
        if last.actions:
            goals = zip(last.actions, last.goal_ids, strict=False)
            self._orphans |= dict.fromkeys(goals, _CANCEL_TRIES)
            self._cancel_orphans()

    def _tick(self) -> None:
        if time.monotonic() < self._zeros_until_s:
            self._velocity.publish(STILL)
        # While the robot drives, beats only answer command_node. Writing to the shared memory of
        # a killed process can block for a second, which must not come before the zero.
        if not self._last.driving:
            self._beat()

    def _beat(self) -> None:
        self._heartbeat.publish(Heartbeat(node=WATCHDOG, source=self.instance))

    def _cancel_orphans(self) -> None:
        for action, goal_id in self._orphans:
            request, client = CancelGoal.Request(), self._cancellers[action]
            request.goal_info.goal_id.uuid = list(bytes.fromhex(goal_id))
            client.remove_pending_request(client.call_async(request))
        self._orphans = {goal: tries - 1 for goal, tries in self._orphans.items() if tries > 1}
