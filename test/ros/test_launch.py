"""hri.launch.py under the real `launch`. Its plug-in needs pytest older than 8.4."""

import pytest

pytest.importorskip("launch_ros", reason="launch_ros is missing; it comes with a sourced ROS 2")
launch_pytest = pytest.importorskip("launch_pytest")

from ament_index_python import get_package_share_path  # noqa: E402
from launch.actions import IncludeLaunchDescription, RegisterEventHandler  # noqa: E402
from launch.event_handlers import OnProcessExit  # noqa: E402
from support.ros import IMAGE_TOPIC, probing  # noqa: E402

from launch import LaunchDescription  # noqa: E402


@pytest.fixture
def probe():
    with probing() as node:
        yield node


@pytest.fixture
def exit_codes():
    return {}


@launch_pytest.fixture
def simulated_operator(probe, exit_codes):
    arguments = {"source": "sim", "allow_playback": "true", "camera_mount": "fixed"}
    arguments |= {"namespace": probe.get_namespace(), "image_topic": IMAGE_TOPIC}
    launch_file = get_package_share_path("gmae_ros") / "launch" / "hri.launch.py"

    def note(event, _):
        exit_codes[event.process_name] = event.returncode

    return LaunchDescription(
        [
            RegisterEventHandler(OnProcessExit(on_exit=note)),
            IncludeLaunchDescription(str(launch_file), launch_arguments=arguments.items()),
            launch_pytest.actions.ReadyToTest(),
        ]
    )


@pytest.mark.launch(fixture=simulated_operator)
def test_the_launched_graph_drives_and_shuts_down_cleanly(probe, exit_codes):
    probe.until(lambda: any(angular < 0 for _, _, angular in probe.velocities), timeout=60)
    assert {"thumb_up", "point_right"} <= probe.seen
    assert max(linear for _, linear, _ in probe.velocities) == pytest.approx(0.2)
    yield  # launch shuts down
    assert list(exit_codes.values()) == [0] * 7
