"""The `gmae` command: `gmae_core`'s subcommands, and those that need ROS."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gmae_core.cli import bench
from gmae_core.cli.app import app, run
from gmae_core.cli.options import DeviceOption, JsonOption
from gmae_core.cli.studio import run_studio
from gmae_core.errors import GmaeError, InputError
from gmae_core.extras import needs_extra


@app.command(rich_help_panel="With ROS")
def up(
    arguments: Annotated[
        list[str] | None, Argument(help="name:=value, as for hri.launch.py (docs/reference.md).")
    ] = None,
) -> None:
    """Start the nodes, as `ros2 launch gmae_ros hri.launch.py` does."""
    with _needs_ros():
        from gmae_ros.graph import describe_graph
        from gmae_ros.processes import running

    if wrong := [argument for argument in arguments or [] if ":=" not in argument]:
        raise InputError(f"'{wrong[0]}' is not of the form name:=value.")
    pairs = (argument.partition(":=") for argument in arguments or [])
    with running(describe_graph({name: value for name, _, value in pairs})) as graph:
        while not graph.stopping.wait(0.1):
            graph.supervise()


@app.command(rich_help_panel="With ROS")
def demo(
    source: Annotated[str, Option(help="sim, a webcam index, a video or a bag.")] = "sim",
    headless: Annotated[bool, Option("--headless", help="No window, even with a display.")] = False,
    seconds: Annotated[float, Option(min=0, help="Stop after this long. 0 never stops.")] = 0,
    video: Annotated[Path | None, Option(help="Save what the window would show.")] = None,
    device: DeviceOption = "auto",
) -> None:
    """Drive a simulated robot with the real nodes. Nothing leaves this machine."""
    with _needs_ros():
        from gmae_ros.demo import run_demo

    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    run_demo({"source": source, "device": device}, headless or not has_display, seconds, video)


@app.command(rich_help_panel="Teach")
def studio(
    project: Annotated[Path, Argument(help="Holds the examples and models.")] = Path(
        "gmae_project"
    ),
    port: Annotated[int, Option(min=0, max=65535)] = 8765,
    namespace: Annotated[str, Option(help="Of the nodes to deploy to.")] = "",
) -> None:
    """Teach gestures in a web page. With ROS it also reads camera topics and deploys."""
    with ExitStack() as stack:
        try:
            from gmae_ros.studio_link import studio_link
        except ImportError:
            robot = None
        else:
            robot = stack.enter_context(studio_link(namespace))
        run_studio(project, port, robot)


@bench.app.command("graph")
def bench_graph(
    data: bench.OptionalData = None,
    seconds: Annotated[float, Option(min=1, help="For each measurement.")] = 10,
    as_json: JsonOption = False,
) -> None:
    """Latency beside a plain node around MediaPipe, and the whole graph's load. Needs ROS."""
    bench.isolate()
    with _needs_ros(), needs_extra("evaluate"):
        from gmae_core.bench.scenes import Footage
        from gmae_ros.bench.graph import graph_tables

    bench.show(graph_tables(Footage(data, 60), seconds), as_json)


@contextmanager
def _needs_ros() -> Iterator[None]:
    try:
        import gmae_ros.msg  # noqa: F401

        yield
    except ImportError as error:
        raise GmaeError(
            f"This command needs ROS 2 and the built gmae_ros package ({error}). "
            "Start it with ./run, or source your workspace."
        ) from error


def main() -> None:
    run()
