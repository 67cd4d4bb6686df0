import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gmae_core.control.commander import Commander, Origin
from gmae_core.control.debounce import Debouncer
from gmae_core.control.drive import STILL, TICK_S
from gmae_core.control.events import GestureEvent, Reading
from gmae_core.settings import CommandSettings


class Rig:
    """A debouncer and a commander, wired as the nodes wire them, on a clock of our own."""

    def __init__(self, fps=30, **settings):
        self.commander, self.debouncer = Commander(CommandSettings(**settings)), Debouncer()
        self.now, self.fps, self.next_tick, self.sent = 0.0, fps, 0.0, []
        self.tracker = self.model = "first"
        self.age, self.playback, self.hands_flow, self.gestures_flow = 0.02, False, True, True

    def show(self, seconds, *labels, first_id=1):
        for _ in range(max(1, round(seconds * self.fps))):
            self.wait(1 / self.fps)
            readings = {i: Reading(label, 0.9) for i, label in enumerate(labels, first_id)}
            if self.hands_flow:
                self.commander.on_hands(list(readings), self.origin(self.tracker), self.now)
            for event in self.debouncer.update(readings, self.now) if self.gestures_flow else []:
                self.commander.on_gesture(event, self.origin(self.model), self.now)
        return self

    def origin(self, source):
        return Origin(source, 1000 + self.now, self.age, self.playback)

    def wait(self, seconds):
        self.now += seconds
        while self.next_tick <= self.now:
            if (velocity := self.commander.tick(self.next_tick)) is not None:
                self.sent.append((self.next_tick, velocity))
            self.next_tick += TICK_S

    def driving(self):
        self.show(1.5, "victory").show(1, "thumb_up")
        assert self.sent[-1][1].linear_mps == pytest.approx(0.2)
        return self

    @property
    def status(self):
        return self.commander.status()


def test_it_starts_disarmed_and_silent():
    rig = Rig().show(2, "thumb_up").show(1, "open_palm")
    assert not rig.sent
    assert not rig.status.armed


def test_arming_takes_one_unbroken_second():
    rig = Rig().show(0.9, "victory").show(0.3, "none").show(0.9, "victory")
    assert not rig.status.armed
    assert 0.6 < rig.status.arm_progress < 1
    assert rig.show(0.3, "victory").status.operator_id == 1


def test_a_flickering_victory_does_not_arm():
    rig = Rig().show(0.2, "victory")
    for _ in range(40):
        rig.show(2 / 30, "none").show(1 / 30, "victory")
    assert not rig.status.armed


def test_a_palm_in_view_prevents_arming():
    assert not Rig().show(3, "victory", "open_palm").status.armed


def test_a_burst_of_frames_does_not_arm():
    commander = Commander(CommandSettings())
    for frame in range(60):
        origin = Origin("a", frame / 30, 0.0)
        commander.on_hands([1], origin, frame / 1000)
        commander.on_gesture(GestureEvent("victory", "static", "hold", 1, 1), origin, frame / 1000)
    assert not commander.status().armed


@pytest.mark.parametrize(
    ("label", "mount", "expected"),
    [
        ("thumb_down", "robot", (-0.2, 0)),
        ("point_left", "robot", (0, -0.5)),
        ("point_right", "robot", (0, 0.5)),
        ("point_left", "fixed", (0, 0.5)),
    ],
)
def test_each_gesture_drives_its_way(label, mount, expected):
    rig = Rig(camera_mount=mount).show(1.5, "victory").show(1, label)
    assert rig.sent[-1][1] == pytest.approx(expected)


def test_only_the_operator_drives_but_anyone_stops():
    rig = Rig().show(1.5, "victory").show(1, "fist", "thumb_up")
    assert rig.status.armed
    assert not rig.sent
    rig.show(1, "thumb_up", "none").show(0.2, "thumb_up", "open_palm")
    assert rig.sent[-1][1] == STILL
    assert not rig.status.armed


@pytest.mark.parametrize("fps", [10, 15, 30, 60])
def test_two_misread_frames_cause_no_stutter(fps):
    rig = Rig(fps).driving()
    rig.sent.clear()
    rig.show(2 / fps, "none").show(0.5, "thumb_up")
    assert {velocity.linear_mps for _, velocity in rig.sent} == {0.2}


def test_letting_go_stops_without_a_ramp_then_falls_silent_and_stays_armed():
    rig = Rig().driving()
    rig.sent.clear()
    rig.show(4, "fist")
    assert {velocity.linear_mps for _, velocity in rig.sent} == {0.2, 0}
    zeros = [at for at, velocity in rig.sent if velocity == STILL]
    assert zeros[-1] - zeros[0] == pytest.approx(2, abs=0.11)
    assert rig.status.armed


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"hands_flow": False, "gestures_flow": False}, "No recent frames"),
        ({"hands_flow": False}, "No recent frames"),
        ({"gestures_flow": False}, "No recent gestures"),
        ({"tracker": "second"}, "tracker restarted"),
        ({"model": "second"}, "model changed"),
        ({"age": 3.0}, "late or replayed"),
        ({"age": math.nan}, "late or replayed"),
        ({"playback": True}, "allow_playback"),
    ],
)
def test_a_fault_gives_zero_within_250_ms_and_disarms(fault, reason):
    rig = Rig().driving()
    began = rig.now
    vars(rig).update(fault)
    rig.show(1, "thumb_up")
    assert min(at for at, v in rig.sent if at > began and v == STILL) - began <= 0.25
    assert rig.sent[-1][1] == STILL
    assert reason in rig.status.reason


def test_a_new_hand_does_not_inherit_the_lock():
    rig = Rig().driving().show(1, "thumb_up", first_id=2)
    assert rig.sent[-1][1] == STILL
    assert "lost" in rig.status.reason


def test_thirty_seconds_without_a_command_disarm():
    rig = Rig().show(1.5, "victory").show(29, "none")
    assert rig.status.armed
    assert "30 s" in rig.show(1.5, "none").status.reason


def test_a_slow_camera_cannot_arm_and_the_state_says_why():
    rig = Rig(fps=5).show(5, "victory")
    assert not rig.status.armed
    assert "too slow" in rig.status.reason


def test_a_motion_never_drives():
    rig = Rig().show(1.5, "victory")
    event = GestureEvent("thumb_up", "dynamic", "start", 1, 1.0)
    rig.commander.on_gesture(event, rig.origin(rig.model), rig.now)
    rig.wait(0.1)
    assert not rig.sent


LABELS = st.sampled_from(["victory", "thumb_up", "thumb_down", "point_left", "open_palm", "none"])
STEPS = st.tuples(st.sampled_from([0.03, 0.2, 1.4]), st.lists(LABELS, max_size=2), st.booleans())


@given(st.lists(STEPS, max_size=25))
def test_whatever_is_shown_limits_hold_and_a_disarmed_robot_is_still(steps):
    rig = Rig().driving()
    for seconds, labels, pause in steps:
        rig.show(seconds, *labels)
        if "open_palm" in labels and seconds > 0.15:
            assert not rig.status.armed
        rig.wait(0.25 if pause else TICK_S)
        if pause or not rig.status.armed:
            assert rig.sent[-1][1] == STILL
    for (_, before), (_, after) in itertools.pairwise(rig.sent):
        for old, new, top, gain in zip(before, after, (0.2, 0.5), (0.5, 1.5), strict=True):
            assert abs(new) <= min(top, abs(old) + gain * TICK_S) + 1e-9
            assert old * new >= 0
