"""Reads a CSV as people save it: any usual separator, any letter case, titles and empty rows."""

from __future__ import annotations

import csv
import io
from pathlib import Path

from gmae_core.errors import InputError
from gmae_core.textfiles import read_text

_HEADER_WITHIN_ROWS = 20


def read_table(path: Path, required: tuple[str, ...]) -> list[tuple[int, dict[str, str]]]:
    """Line numbers and rows, by lower-case column name. Required cells are never empty."""
    text = read_text(path)
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for _, cells in zip(range(_HEADER_WITHIN_ROWS), reader, strict=False):
                header = [cell.strip().casefold() for cell in cells]
                if set(required) <= set(header):
                    rows = [(reader.line_num, [c.strip() for c in cells]) for cells in reader]
                    return _by_name(path, header, rows, required)
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}.") from error
    raise InputError(f"{path} needs a header row with the columns {', '.join(required)}.")


def _by_name(
    path: Path, header: list[str], rows: list[tuple[int, list[str]]], required: tuple[str, ...]
) -> list[tuple[int, dict[str, str]]]:
    if twice := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"{path} has more than one column named {', '.join(sorted(twice))}.")
    table = []
    for line, cells in rows:
        if not any(cells) or [cell.casefold() for cell in cells] == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(f"{path}, line {line} has more cells than the header has columns.")
        row = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
        if missing := [name for name in required if not row[name]]:
            raise InputError(f"{path}, line {line} has no {' and no '.join(missing)}.")
        table.append((line, row))
    return table
