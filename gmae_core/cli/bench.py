"""`gmae bench` and its subcommands. docs/benchmarks.md gives the methods."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from gmae_core.cli.options import DataArgument, DeviceOption, JsonOption, ModelOption
from gmae_core.extras import needs_extra
from gmae_core.rows import Row

app = typer.Typer()
_DATA_HELP = "The folder of public data sets: see docs/models.md."
Data = Annotated[Path, Option(envvar="GMAE_DATA", help=_DATA_HELP)]
Split = Annotated[Literal["val", "test"], Option(help="Tune on val; score test last.")]
OptionalData = Annotated[
    Path | None, Option(envvar="GMAE_DATA", help=f"{_DATA_HELP} Without it, scenes are simulated.")
]


@app.callback(invoke_without_command=True)
def speed(
    context: typer.Context,
    data: OptionalData = None,
    frames: Annotated[int, Option(min=60, help="For each scene.")] = 600,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Measure against peers. With no subcommand: CPU time a frame, beside MediaPipe."""
    if context.invoked_subcommand:
        return
    isolate()
    from gmae_core.bench.scenes import Footage
    from gmae_core.bench.speed import speed_table
    from gmae_core.bench.tracking import entry_table, holding_table

    footage = Footage(data, frames)
    tables = {f"CPU time at 720p, {footage.description}": speed_table(footage, device)}
    tables["Finding a new hand"] = entry_table(footage, device)
    tables["Holding a hard one"] = holding_table(footage, device)
    show(tables, as_json)


@app.command()
def agreement(
    sources: Annotated[list[Path], Argument(help="Videos, or folders of videos.")],
    as_json: JsonOption = False,
) -> None:
    """Hands found, and the distance between our landmarks and MediaPipe's."""
    isolate()
    from gmae_core.bench.agreement import agreement_table

    show({"Against MediaPipe, in % of hand size": agreement_table(sources)}, as_json)


@app.command()
def reach(
    data: Data,
    split: Annotated[str, Option(help="val or test. Default: both; test for sizes.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Small hands in large images, false hands, and accuracy by hand size."""
    isolate()
    from gmae_core.bench.reach import reach_table, size_table

    show({"Hands found": reach_table(data, split), "By size": size_table(data, split)}, as_json)


@app.command()
def overlap(data: Data, split: Split = "test", as_json: JsonOption = False) -> None:
    """Two hands that overlap or cross, with the handedness hint and without it."""
    isolate()
    from gmae_core.bench import overlap

    cutouts = overlap.held_out_cutouts(data, split)
    tables = {"Composite pairs": overlap.pair_table(cutouts)}
    tables["Composite crossings"] = overlap.crossing_table(cutouts)
    tables["Frames with both hands, in real signing"] = overlap.signing_table(data, split)
    show(tables, as_json)


@app.command()
def handshapes(
    data: Data, split: Split = "test", model: ModelOption = "", as_json: JsonOption = False
) -> None:
    """Accuracy on HaGRID's frames, and how often an idle hand reads as a command."""
    from gmae_core.bench.handshapes import handshape_table

    show({"Handshapes": handshape_table(data, split, model)}, as_json)


@app.command()
def teaching(data: Data, split: Split = "test", as_json: JsonOption = False) -> None:
    """Error by the number of examples taught from, and digits taught by five people."""
    with needs_extra("train"):
        from gmae_core.training.few_shot import digits_table, shots_table

    tables = {"1 − SS-F1": shots_table(data, split), "Digits": digits_table(data)}
    show(tables, as_json)


@app.command()
def motions(
    data: Data,
    model: ModelOption = "",
    tuning_only: Annotated[bool, Option("--tuning-only", help="Skip the test footage.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Motions found, and false events, in real footage."""
    from gmae_core.bench.motions import motion_table

    show({"Motion events": motion_table(data, model, tuning_only)}, as_json)


@app.command()
def safety(data: Data, as_json: JsonOption = False) -> None:
    """Whether any real footage, none of which commands a robot, arms or moves one."""
    from gmae_core.bench.safety import safety_table

    show({"Frames armed and moving": safety_table(data)}, as_json)


@app.command()
def networks(as_json: JsonOption = False) -> None:
    """Each G-MAE preset on each device: latency and parity, beside eager torch."""
    with needs_extra("train"):
        from gmae_core.training.benchmarks import network_table

    show({"One window step": network_table()}, as_json)


@app.command()
def ablation(
    data: DataArgument,
    work: Annotated[Path, Option(help="Keeps the runs, so that the command can be resumed.")],
    steps: Annotated[int, Option(help="For pre-training, and again for fine-tuning.")] = 300,
    batch_size: int = 16,
    frames: int = 8,
    seeds: Annotated[int, Option(min=1)] = 3,
    as_json: JsonOption = False,
) -> None:
    """The G-MAE paper's ablations, on a data set with a test split."""
    with needs_extra("train"):
        from gmae_core.training.benchmarks import ablation_table

    budget = {"steps": steps, "batch_size": batch_size, "frames": frames}
    show({"Test accuracy": ablation_table(data, work, budget, seeds)}, as_json)


def isolate() -> None:
    from gmae_core.bench.isolation import leave_the_network

    leave_the_network()


def show(tables: Mapping[str, Iterable[Row]], as_json: bool) -> None:
    from gmae_core.cli.tables import print_table

    if as_json:
        print(json.dumps({title: list(rows) for title, rows in tables.items()}))
        return
    for title, rows in tables.items():
        print_table(list(rows), title)
