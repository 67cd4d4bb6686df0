"""Our tracker's back end: follows known hands with the landmark network, and searches for more."""

from __future__ import annotations

import itertools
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
from gmae_core.hands.track import Track
from gmae_core.settings import TrackerSettings

KEEP_PRESENCE, _SURE_PRESENCE = 0.5, 0.8
LOOKOUT_HANDS = 4  # open hands beyond `max_hands`
# A new hand's evidence is the sum of the two networks' log-odds. Ears, noses and folds of cloth
# can convince either one, but seldom both; zoomed views show more of them.
_EVIDENCE_NEAR_LOST, _EVIDENCE_ZOOMED = -0.5, 4.2
_CLOSE_UP_PALM = 0.75  # stands for the detector's score where the detector has no say
_FAST_CAMERA_S, _SLOW_CAMERA_S = 0.048, 0.15
_RECOVERY_FRAMES, _HIDDEN_S = 4, 0.6
_PARTNER_PALM, _EVIDENCE_BESIDE = 0.5, 3.0
_BESIDE_VIEWS = ((0.0, 3.5), (1.1, 2.4), (-1.1, 2.4), (0.9, 1.9))  # shift and width, in regions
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


class OnnxFinder:
    def __init__(self, settings: TrackerSettings, lookout: bool = False) -> None:
        self._max_hands, self._spare = settings.max_hands, LOOKOUT_HANDS * lookout
        self._palms = PalmDetector(settings.device)
        self._landmarks = LandmarkModel(settings.device)
        self._keys, self._newest_key = itertools.count(1), 0
        self.palm_searches = 0
        self.reset()

    @property
    def device(self) -> str:
        return self._landmarks.network.device

    def reset(self) -> None:
        self._tracks: list[Track] = []
        self._lost: list[tuple[Track, int]] = []  # as it would be now; frames since it was seen
        self._beside: list[tuple[float, float]] = []
        self._plan: SearchPlan | None = None
        self._room = self._max_hands

    def find(self, rgb: np.ndarray, interval_s: float) -> list[Sighting]:
        if self._plan is None:
            self._plan = SearchPlan(rgb)
            self._effort = _THOROUGH
            self._search_first_frame(rgb)
        else:
            slow, self._room = interval_s > _SLOW_CAMERA_S, self._max_hands + self._spare
            self._effort = _THOROUGH if slow else _THRIFTY
            self._follow(rgb, may_carry=interval_s < _FAST_CAMERA_S)
            self._recover(rgb, interval_s)
            if not self._full:
                self._search_beside_newest(rgb)
                for view in self._plan.views(rgb, [track.region for track in self._tracks], slow):
                    self._search(rgb, view)
            self._tracks[self._max_hands :] = [
                t for t in self._tracks[self._max_hands :] if t.is_open
            ]
        return [track.sighting for track in self._tracks]

    @property
    def _full(self) -> bool:
        return len(self._tracks) >= self._room

    def _follow(self, rgb: np.ndarray, may_carry: bool) -> None:
        previous, self._tracks = self._tracks, []
        neighbours = previous + [track for track, _ in self._lost]
        answers = []
        for track in previous:
            beside = next((t for t in neighbours if t is not track and track.is_near(t)), None)
            if beside:
                found = self._look(
                    rgb, track.ahead, track.side, beside if beside in previous else None
                )
                found = found and found.continuing(track, echoed=True)
            elif may_carry and (found := track.carried_to(rgb)):
                found = found.continuing(track, echoed=True)
            elif found := self._look(rgb, track.ahead):
                found = found.continuing(track, echoed=False)
                found = found.remembering(track, rgb) if may_carry else found
            answers.append((track, found))
        # Where two tracks have fallen on one hand, the one that had to move less keeps it.
        answers.sort(key=lambda answer: answer[1].apart_px(answer[0]) if answer[1] else 0)
        for track, found in answers:
            if found and self._is_new(found):
                self._tracks.append(found)
            else:
                self._lost.append((track.coasting(), 0))
        order = [track.key for track in previous]
        self._tracks.sort(key=lambda track: order.index(track.key))

    def _recover(self, rgb: np.ndarray, interval_s: float) -> None:
        """Search closely around each hand that was just lost, and longer for one that is hidden."""
        lost, self._lost = self._lost, []
        for track, frames in lost:
            cover = next((other for other in self._tracks if track.is_near(other)), None)
            if frames and cover and self._uncover(rgb, track, cover):
                continue
            view = View(track.region.x, track.region.y, 3.5 * track.region.side)
            hidden = cover and cover.side != track.side and frames * interval_s < _HIDDEN_S
            if not self._search(rgb, view, _EVIDENCE_NEAR_LOST, _THOROUGH.min_palm) and (
                frames + 1 < _RECOVERY_FRAMES or hidden
            ):
                self._lost.append((track.coasting(), frames + 1))

    def _search_beside_newest(self, rgb: np.ndarray) -> None:
        """A few times for each new track, since hands come in pairs."""
        if not self._tracks:
            return
        newest = self._tracks[-1]
        if newest.key > self._newest_key:
            self._newest_key, self._beside = newest.key, list(_BESIDE_VIEWS)
        if self._beside and len(self._tracks) == 1:
            (shift, width), region = self._beside.pop(0), newest.region
            # A right hand's partner is on the image's right.
            x = region.x + newest.side * shift * region.side
            view = View(x, region.y, min(width * region.side, rgb.shape[1]))
            self._search(rgb, view, _EVIDENCE_BESIDE, _THOROUGH.min_palm)

    def _uncover(self, rgb: np.ndarray, track: Track, cover: Track) -> bool:
        """Ask for the hidden hand by its side, where it would be by now."""
        if self._full or cover.side == track.side:
            return False
        found = self._look(rgb, track.region, track.side, cover)
        if found and found.sighting.confidence > _SURE_PRESENCE and self._is_new(found):
            self._tracks.append(replace(found.continuing(track, echoed=True), step=track.step))
            return True
        return False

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

    def _search(
        self, rgb: np.ndarray, view: View, needed: float | None = None, min_palm: float = 0
    ) -> bool:
        """Track the new hands in a view. True if there were any."""
        if self._full:
            return False
        if needed is None:
            needed = (
                _EVIDENCE_ZOOMED
                if view.width < 0.9 * rgb.shape[1]
                else self._effort.whole_view_evidence
            )
        self.palm_searches += 1
        before = len(self._tracks)
        for score, region in self._palms.detect(rgb, view, min_palm or self._effort.min_palm):
            # A weak detection on a tracked hand is that hand; a strong one may be its partner.
            most_overlap = 0.45 if score > (0.45 if view.shape == QUICK else 0.6) else 0.1
            if self._full or any(region.overlap(t.region) > most_overlap for t in self._tracks):
                continue
            if found := self._settle(rgb, region, score, needed, passes=2):
                self._tracks.append(found)
        return len(self._tracks) > before

    def _settle(
        self, rgb: np.ndarray, region: Region, palm: float, needed: float, passes: int
    ) -> Track | None:
        """Re-centre on the landmarks, as tracking would: a true hand survives, most others fade."""
        hint, partner = 0, None
        for left in reversed(range(passes)):
            found = self._look(rgb, region, hint, partner)
            twin = found and next((t for t in self._tracks if found.is_same_hand(t)), None)
            if twin and not hint and palm > _PARTNER_PALM:  # It slid onto a known hand.
                hint, partner = -twin.side, twin
                found = self._look(rgb, region, hint, partner)
            if found is None or not self._is_new(found):
                return None
            evidence = _log_odds(palm) + _log_odds(found.sighting.confidence)
            hoped = _UPRIGHT_BONUS * found.is_upright + left * self._effort.gain_per_pass
            if evidence + hoped < needed or (hint and found.sighting.confidence < _SURE_PRESENCE):
                return None
            region = found.region
        return found

    def _look(
        self, rgb: np.ndarray, region: Region, hint: int = 0, beside: Track | None = None
    ) -> Track | None:
        """With a `hint`, for that side's hand next to the one `beside` it."""
        sighting = self._landmarks.locate(rgb, region, hint)
        if sighting.confidence < KEEP_PRESENCE:
            return None
        after = Region.around_landmarks(sighting.landmarks)
        rightness = (hint + 1) / 2 if hint else sighting.rightness
        found = Track(
            replace(sighting, track=next(self._keys), rightness=rightness), after, rightness - 0.5
        )
        confirmed = hint * (sighting.rightness - 0.5) > 0
        if after.side < _MIN_REGION_PX or (beside and found.is_a_ghost_of(beside, confirmed)):
            return None
        return found

    def _is_new(self, found: Track) -> bool:
        return not any(found.is_same_hand(track) for track in self._tracks)


def _log_odds(probability: float) -> float:
    return math.log((probability + 1e-6) / (1 - probability + 1e-6))


def _is_shown(track: Track, rgb: np.ndarray) -> bool:
    """Whether this is probably the hand that the photo was taken for, and not an idle one."""
    large = hand_size(track.sighting.landmarks) > 0.3 * max(rgb.shape)
    return track.is_upright or track.is_aimed or large
