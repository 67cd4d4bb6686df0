"""CPU time a frame, side by side with MediaPipe."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np

from gmae_core.bench.agreement import Agreement
from gmae_core.bench.scenes import FPS, Footage, Frames, panning
from gmae_core.hands.hand import Hand
from gmae_core.hands.mediapipe_finder import MediapipeFinder, sightings_of
from gmae_core.hands.tracker import HandTracker
from gmae_core.progress import progress
from gmae_core.recognizer import Recognizer
from gmae_core.settings import Device, TrackerSettings

_BLOCK = 30  # frames that each contender takes in turn, so that drift in speed hits all alike
Row = dict[str, Any]


def speed_table(footage: Footage, device: Device) -> Iterator[Row]:
    scenes: list[tuple[str, Callable[[], Frames], int, int]] = [
        ("one hand, max_hands=1", footage.one_hand, 1, 2),
        ("one hand, max_hands=2", footage.one_hand, 2, 3),
        ("two hands", footage.two_hands, 2, 2),
        ("nobody", footage.nobody, 2, 3),
        ("all three stages, one hand", footage.one_hand, 2, 2),
    ]
    for pans, (name, frames, max_hands, target) in progress(
        list(itertools.product((False, True), scenes)), "Scenes"
    ):
        ours: Callable[[np.ndarray, float], Any] = HandTracker(max_hands, device=device).process
        if name.startswith("all"):
            ours = partial(_hands_after_all_stages, Recognizer(max_hands=max_hands, device=device))
        row = _race(ours, max_hands, panning(frames()) if pans else frames())
        yield {"scene": f"{name}, panning" if pans else name, "target": target} | row


def _hands_after_all_stages(recognizer: Recognizer, rgb: np.ndarray, stamp_s: float) -> list[Hand]:
    return recognizer.process(rgb, stamp_s).hands


def _race(ours: Callable[[np.ndarray, float], Any], max_hands: int, frames: Frames) -> Row:
    full, lite = (
        MediapipeFinder(TrackerSettings(max_hands=max_hands), s) for s in ("full", "lite")
    )
    contenders = {"ours": ours, "full": full.detect, "lite": lite.detect}
    seconds, agreement, count = dict.fromkeys(contenders, 0.0), Agreement(), 0
    numbered = enumerate(frames)
    while block := list(itertools.islice(numbered, _BLOCK)):
        results = {}
        for name, process in contenders.items():
            start_s = time.process_time()
            results[name] = [process(rgb, index / FPS) for index, rgb in block]
            seconds[name] += time.process_time() - start_s
        count += len(block)
        for hands, result in zip(results["ours"], results["full"], strict=True):
            agreement.add(hands, sightings_of(result, block[0][1]))
    milliseconds = {f"{name}_ms": 1e3 * total / count for name, total in seconds.items()}
    return {"ratio": seconds["full"] / seconds["ours"]} | milliseconds | agreement.row()


def entry_table(footage: Footage, device: Device) -> Iterator[Row]:
    """Frames until a near hand that appears is reported, counting the one it appears in."""
    tracker = HandTracker(2, device=device)
    first = next(footage.one_hand())
    points = tracker.process_still(first)[0].landmarks[:, :2]
    centre, side = (
        (points.min(axis=0) + points.max(axis=0)) / 2,
        int(1.4 * np.ptp(points, axis=0).max()),
    )
    hand = cv2.resize(cv2.getRectSubPix(first, (side, side), centre.tolist()), (280, 280))
    for pans, beside in itertools.product((False, True), repeat=2):
        delays = []
        for appears in range(12, 24):  # every phase of the search's cycle
            tracker.reset()
            scene = _with_hand(footage.one_hand() if beside else footage.nobody(), hand, appears)
            for index, rgb in enumerate(panning(scene) if pans else scene):
                found = len(tracker.process(rgb, index / FPS)) > beside
                if index >= appears and (found or index == appears + FPS):
                    delays.append(index - appears + 1)
                    break
        yield {
            "a hand enters": "beside a tracked one" if beside else "an empty view",
            "camera": "panning" if pans else "fixed",
            "mean_frames": float(np.mean(delays)),
            "worst_frames": max(delays),
        }


def _with_hand(frames: Frames, hand: np.ndarray, appears: int) -> Frames:
    for index, rgb in enumerate(frames):
        shown = rgb.copy()
        if index >= appears:
            shown[200:480, 820:1100] = hand
        yield shown
