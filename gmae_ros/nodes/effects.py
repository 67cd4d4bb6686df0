"""Carries out bindings: service calls, messages and action goals. Nothing here waits."""

from __future__ import annotations

import time
import uuid
from typing import Any

from rclpy.action import ActionClient
from unique_identifier_msgs.msg import UUID

from gmae_core.control.bindings import Binding, Bindings
from gmae_ros.interfaces import type_and_message
from gmae_ros.nodes.base import BaseNode

_ANSWER_WAIT_S = 30.0


class Effects:
    """Types and values are checked, and clients made, before any gesture is seen."""

    def __init__(self, node: BaseNode[Any], bindings: Bindings) -> None:
        self._node = node
        self._ready: dict[str, tuple[Any, Any]] = {}  # a client or publisher, and its message
        self.goals: dict[str, str] = {}  # id → action, of those sent and not yet finished
        self._accepted: dict[str, Any] = {}  # id → handle, of those not cancelled
        self._epoch = 0  # A goal from an earlier one is cancelled as soon as it is accepted.
        self._calls: dict[Any, tuple[Any, float]] = {}
        clients: dict[tuple[str, str, str], Any] = {}
        for binding in (*bindings.handshapes.values(), *bindings.motions.values()):
            if call := binding.call:
                kind, message = type_and_message(binding.action, call)
                key = binding.action, call.name, call.type
                clients[key] = clients.get(key) or self._connect(binding.action, kind, call.name)
                self._ready[repr(binding)] = clients[key], message
        node.every(1.0, self._forget_unanswered)

    def run(self, binding: Binding) -> None:
        if not (call := binding.call):
            self._cancel_goals()
            return
        client, message = self._ready[repr(binding)]
        if binding.publish:
            client.publish(message)
        elif not (client.service_is_ready() if binding.service else client.server_is_ready()):
            # Sent now, it could arrive long after the gesture.
            self._node.health.complain(f"Nothing serves {call.name}, so the gesture was dropped.")
        elif binding.service:
            self._calls[client.call_async(message)] = client, time.monotonic()
        else:
            goal_id, epoch = uuid.uuid4(), self._epoch
            self.goals[goal_id.hex] = self._node.resolve_topic_name(call.name)
            answer = client.send_goal_async(message, goal_uuid=UUID(uuid=list(goal_id.bytes)))
            answer.add_done_callback(
                lambda done: self._on_answer(goal_id.hex, done.result(), epoch)
            )

    def _on_answer(self, goal_id: str, goal: Any, epoch: int) -> None:
        if not goal.accepted:
            self._node.health.complain(f"{self.goals.pop(goal_id)} rejected the goal.")
            return
        self._accepted[goal_id] = goal
        goal.get_result_async().add_done_callback(lambda _: self._forget(goal_id))
        if epoch != self._epoch:
            self._cancel(goal_id)

    def _cancel_goals(self) -> None:
        self._epoch += 1
        for goal_id in list(self._accepted):
            self._cancel(goal_id)

    def _cancel(self, goal_id: str) -> None:
        answer = self._accepted.pop(goal_id).cancel_goal_async()
        answer.add_done_callback(lambda _: self._forget(goal_id))

    def _forget(self, goal_id: str) -> None:
        self.goals.pop(goal_id, None)
        self._accepted.pop(goal_id, None)

    def _forget_unanswered(self) -> None:
        for answer, (client, asked_s) in list(self._calls.items()):
            if answer.done():
                del self._calls[answer]
            elif time.monotonic() - asked_s > _ANSWER_WAIT_S:
                del self._calls[answer]
                client.remove_pending_request(answer)
                self._node.health.complain(f"{client.srv_name} did not answer.")

    def _connect(self, action: str, kind: Any, name: str) -> Any:
        node = self._node
        if action == "publish":
            return node.advertise(kind, name, 10)
        if action == "service":
            client = node.create_client(kind, name)
            node.while_active.callback(node.destroy_client, client)
        else:
            client = ActionClient(node, kind, name)
            node.while_active.callback(client.destroy)
        return client
