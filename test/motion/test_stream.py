"""The shipped motion model, from the simulated operator's pixels through the real tracker."""

import cv2
import numpy as np
import pytest
from support.media import film, photo, stroke

from gmae_core import Recognizer
from gmae_core.motion.camera_motion import CameraMotion
from gmae_core.sim.demo_script import POSES
from gmae_core.sim.skeleton import hand_state
from gmae_core.sim.take import Take, timeline


@pytest.fixture(scope="module")
def motions():
    recognizer = Recognizer()

    def run(frames):
        events = (event for frame in frames for event in recognizer.process(*frame).gestures)
        return [event.label for event in events if event.kind == "dynamic"]

    return run


def acted(first, *steps):
    take = Take(first)
    take.hold(0.7)
    for state, seconds in steps:
        take.move(state, seconds)
    take.hold(0.7)
    return take


@pytest.mark.parametrize(
    ("step", "label"),
    [
        ((3, 0), "swipe_left"),
        ((-3, 0), "swipe_right"),
        ((0, -2.4), "swipe_up"),
        ((0, 2.4), "swipe_down"),
    ],
)
def test_a_swipe_is_one_event_named_as_the_operator_sees_it(motions, step, label):
    assert motions(film(stroke(*step))) == [label]


@pytest.mark.parametrize("fps", [10, 15, 60])
def test_a_left_hand_swipes_at_any_frame_rate(motions, fps):
    assert motions([(rgb[:, ::-1], t) for rgb, t in film(stroke(2.6, 0), fps)]) == ["swipe_right"]


@pytest.mark.parametrize(("turn", "label"), [(-1, "circle_cw"), (1, "circle_ccw")])
def test_two_circles_in_a_row_are_one_event(motions, turn, label):
    take = acted(hand_state("open_palm", 1.1, 0))
    angles = turn * 4 * np.pi * timeline(2.6)
    take.follow(
        np.array([hand_state("open_palm", 1.1 * np.cos(a), 1.1 * np.sin(a)) for a in angles])
    )
    take.hold(0.5)
    assert motions(film(take)) == [label]


def test_a_wave_is_no_swipe(motions):
    swings = [(hand_state("open_palm", 0.6 * side, roll=0.4 * side), 0.3) for side in (1, -1) * 3]
    assert motions(film(acted(POSES["open_palm"], *swings))) == ["wave"]


def test_the_way_back_is_no_swipe(motions):
    take = stroke(3, 0, pause_s=0.4)
    take.move(hand_state("open_palm", -1.5), 0.6)
    take.hold(0.7)
    assert motions(film(take)) == ["swipe_left"]


def test_rising_into_view_and_changing_shape_are_quiet(motions):
    shapes = [
        (POSES[name], 0.4) for name in ("fist", "open_palm", "thumb_up", "point_left", "victory")
    ]
    assert (
        motions(film(acted(hand_state("relaxed", 0, 6), (POSES["open_palm"], 0.5), *shapes))) == []
    )


def test_a_camera_that_jerks_round_is_no_swipe(motions):
    shifts = stroke(3, 0).at(np.arange(0, 2, 1 / 30))[:, 0] * 72
    moves = [np.array([[1, 0, shift], [0, 1, 0]]) for shift in shifts]
    images = [
        cv2.warpAffine(photo("open_palm"), move, (640, 480), borderMode=cv2.BORDER_REPLICATE)
        for move in moves
    ]
    assert motions([(rgb, index / 30) for index, rgb in enumerate(images)]) == []


def test_camera_motion_is_measured():
    camera = CameraMotion()
    for step in range(6):
        camera.update(np.roll(photo("fist"), (-3 * step, 12 * step), (0, 1)), [])
    assert camera.offset_px == pytest.approx((60, -15), abs=4)
