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
    Path, Argument(help="A folder of <label>/<file>, with an optional manifest.csv.")
]
OutOption = Annotated[Path, Option(help="The model folder to write.")]
ModelOption = Annotated[str, Option(help="A model folder. Default: the shipped one.")]
