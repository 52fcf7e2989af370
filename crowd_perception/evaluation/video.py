"""Counting and tracking scores on labelled clips, by the protocol of MovingDroneCrowd++."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from tqdm import tqdm

from crowd_perception.association.result import Association
from crowd_perception.errors import InputError
from crowd_perception.evaluation.tracking import People, Tally, TrackingScores, combine, tally_clip
from crowd_perception.frame import Frame, stamp_at
from crowd_perception.io.labels import Clip, LabelledPicture
from crowd_perception.io.recordings import FOLDER_FPS
from crowd_perception.pipeline import Pipeline
from crowd_perception.settings import Settings
from crowd_perception.tracking.result import Tracks

LEVELS = 200, 400, 600  # different people in a clip, at which the density levels D1 to D3 begin


@dataclass(frozen=True)
class ClipScore:
    name: str
    frames: int
    truth: int
    unique_count: float
    entries: float
    tally: Tally
    flow_errors: Sequence[tuple[float, float]] = ()
    """For each pair of matched frames, the errors of its inflow and its outflow."""


@dataclass(frozen=True)
class VideoScores:
    clips: int
    mae: float
    rmse: float
    wrae: float
    """Each clip's |error| ÷ true count, averaged with the clips' frame counts as weights, in per cent."""
    entries_wrae: float
    """The same for Eq. 1 in place of the unique count."""
    miae: float | None
    """The mean |error| of the inflow, over all pairs of matched frames; None if there are none."""
    moae: float | None
    """The same for the outflow."""
    tracking: TrackingScores


def evaluate_clips(clips: Sequence[Clip], settings: Settings, *, fps: float | None, every: int = 1) -> list[ClipScore]:
    """Show the pipeline each `every`-th frame of clips that run at `fps`, and score those frames."""
    if stills := [clip.name for clip in clips if len(clip.frames) < 2]:
        raise InputError(f"{stills[0]} is a single picture; score stills with --task density")
    if any(not (fps or clip.fps) for clip in clips):
        logging.getLogger(__name__).warning("assuming %g frames a second; give the true rate with --fps", FOLDER_FPS)
    pipeline, scores = Pipeline(settings), []
    for clip in tqdm(clips, unit="clip", disable=None):
        results = pipeline.run(frames_of(clip, fps=fps or clip.fps or FOLDER_FPS, every=every))
        scores.append(score_clip(clip, ((result.association, result.tracks) for result in results), every=every))
    return scores


def frames_of(clip: Clip, *, fps: float, every: int = 1) -> Iterable[Frame]:
    return (Frame(clip.frames[index].read(), stamp_at(index, fps)) for index in range(0, len(clip.frames), every))


def score_clip(clip: Clip, results: Iterable[tuple[Association, Tracks]], *, every: int = 1) -> ClipScore:
    """The true count is that of the whole clip, also of the frames in between."""
    scorer = Scorer(clip.name)
    for labelled, (association, tracks) in zip(clip.frames[::every], results, strict=True):
        scorer.add(labelled, association, tracks)
    return replace(scorer.score(), frames=len(clip.frames), truth=true_count(clip))


class Scorer:
    """Takes one clip's results as they come."""

    def __init__(self, name: str) -> None:
        self._shown, self._tracked = Clip(name, name, []), list[People]()
        self._flow_errors: list[tuple[float, float]] = []
        self._reference: set[int] | None = None
        self._totals = 0.0, 0.0

    def add(self, labelled: LabelledPicture, association: Association, tracks: Tracks) -> None:
        if len(labelled.ids) > 2 * len(np.unique(labelled.ids)):
            raise InputError(f"{self._shown.name}: people in one frame share their id; score it with --task density")
        self._shown.frames.append(labelled)
        self._tracked.append((tracks.ids, tracks.positions))
        self._totals = tracks.unique_count, association.entries
        if association.matching:
            before, people = self._reference, set(labelled.ids.tolist())
            if before is not None:
                errors = association.inflow - len(people - before), association.outflow - len(before - people)
                self._flow_errors.append(errors)
            self._reference = people

    def score(self) -> ClipScore:
        shown = self._shown
        tally = tally_clip([(frame.ids, frame.heads) for frame in shown.frames], self._tracked)
        return ClipScore(shown.name, len(shown.frames), true_count(shown), *self._totals, tally, self._flow_errors)


def true_count(clip: Clip, frames: int | None = None) -> int:
    """The different people in a clip, or in its first `frames`."""
    return len(np.unique(np.concatenate([frame.ids for frame in clip.frames[:frames]])))


def summarise(scores: Sequence[ClipScore]) -> VideoScores:
    truths = np.array([score.truth for score in scores])

    def wrae(counts: Iterable[float]) -> float:
        relative = np.abs(list(counts) - truths) / np.maximum(truths, 1)
        return 100 * float(np.average(relative, weights=[score.frames for score in scores]))

    errors = [score.unique_count for score in scores] - truths
    flow_errors = [pair for score in scores for pair in score.flow_errors]
    miae, moae = np.abs(flow_errors).mean(axis=0).tolist() if flow_errors else (None, None)
    return VideoScores(
        clips=len(scores),
        mae=float(np.abs(errors).mean()),
        rmse=float(np.sqrt(np.square(errors).mean())),
        wrae=wrae(score.unique_count for score in scores),
        entries_wrae=wrae(score.entries for score in scores),
        miae=miae,
        moae=moae,
        tracking=combine([score.tally for score in scores]),
    )


def score_document(scores: Sequence[ClipScore], levels: Sequence[int] = LEVELS) -> dict[str, Any]:
    """The scores over all clips, by density level and by scene, then each clip's counts."""

    def flat(clips: Sequence[ClipScore]) -> dict[str, Any]:
        summary = asdict(summarise(clips))
        tracking = summary.pop("tracking")
        return summary | dict(tracking)

    scenes = defaultdict(list)
    for score in scores:
        scenes[score.name.partition("/")[0]].append(score)
    bands = pairwise([0, *sorted(levels), np.inf])
    by_level = [[score for score in scores if low <= score.truth < high] for low, high in bands]
    return flat(scores) | {
        "by_density": {f"D{level}": flat(clips) for level, clips in enumerate(by_level) if clips},
        "by_scene": {scene: flat(clips) for scene, clips in scenes.items()},
        "by_clip": {
            score.name: {name: getattr(score, name) for name in ("frames", "truth", "unique_count", "entries")}
            for score in scores
        },
    }
