"""Options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

DeviceOption = Annotated[
    Literal["auto", "tensorrt", "cuda", "cpu"], Option(help="auto takes the first that works.")
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON instead of text.")]
DataArgument = Annotated[
    Path, Argument(help="A folder of <label>/<file>, a labelled bag, or a folder of such bags.")
]
TopicOption = Annotated[str, Option(help="The image topic, if a bag has several.")]
LabelsOption = Annotated[
    Path | None, Option(help="For one recording: a CSV of start, end and label.")
]
OutOption = Annotated[Path, Option(help="The model folder to write.")]
ModelOption = Annotated[str, Option(help="A model folder. Default: the shipped one.")]
