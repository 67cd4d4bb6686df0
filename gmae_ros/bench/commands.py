"""The subcommands of `gmae bench` that need ROS."""

from __future__ import annotations

from typing import Annotated

from typer import Option

from gmae_core.cli.bench import OptionalData, isolate, show
from gmae_core.cli.options import JsonOption
from gmae_core.extras import needs_extra
from gmae_ros.availability import needs_ros


def faults(
    repeats: Annotated[int, Option(min=1, help="Of each fault.")] = 20, as_json: JsonOption = False
) -> None:
    """Time from a fault in the running graph to the zero on cmd_vel. Needs ROS."""
    with needs_ros(), needs_extra("evaluate"):
        from gmae_ros.bench.faults import fault_table

    show({"Time to zero": fault_table(repeats)}, as_json)


def soak(
    data: OptionalData = None,
    minutes: Annotated[float, Option(min=0.1)] = 30,
    as_json: JsonOption = False,
) -> None:
    """Memory over a long run at 30 fps, and latency at ten times that rate. Needs ROS."""
    with needs_ros(), needs_extra("evaluate"):
        from gmae_core.bench.scenes import Footage
        from gmae_ros.bench.soak import soak_tables

    show(soak_tables(Footage(data, 60), minutes), as_json)


def graph(
    data: OptionalData = None,
    seconds: Annotated[float, Option(min=1, help="For each measurement.")] = 10,
    as_json: JsonOption = False,
) -> None:
    """Latency beside a plain node around MediaPipe, and the whole graph's load. Needs ROS."""
    isolate()
    with needs_ros(), needs_extra("evaluate"):
        from gmae_core.bench.scenes import Footage
        from gmae_ros.bench.graph import graph_tables

    show(graph_tables(Footage(data, 60), seconds), as_json)
