"""Finds the samples in a data folder: a manifest, a public data set's layout, or label folders."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from gmae_core.datasets import public
from gmae_core.datasets.sample import Sample
from gmae_core.datasets.table import read_table
from gmae_core.errors import InputError
from gmae_core.frames.sources import find_sources

Data = str | Path | Sequence[Sample]
_SPLITS = {"training": "train", "valid": "val", "validation": "val", "testing": "test"}


def read_dataset(data: Data) -> list[Sample]:
    """`data` is a folder, a manifest inside one, or the samples themselves."""
    if not isinstance(data, str | Path):
        return list(data)
    root = Path(data)
    if root.is_file() and root.suffix.lower() in (".csv", ".tsv"):
        return _read_manifest(root)
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Give a folder of <label>/<file>.")
    for path in root.iterdir():
        if path.name.lower() == "manifest.csv":
            return _read_manifest(path)
    return public.read_known_layout(root) or _read_label_folders(root)


def read_unlabelled(root: Path) -> list[Sample]:
    """Every video and bag under `root`, less those that a manifest or a layout holds out."""
    described = root.is_dir() and any(p.name.lower() == "manifest.csv" for p in root.iterdir())
    samples = read_dataset(root) if described else public.read_known_layout(root)
    samples = samples or [Sample(path, "") for path in find_sources(root)]
    samples = [sample for sample in samples if sample.trainable and not sample.is_photo]
    if not samples:
        raise InputError(f"{root} holds no video or bag to train on.")
    return samples


def _read_label_folders(root: Path) -> list[Sample]:
    samples: list[Sample] = []
    for folder in sorted(root.iterdir()):
        if folder.is_dir() and not folder.name.startswith((".", "__MACOSX")):
            files = find_sources(folder)
            if not files:
                raise InputError(f"The class {folder} is empty. Add examples, or remove it.")
            samples += [Sample(file, unicodedata.normalize("NFC", folder.name)) for file in files]
    if not samples:
        raise InputError(f"{root} has no samples. Put them in a folder for each label.")
    return samples


def _read_manifest(manifest: Path) -> list[Sample]:
    rows = read_table(manifest, ("path", "label"))
    if not rows:
        raise InputError(f"{manifest} lists no samples.")
    labels, people = (
        _usual_spellings([r.get(c, "") for _, r in rows]) for c in ("label", "person")
    )
    samples: dict[Path, Sample] = {}
    for (line, row), label, person in zip(rows, labels, people, strict=True):
        split = row.get("split", "").casefold()
        path = manifest.parent / row["path"].replace("\\", "/")
        if not path.exists():
            raise InputError(f"{manifest}, line {line}: {path} does not exist.")
        sample = Sample(path, label, person, _SPLITS.get(split, split))
        if samples.setdefault(path, sample) != sample:
            raise InputError(f"{manifest}, line {line}: {path} is listed twice, differently.")
    return list(samples.values())


def _usual_spellings(names: list[str]) -> list[str]:
    """`Wave` and `wave` are one name, spelled as most rows spell it."""
    names = [unicodedata.normalize("NFC", name) for name in names]
    usual = {name.casefold(): name for name, _ in reversed(Counter(names).most_common())}
    return [usual[name.casefold()] for name in names]
