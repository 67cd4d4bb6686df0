"""Our tracker's back end: follows known hands with the landmark network, and searches for more."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gmae_core.hands.hand import Sighting, hand_size
from gmae_core.hands.landmarks import LandmarkModel
from gmae_core.hands.palm import QUICK, PalmDetector, View
from gmae_core.hands.pixels import brightened, without_colour
from gmae_core.hands.region import Region
from gmae_core.hands.search import TILE_ZOOMS, SearchPlan, tiles, whole_view
from gmae_core.settings import TrackerSettings

KEEP_PRESENCE = 0.5
# A new hand's evidence is the sum of the two networks' log-odds. Ears, noses and folds of cloth
# can convince either one, but seldom both; zoomed views show more of them.
_EVIDENCE_NEAR_LOST, _EVIDENCE_ZOOMED = -0.5, 4.2
_CLOSE_UP_PALM = 0.75  # stands for the detector's score where the detector has no say
_SLOW_CAMERA_S = 0.15
_RECOVERY_FRAMES = 4
_MIN_REGION_PX = 8
_UPRIGHT_BONUS = 0.6  # People raise the hand that they gesture with; false hands lie any way.
_STILL_ROUNDS: tuple[tuple[tuple[float, ...], Callable[[np.ndarray], np.ndarray]], ...] = (
    ((1.5, 2.3), np.asarray),
    ((1.6, 2.6), without_colour),
    ((1.4, 2.4), brightened),
    ((4.0,), np.asarray),
)


@dataclass(frozen=True)
class _Effort:
    min_palm: float  # the least score that is worth a look
    gain_per_pass: float  # the most evidence that one more pass is expected to add
    whole_view_evidence: float


# A fast stream follows up fewer palms, since its next frames give more chances. It asks less of
# those, since hands come into view blurred.
_THOROUGH, _THRIFTY = _Effort(0.3, 99.0, 3.4), _Effort(0.42, 2.5, 1.7)


@dataclass(frozen=True)
class _Track:
    sighting: Sighting
    region: Region
    step: tuple[float, float] = (0.0, 0.0)  # pixels moved since the previous frame


class OnnxFinder:
    def __init__(self, settings: TrackerSettings) -> None:
        self._max_hands = settings.max_hands
        self._palms = PalmDetector(settings.device)
        self._landmarks = LandmarkModel(settings.device)
        self.palm_searches = 0
        self.reset()

    @property
    def device(self) -> str:
        return self._landmarks.network.device

    def reset(self) -> None:
        self._tracks: list[_Track] = []
        self._lost: list[tuple[Region, int]] = []  # where, and for how many more frames to look
        self._plan: SearchPlan | None = None

    def find(self, rgb: np.ndarray, interval_s: float) -> list[Sighting]:
        if self._plan is None:
            self._plan = SearchPlan(rgb)
            self._effort = _THOROUGH
            self._search_first_frame(rgb)
        else:
            self._effort = _THOROUGH if interval_s > _SLOW_CAMERA_S else _THRIFTY
            self._follow(rgb)
            self._recover(rgb)
            if not self._full:
                tracked = [track.region for track in self._tracks]
                for view in self._plan.views(rgb, tracked, interval_s > _SLOW_CAMERA_S):
                    self._search(rgb, view)
        return [track.sighting for track in self._tracks]

    @property
    def _full(self) -> bool:
        return len(self._tracks) >= self._max_hands

    def _follow(self, rgb: np.ndarray) -> None:
        previous, self._tracks = self._tracks, []
        for track in previous:
            old, (dx, dy) = track.region, track.step
            ahead = old
            if math.hypot(dx, dy) > 0.13 * old.side:  # A fast hand would leave its old region.
                ahead = replace(old, x=old.x + 0.7 * dx, y=old.y + 0.7 * dy)
            found = self._look(rgb, ahead)
            if found is None:
                self._lost.append((ahead, _RECOVERY_FRAMES))
            elif self._is_new(found):
                step = found.region.x - old.x, found.region.y - old.y
                self._tracks.append(_Track(found.sighting, found.region, step))

    def _recover(self, rgb: np.ndarray) -> None:
        """Search closely around each hand that was just lost, for a few frames."""
        lost, self._lost = self._lost, []
        for region, frames in lost:
            view = View(region.x, region.y, 3.5 * region.side)
            if not self._search(rgb, view, _EVIDENCE_NEAR_LOST) and frames > 1:
                self._lost.append((region, frames - 1))

    def _search_first_frame(self, rgb: np.ndarray) -> None:
        """Until there is a hand: the whole view, zoomed out, zoomed in, then as a close-up."""
        height, width = rgb.shape[:2]
        zoomed = tiles(width, height, TILE_ZOOMS[0]) or tiles(width, height, 1.5)
        for views in ([whole_view(width, height)], [whole_view(width, height, 0.55)], zoomed):
            for view in views:
                self._search(rgb, view)
            if self._tracks:
                return
        self._try_close_up(rgb)

    def find_in_still(self, rgb: np.ndarray) -> list[Sighting]:
        """There is no next frame to try again in, so go on until a raised hand is found."""
        self.find(rgb, 0.0)
        height, width = rgb.shape[:2]
        for zooms, retouch in _STILL_ROUNDS:
            if self._full or any(_is_shown(track, rgb) for track in self._tracks):
                break
            image = retouch(rgb)
            for view in (view for zoom in zooms for view in tiles(width, height, zoom)):
                self._search(image, view)
        return [track.sighting for track in self._tracks]

    def _try_close_up(self, rgb: np.ndarray) -> None:
        """The detector misses hands that fill the image, so ask the landmark network itself."""
        height, width = rgb.shape[:2]
        for quarter in (0, 1, -1, 2):
            guess = Region(width / 2, height / 2, 1.5 * max(width, height), quarter * math.pi / 2)
            found = self._settle(rgb, guess, _CLOSE_UP_PALM, _EVIDENCE_ZOOMED, passes=3)
            if found and hand_size(found.sighting.landmarks) > 0.5 * max(width, height):
                self._tracks.append(found)
                return

    def _search(self, rgb: np.ndarray, view: View, needed: float | None = None) -> bool:
        """Track the new hands in a view. True if there were any."""
        if self._full:
            return False
        if needed is None:
            needed = (
                _EVIDENCE_ZOOMED
                if view.width < 0.9 * rgb.shape[1]
                else self._effort.whole_view_evidence
            )
        min_palm = self._effort.min_palm if needed > 0 else _THOROUGH.min_palm
        self.palm_searches += 1
        before = len(self._tracks)
        for score, region in self._palms.detect(rgb, view, min_palm):
            # A weak detection on a tracked hand is that hand; a strong one may be its partner.
            most_overlap = 0.45 if score > (0.45 if view.shape == QUICK else 0.6) else 0.1
            if self._full or any(region.overlap(t.region) > most_overlap for t in self._tracks):
                continue
            if found := self._settle(rgb, region, score, needed, passes=2):
                self._tracks.append(found)
        return len(self._tracks) > before

    def _settle(
        self, rgb: np.ndarray, region: Region, palm: float, needed: float, passes: int
    ) -> _Track | None:
        """Re-centre on the landmarks, as tracking would: a true hand survives, most others fade."""
        for left in reversed(range(passes)):
            found = self._look(rgb, region)
            if found is None or not self._is_new(found):
                return None
            evidence = _log_odds(palm) + _log_odds(found.sighting.confidence)
            if (
                evidence + _UPRIGHT_BONUS * _is_upright(found) + left * self._effort.gain_per_pass
                < needed
            ):
                return None
            region = found.region
        return found

    def _look(self, rgb: np.ndarray, region: Region) -> _Track | None:
        sighting = self._landmarks.locate(rgb, region)
        if sighting.confidence < KEEP_PRESENCE:
            return None
        after = Region.around_landmarks(sighting.landmarks)
        return _Track(sighting, after) if after.side >= _MIN_REGION_PX else None

    def _is_new(self, found: _Track) -> bool:
        """Two hands may share a region, but not their landmarks."""
        points = found.sighting.landmarks[:, :2]
        for track in self._tracks:
            apart = np.linalg.norm(points - track.sighting.landmarks[:, :2], axis=1).mean()
            size = max(found.region.side, track.region.side)
            same_side = abs(found.sighting.rightness - track.sighting.rightness) < 0.6
            if apart < 0.12 * size or (same_side and found.region.overlap(track.region) > 0.4):
                return False
        return True


def _log_odds(probability: float) -> float:
    return math.log((probability + 1e-6) / (1 - probability + 1e-6))


def _is_upright(track: _Track) -> bool:
    return abs(track.region.angle) < math.pi / 3


def _is_shown(track: _Track, rgb: np.ndarray) -> bool:
    """Whether this is probably the hand that the photo was taken for, and not an idle one."""
    return _is_upright(track) or hand_size(track.sighting.landmarks) > 0.3 * max(rgb.shape)
