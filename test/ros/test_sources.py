"""The whole graph, with camera_node as its camera."""

import re

import pytest
from geometry_msgs.msg import TwistStamped
from support.command import gmae
from support.ros import gmae_up

from gmae_core.frames.media import read_video


def test_the_simulated_operator_arms_drives_turns_stops_and_swipes(tmp_path):
    with gmae_up(tmp_path, "source:=sim", "allow_playback:=true", velocity_type=TwistStamped) as up:
        probe = up.probe
        probe.until(
            lambda: "swipe_right" in probe.started and any(v[1] for v in probe.velocities),
            timeout=60,
        )
    started = [label for label in probe.started if label != "fist"]
    assert started[started.index("thumb_up") :][:3] == ["thumb_up", "point_right", "open_palm"]
    assert [label for label in started if "swipe" in label][:2] == ["swipe_left", "swipe_right"]
    _, linear, angular = zip(*probe.velocities, strict=True)
    assert (min(linear), max(linear)) == (0, pytest.approx(0.2))
    assert (min(angular), max(angular)) == (0, pytest.approx(0.5))
    assert probe.velocities[-1][1:] == (0, 0)


def test_playback_is_recognised_but_sends_no_velocity_unless_allowed(tmp_path):
    with gmae_up(tmp_path, "source:=sim") as up:
        up.probe.until(lambda: "point_right" in up.probe.started)
    assert "thumb_up" in up.probe.started
    assert not up.probe.velocities
    assert "allow_playback" in up.probe.state.reason


def test_a_real_swipe_gives_one_event(tmp_path, data):
    clip = data / "ipn_clips" / "swipe_left" / "1CV12-13_1.mp4"
    with gmae_up(tmp_path, f"source:={clip}", "loop:=false", "allow_playback:=true") as up:
        up.probe.until(lambda: "has ended" in up.output)
        up.probe.spin(0.5)
    assert [g.label for g in up.probe.gestures if g.kind == "dynamic"] == ["swipe_left"]
    assert not up.probe.velocities


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("handshape_model:=/no/such/model", "/no/such/model is not a model folder"),
        ("source:=/no/such.mp4", "/no/such.mp4 does not exist"),
        ("max_hands:=0", "max_hands: Input should be greater than or equal to 1"),
    ],
)
def test_a_node_that_cannot_start_ends_the_graph_and_says_why(argument, message):
    assert message in gmae("up", "namespace:=refused", argument, fails=True).stderr


def test_the_demo_moves_its_robot_and_saves_a_video(tmp_path):
    done = gmae("demo", "--headless", "--seconds", 6, "--video", tmp_path / "demo.mp4")
    assert "thumb_up" in done.stdout
    assert float(re.search(r"drove ([\d.]+) m", done.stdout)[1]) > 0.1
    assert next(read_video(tmp_path / "demo.mp4")).rgb.shape == (480, 1120, 3)
