"""What every node shares: parameters, the lifecycle, guarded callbacks and logging."""

from __future__ import annotations

import logging
import threading
import traceback
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Generic, TypeVar, cast

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import NameValidationException
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.parameter import Parameter

from gmae_core.errors import GmaeError, InputError
from gmae_ros.convert import stamp_ns
from gmae_ros.nodes.health import Health, RosLogHandler
from gmae_ros.settings import NODE_SETTINGS, NodeSettings, describe

S = TypeVar("S", bound=NodeSettings)


class BaseNode(LifecycleNode, Generic[S]):
    """Subclasses load in `configure`, and wire their topics in `activate`.

    What they make through the methods below is destroyed on deactivation.
    """

    settings: S
    live_parameters: frozenset[str] = frozenset()  # Setting one configures the node again.

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.health = Health(self)
        self.while_active = ExitStack()
        self._settings_class = NODE_SETTINGS[name]
        self.configured = False
        logging.getLogger("gmae_core").addHandler(RosLogHandler(self))
        logging.getLogger("gmae_core").setLevel(logging.INFO)
        for parameter, field in self._settings_class.model_fields.items():
            # Typed by the settings class instead, which also takes 1 for 1.0.
            text = describe(self._settings_class, parameter)
            descriptor = ParameterDescriptor(description=text, dynamic_typing=True)
            self.declare_parameter(parameter, field.default, descriptor)
        self.add_on_set_parameters_callback(self._check_change)

    def configure(self, settings: S) -> None:
        """Load what the settings ask for. If that fails, leave the node as it was."""

    def activate(self) -> None:
        raise NotImplementedError

    def bring_up(self) -> None:
        if self._read_settings().autostart:
            for transition in (self.trigger_configure, self.trigger_activate):
                if transition() != TransitionCallbackReturn.SUCCESS:
                    raise GmaeError("Could not start.")

    def take_down(self) -> None:
        self.while_active.close()

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        def load() -> None:
            self.settings = self._read_settings()
            self.configure(self.settings)
            self.configured = True

        return self._attempt(load)

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        self.instance = uuid.uuid4().hex[:8]  # tells this activation's messages from others'
        return self._attempt(self.activate)

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self.take_down)

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        self.configured = False
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self.take_down)

    def subscribe(
        self, kind: type, topic: str, callback: Callable[[Any], Any], qos: Any, raw: bool = False
    ) -> Any:
        subscription = self.create_subscription(kind, topic, self.guarded(callback), qos, raw=raw)
        self.while_active.callback(self.destroy_subscription, subscription)
        return subscription

    def advertise(self, kind: type, topic: str, qos: Any) -> Any:
        publisher = self.create_publisher(kind, topic, qos)
        self.while_active.callback(self.destroy_publisher, publisher)
        return publisher

    def serve(self, kind: type, name: str, action: Callable[[Any], str]) -> None:
        """For services that answer with `success` and `message`. `action` gives the message."""

        def answer(request: Any, response: Any) -> Any:
            try:
                response.message, response.success = action(request), True
            except (GmaeError, OSError) as error:
                response.message, response.success = str(error), False
            return response

        self.while_active.callback(self.destroy_service, self.create_service(kind, name, answer))

    def age_s(self, header: Any) -> float:
        return float((self.get_clock().now().nanoseconds - stamp_ns(header)) / 1e9)

    def every(self, period_s: float, callback: Callable[[], None]) -> Any:
        """By the steady clock, so that watchdogs run even while simulated time stands still."""
        clock = Clock(clock_type=ClockType.STEADY_TIME)
        timer = self.create_timer(period_s, self.guarded(callback), clock=clock)
        self.while_active.callback(self.destroy_timer, timer)
        return timer

    def in_background(self, work: Callable[[threading.Event], None]) -> None:
        """`work` must return soon after its event is set, which deactivation does."""
        stopping = threading.Event()
        thread = threading.Thread(target=work, args=[stopping])
        thread.start()
        self.while_active.callback(thread.join)
        self.while_active.callback(stopping.set)

    def guarded(self, callback: Callable[..., Any]) -> Callable[..., None]:
        """A message that cannot be used is reported and dropped."""

        def call(message: Any = None) -> None:
            try:
                callback() if message is None else callback(message)
            except GmaeError as error:
                self.health.complain(str(error))

        return call

    def _attempt(self, action: Callable[[], None]) -> TransitionCallbackReturn:
        try:
            action()
        except Exception as error:  # rclpy would swallow it without a word.
            expected = isinstance(error, GmaeError | NameValidationException)
            self.get_logger().error(str(error) if expected else traceback.format_exc())
            self.take_down()
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _read_settings(self, changes: dict[str, Any] | None = None) -> S:
        values = {
            name: self.get_parameter(name).value for name in self._settings_class.model_fields
        }
        return cast(S, self._settings_class.parse(values | (changes or {})))

    def _check_change(self, parameters: list[Parameter]) -> SetParametersResult:
        changes = {
            p.name: p.value for p in parameters if p.name in self._settings_class.model_fields
        }
        try:
            settings = self._read_settings(changes)
            if self.configured and changes.keys() - self.live_parameters:
                raise InputError("Parameters are read on configure: deactivate and clean up first.")
            if self.configured and changes:
                self.configure(settings)
                self.settings = settings
        except GmaeError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
