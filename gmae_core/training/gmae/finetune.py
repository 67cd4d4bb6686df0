"""`gmae finetune`: a frozen-encoder warm-up, then end-to-end training (G-MAE, section 3.4)."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter

from gmae_core.datasets.clips import cache_clips, load_clip
from gmae_core.datasets.layouts import Data, read_dataset
from gmae_core.datasets.splits import check_classes, share_of_each_class, split_by_person
from gmae_core.errors import InputError
from gmae_core.labels import NONE, canonical, mirror_indices
from gmae_core.motion.clip import ClipSpec, nearest_frames, whole_clip_windows
from gmae_core.runtime.model_folder import ModelCard, check_replaceable
from gmae_core.training.gmae.batches import Example, WindowBatches, balanced, collate
from gmae_core.training.gmae.encoder import Batch, Classifier
from gmae_core.training.gmae.recipe import Recipe
from gmae_core.training.gmae.saving import save_classifier, start_from
from gmae_core.training.loop import Job, Ranks, finish_run, fit, join_ranks, run_folder, to_device

log = logging.getLogger(__name__)

_DEFAULT_EPOCHS, _DEFAULT_STEPS = 250, (800, 2500)
_FAMILIAR_BATCHES = 12


@dataclass(frozen=True)
class Task:
    labels: tuple[str, ...]
    spec: ClipSpec
    train: Sequence[Example]
    validation: Sequence[Example]
    filmed_share: float = 0.75
    threshold: float = 0.8


def finetune(
    data: Data,
    out: Path,
    recipe: Recipe | None = None,
    on_step: Callable[[float], None] = lambda share_done: None,
) -> float | None:
    """Train and write a motion model. Returns its validation accuracy, where there is any."""
    recipe = recipe or Recipe()
    check_replaceable(out)
    with join_ranks() as ranks:
        with ranks.leader_first():
            task = _prepare(data, recipe)
        return finetune_on(task, recipe, out, ranks, on_step)


def finetune_on(
    task: Task,
    recipe: Recipe,
    out: Path,
    ranks: Ranks,
    on_step: Callable[[float], None] = lambda share_done: None,
) -> float | None:
    torch.manual_seed(recipe.seed)
    model = Classifier(recipe.architecture, task.spec, len(task.labels))
    credit = start_from(model.encoder, recipe)
    mirrors = mirror_indices(task.labels)
    batches = WindowBatches(task.train, task.spec, recipe, ranks, task.filmed_share, mirrors)
    steps = math.ceil((recipe.epochs or _DEFAULT_EPOCHS) * len(task.train) / recipe.batch_size)
    steps = recipe.steps or (steps if recipe.epochs else int(np.clip(steps, *_DEFAULT_STEPS)))

    def loss(network: nn.Module, batch: Batch, step: int) -> Tensor:
        logits = network(batch, frozen=step < recipe.frozen_share * steps)
        return nn.functional.cross_entropy(logits.float(), batch.labels, label_smoothing=0.02)

    def report(writer: SummaryWriter, step: int) -> None:
        if task.validation:
            accuracy = _accuracy(model, task, ranks.device)
            writer.add_scalar("validation/accuracy", accuracy, step)
            log.info("Step %d of %d: validation accuracy %.1f%%", step, steps, 100 * accuracy)

    folder = run_folder(out)
    fit(
        Job(model, batches, steps, loss, report, batches.identity(steps), on_step),
        recipe,
        folder,
        ranks,
    )
    if not ranks.leads:
        return None
    if NONE not in task.labels:
        model.learn_what_is_familiar(batches[steps + n] for n in range(_FAMILIAR_BATCHES))
    card = ModelCard(
        kind="motion",
        labels=task.labels,
        threshold=task.threshold,
        preprocessing=task.spec,
        architecture=recipe.architecture.model_dump(),
        credit=recipe.credit_with(credit),
    )
    save_classifier(model, card, out)
    finish_run(folder)
    return _accuracy(model, task, torch.device("cpu")) if task.validation else None


def _prepare(data: Data, recipe: Recipe) -> Task:
    samples = [replace(s, label=canonical(s.label)) for s in read_dataset(data)]
    labels = tuple(sorted({sample.label for sample in samples}))
    if len(labels) < 2:
        raise InputError(
            "A motion model needs two classes. Add `none`, with clips of other movement."
        )
    train, validation = split_by_person([s for s in samples if not s.is_photo], recipe.seed)
    train = share_of_each_class(train, recipe.label_share, recipe.seed)
    check_classes(labels, (s.label for s in train), "no video or bag outside val and test")

    files = cache_clips(train + validation, recipe.clip_spec(1.0))
    examples = [
        Example(file, labels.index(sample.label)) if file else None
        for sample, file in zip(train + validation, files, strict=True)
    ]
    readable = [example for example in examples[: len(train)] if example]
    check_classes(labels, (labels[e.label] for e in readable), "no clip can be read")
    lengths_s = [np.ptp(load_clip(e.file).stamps_s) for e in readable[:: len(readable) // 500 + 1]]
    spec = recipe.clip_spec(float(np.clip(np.median(lengths_s), 0.5, 6).round(2)))
    return Task(labels, spec, balanced(readable), [e for e in examples[len(train) :] if e])


@torch.no_grad()
def _accuracy(model: Classifier, task: Task, device: torch.device) -> float:
    right, spec = 0, task.spec
    for example in task.validation:
        clip = load_clip(example.file)
        if example.ends_s is None:
            windows = whole_clip_windows(clip, spec.frames)
        else:
            end_s = sum(example.ends_s) / 2
            windows = [
                clip.take(nearest_frames(clip.stamps_s, end_s - spec.span_s, end_s, spec.frames))
            ]
        filmed = len(windows) * example.filmed
        batch = collate(windows, [example.label] * len(windows), filmed, spec)
        scores = model(to_device(batch, device)).softmax(dim=-1).mean(dim=0)
        right += int(scores.argmax()) == example.label
    return right / len(task.validation)
