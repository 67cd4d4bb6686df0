"""The word-level fingerspelling model that pre-trains the embedding (the paper's Figure 2)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from gmae_core.datasets.fingerspelling import Phrase
from gmae_core.hands.hand import palm_centre
from gmae_core.handshape.features import normalised
from gmae_core.training.handshape.augment import mirrored, turned, varied
from gmae_core.training.handshape.network import EMBEDDING_SIZE, Embedding

_MEMORY = 64


class Word(NamedTuple):
    symbols: np.ndarray  # from 1; 0 is CTC's blank
    poses: np.ndarray  # [frames, 2 hands, 2, 21, 3] normalised; NaN where a hand is absent
    places: np.ndarray  # [frames, 2 hands, 2] in the image


Words = Callable[[np.random.Generator], Word]


class Speller(nn.Module):
    def __init__(self, embedding: Embedding, symbols: int) -> None:
        super().__init__()
        self.embedding = embedding
        self.lstm = nn.LSTM(EMBEDDING_SIZE + 2, _MEMORY, bidirectional=True)
        self.out = nn.Linear(2 * _MEMORY, symbols + 1)

    def frame_features(self, poses: Tensor, places: Tensor) -> Tensor:
        """The sum over the hands that are present, so their order does not matter."""
        present = poses[:, :, 0, 0, 0].isfinite()
        features = poses.new_zeros(*present.shape, EMBEDDING_SIZE + 2)
        features[present] = torch.cat([6 * self.embedding(poses[present]), places[present]], dim=-1)
        return features.sum(dim=1)

    def forward(self, words: Sequence[Word]) -> Tensor:
        """The CTC loss."""
        symbols, poses, places = (
            torch.from_numpy(np.concatenate(p)) for p in zip(*words, strict=True)
        )
        lengths = [len(word.poses) for word in words]
        frames = pad_sequence(
            list(self.frame_features(poses.float(), places.float()).split(lengths))
        )
        states, _ = self.lstm(
            pack_padded_sequence(frames, torch.tensor(lengths), enforce_sorted=False)
        )
        scores = self.out(pad_packed_sequence(states)[0]).log_softmax(dim=-1)
        spelled = torch.tensor([len(word.symbols) for word in words])
        return nn.functional.ctc_loss(
            scores, symbols, torch.tensor(lengths), spelled, zero_infinity=True
        )


def synthetic_words(alphabet: Sequence[np.ndarray]) -> Words:
    """Random words in an alphabet of upright poses, with transitions and a drifting viewpoint."""

    def draw(rng: np.random.Generator) -> Word:
        symbols = rng.choice(len(alphabet), rng.integers(3, 7), replace=False)
        keys = np.stack([alphabet[s][rng.integers(len(alphabet[s]))] for s in symbols])
        # Each letter is held for a frame or more, and then blends into the next.
        times = np.cumsum(rng.uniform((0.5, 1), (3, 2.5), (len(keys), 2)))
        at = np.interp(np.arange(times[-1]), times - times[0], np.repeat(np.arange(len(keys)), 2))
        low, part = at.astype(int), (at % 1).astype(np.float32)[:, None, None, None]
        poses = keys[low] * (1 - part) + keys[np.minimum(low + 1, len(keys) - 1)] * part
        first_view, last_view = rng.normal(0, (0.1, 0.15, 0.25), (2, 3))
        view = np.linspace(first_view, last_view, len(poses))
        left = rng.random() < 0.5
        both = np.full((len(poses), 2, 2, 21, 3), np.nan, np.float32)
        both[:, int(left)] = mirrored(
            varied(rng, turned(poses, view), 0.6), np.full(len(poses), left)
        )
        path = rng.uniform(0.2, 0.8, 2) + rng.normal(0, 0.01, (len(poses), 2, 2)).cumsum(axis=0)
        return Word(symbols + 1, both, path)

    return draw


def recorded_words(phrases: Sequence[Phrase]) -> tuple[Words, int]:
    """Also the number of symbols. The corpus has no world landmarks, so the image's stand in."""
    codes = {c: n + 1 for n, c in enumerate(sorted({c for phrase in phrases for c in phrase.text}))}

    def draw(rng: np.random.Generator) -> Word:
        text, hands = phrases[int(rng.integers(len(phrases)))]
        points = hands.astype(np.float32)
        flat = normalised(np.stack([points, points], axis=2)).reshape(-1, 2, 21, 3)
        flat = varied(rng, mirrored(flat, np.full(len(flat), rng.random() < 0.5)), 0.6)
        symbols = np.array([codes[c] for c in text])
        return Word(symbols, flat.reshape(-1, 2, 2, 21, 3), palm_centre(points)[..., :2])

    return draw, len(codes)
