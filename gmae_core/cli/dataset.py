"""`gmae dataset`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gmae_core.cli.options import LabelsOption, TopicOption


def dataset(
    recordings: Annotated[list[Path], Argument(help="Bags or videos, or folders of them.")],
    out: Annotated[Path, Option(help="The folder to make.")],
    labels: LabelsOption = None,
    topic: TopicOption = "",
) -> None:
    """Cut labelled recordings into clips, and propose segments in unlabelled ones."""
    from gmae_core.cli.tables import print_table
    from gmae_core.datasets.convert import SHEET, convert

    result = convert(recordings, out, topic, labels)
    counts = Counter((sample.label, sample.person or "(unnamed)") for sample in result.samples)
    if counts:
        names, people = (sorted(set(column)) for column in zip(*counts, strict=True))
        print_table([{"": name} | {who: counts[name, who] for who in people} for name in names])
        print(f"{counts.total()} clips are in {out}. Look at {out / SHEET}.")
    for recording, (table, count) in result.proposals.items():
        print(
            f"{recording} has no labels. {table} proposes {count} segments, model-labelled and "
            f"pictured in {table.with_suffix('.jpg').name}. Correct it, and give it as --labels."
        )
