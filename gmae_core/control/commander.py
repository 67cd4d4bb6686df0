"""Decides when gestures may move the robot. `now_s` is always a steady clock."""

from __future__ import annotations

import math
from dataclasses import dataclass

from gmae_core.control.drive import STILL, Drive, Velocity, drive_bindings
from gmae_core.control.events import GestureEvent
from gmae_core.settings import CommandSettings

ARM, STOP = "victory", "open_palm"
COMMANDS = (ARM, *drive_bindings(CommandSettings()))  # the gestures that can lead to motion
_READY = f"Hold {ARM} to arm."
_CLEAN_SHARE = 0.8  # of the frames in an arming hold must read as the gesture


@dataclass(frozen=True)
class Origin:
    """Where and when an input comes from."""

    source: str  # changes when the sender restarts, or changes its model
    stamp_s: float  # of the camera frame
    age_s: float  # of that frame on arrival
    playback: bool = False


@dataclass(frozen=True)
class Status:
    armed: bool
    operator_id: int
    arm_progress: float
    gesture: str  # the one that is driving
    reason: str  # why the robot is disarmed


@dataclass
class _ArmingHold:
    first_stamp_s: float
    first_s: float
    last_s: float
    frames: int = 0
    clean_frames: int = 0
    progress: float = 0.0


class Commander:
    def __init__(self, settings: CommandSettings) -> None:
        self._settings, self._bindings = settings, drive_bindings(settings)
        self._drive = Drive(settings)
        self._operator: int | None = None
        self._holds: dict[int, _ArmingHold] = {}
        self._driving = ""
        self._commanded_s = self._stop_seen_s = self._frame_s = -math.inf
        self._seen_s: dict[int, float] = {}
        self._frame: Origin | None = None
        self._frame_fault = "No camera frames yet."
        self._gesture_sources: dict[str, str] = {}  # by kind
        self._reason = _READY

    @property
    def stop_is_due(self) -> bool:
        """The robot is moving and should not be: call `tick` without waiting for the timer."""
        return self._drive.velocity != STILL and not self._driving

    def status(self) -> Status:
        armed = self._operator is not None
        progress = max((hold.progress for hold in self._holds.values()), default=float(armed))
        reason = "" if armed else self._frame_fault or self._reason
        return Status(armed, self._operator or 0, progress, self._driving, reason)

    def on_hands(self, hand_ids: list[int], origin: Origin, now_s: float) -> None:
        self._expire(now_s)
        previous, self._frame, self._frame_s = self._frame, origin, now_s
        self._frame_fault = self._fault(origin)
        if previous and previous.source != origin.source:
            self._seen_s.clear()
            self.disarm("The tracker restarted.", now_s)
        elif previous:
            self._frame_fault = self._frame_fault or self._pace_fault(
                origin.stamp_s - previous.stamp_s
            )
        if self._frame_fault:
            self.disarm(self._frame_fault, now_s)
        else:
            self._seen_s |= dict.fromkeys(hand_ids, now_s)

    def on_gesture(self, event: GestureEvent, origin: Origin, now_s: float) -> None:
        if event.kind not in ("static", "dynamic"):
            return
        self._expire(now_s)
        known = self._gesture_sources.get(event.kind, origin.source)
        self._gesture_sources[event.kind] = origin.source
        sound = 0 <= event.confidence <= 1
        if event.label == STOP and event.phase != "end":  # A stop counts, wherever it is from.
            self._stop_seen_s = now_s
            self.disarm("Stopped by an open palm.", now_s)
        elif known != origin.source:
            self.disarm("A model changed, or its node restarted.", now_s)
        elif event.kind == "dynamic":
            return
        elif fault := self._fault(origin) or (
            "" if sound else "A gesture had no valid confidence."
        ):
            self.disarm(fault, now_s)
        elif self._operator is None:
            self._work_toward_arming(event, origin, now_s)
        elif event.hand_id == self._operator:
            self._steer(event, now_s)

    def tick(self, now_s: float) -> Velocity | None:
        """What to publish now, or None for nothing."""
        self._expire(now_s)
        return self._drive.step(self._bindings.get(self._driving, STILL), now_s)

    def disarm(self, reason: str, now_s: float) -> None:
        if self._operator is not None:
            self._drive.insist_on_zero(now_s)
            self._reason = reason
        self._operator, self._driving = None, ""
        self._holds.clear()

    def _work_toward_arming(self, event: GestureEvent, origin: Origin, now_s: float) -> None:
        hold = self._holds.pop(event.hand_id, None)
        stop_in_view = now_s - self._stop_seen_s <= self._settings.input_timeout_s
        if event.label != ARM or event.phase == "end" or stop_in_view or self._frame_fault:
            return
        if hold is None or event.phase == "start":
            hold = _ArmingHold(origin.stamp_s, now_s, now_s)
        hold.last_s, hold.frames = now_s, hold.frames + 1
        hold.clean_frames += event.confidence > 0
        # Both clocks must agree, so that neither a burst of frames nor a stalled one arms.
        held_s = min(origin.stamp_s - hold.first_stamp_s, now_s - hold.first_s)
        hold.progress = min(max(held_s / self._settings.arm_hold_s, 0.0), 1.0)
        if hold.progress < 1:
            self._holds[event.hand_id] = hold
        elif hold.clean_frames >= _CLEAN_SHARE * hold.frames and event.hand_id in self._seen_s:
            self._operator, self._commanded_s = event.hand_id, now_s
            self._holds.clear()

    def _steer(self, event: GestureEvent, now_s: float) -> None:
        if event.phase == "end" or event.label not in self._bindings:
            self._driving = ""
        elif event.confidence > 0 or event.label == self._driving:
            self._driving, self._commanded_s = event.label, now_s

    def _expire(self, now_s: float) -> None:
        settings = self._settings
        oldest_s = now_s - settings.input_timeout_s
        self._seen_s = {hand: seen_s for hand, seen_s in self._seen_s.items() if seen_s >= oldest_s}
        self._holds = {hand: hold for hand, hold in self._holds.items() if hold.last_s >= oldest_s}
        if self._frame_s < oldest_s:
            stale = "No recent frames: the camera or landmark_node has stopped."
            if self._frame and (not self._frame_fault or now_s - self._frame_s > 3):
                self._frame_fault = stale
            self.disarm(stale, now_s)
        elif self._operator is None:
            return
        elif self._operator not in self._seen_s:
            self.disarm("The operator's hand was lost.", now_s)
        elif self._driving and self._commanded_s < oldest_s:
            self.disarm("No recent gestures: handshape_node has stopped.", now_s)
        elif now_s - self._commanded_s > settings.idle_timeout_s:
            self.disarm(f"No command for {settings.idle_timeout_s:g} s.", now_s)

    def _fault(self, origin: Origin) -> str:
        if origin.playback and not self._settings.allow_playback:
            return "The source is not a live camera. To let it drive, set allow_playback:=true."
        if not abs(origin.age_s) <= self._settings.max_frame_age_s:
            return (
                f"Frames are stamped {origin.age_s:.1f} s before now: they are late or replayed, "
                "or the camera's clock is off."
            )
        return ""

    def _pace_fault(self, interval_s: float) -> str:
        if not interval_s > 0:
            return "Frame stamps do not advance."
        if interval_s > self._settings.input_timeout_s:
            fps = 1 / self._settings.input_timeout_s
            return f"The camera is too slow: arming needs over {fps:.1f} fps."
        return ""
