"""Counting and tracking scores on labelled clips."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

import numpy as np
from tqdm import tqdm

from crowd_perception.errors import InputError
from crowd_perception.evaluation.tracking import Tally, TrackingScores, combine, tally_clip
from crowd_perception.frame import Frame, stamp_at
from crowd_perception.io.datasets import Clip
from crowd_perception.pipeline import Pipeline
from crowd_perception.settings import Settings
from crowd_perception.tracking.result import Tracks


@dataclass(frozen=True)
class ClipScore:
    name: str
    frames: int
    truth: int
    unique_count: float
    entries: float
    tally: Tally


@dataclass(frozen=True)
class VideoScores:
    clips: int
    mae: float
    rmse: float
    wrae: float
    """Each clip's |error| ÷ true count, averaged with the clips' frame counts as weights, in per cent."""
    entries_wrae: float
    """The same for Eq. 1 in place of the unique count."""
    tracking: TrackingScores


def evaluate_clips(clips: Sequence[Clip], settings: Settings, *, fps: float) -> list[ClipScore]:
    if stills := [clip.name for clip in clips if len(clip.frames) < 2]:
        raise InputError(f"{stills[0]} is a single picture; score stills with --task density")
    pipeline, scores = Pipeline(settings), []
    for clip in tqdm(clips, unit="clip"):
        frames = (Frame(frame.read(), stamp_at(index, fps)) for index, frame in enumerate(clip.frames))
        results = [(result.tracks, result.association.entries) for result in pipeline.run(frames)]
        scores.append(score_clip(clip, [tracks for tracks, _ in results], entries=results[-1][1]))
    return scores


def score_clip(clip: Clip, tracks: Sequence[Tracks], *, entries: float) -> ClipScore:
    truth = [(frame.ids, frame.heads) for frame in clip.frames]
    tally = tally_clip(truth, [(found.ids, found.positions) for found in tracks])
    people = len(np.unique(np.concatenate([ids for ids, _ in truth])))
    return ClipScore(clip.name, len(clip.frames), people, tracks[-1].unique_count, entries, tally)


def summarise(scores: Sequence[ClipScore]) -> VideoScores:
    truths = np.array([score.truth for score in scores])

    def wrae(counts: Iterable[float]) -> float:
        relative = np.abs(list(counts) - truths) / np.maximum(truths, 1)
        return 100 * float(np.average(relative, weights=[score.frames for score in scores]))

    errors = [score.unique_count for score in scores] - truths
    return VideoScores(
        clips=len(scores),
        mae=float(np.abs(errors).mean()),
        rmse=float(np.sqrt(np.square(errors).mean())),
        wrae=wrae(score.unique_count for score in scores),
        entries_wrae=wrae(score.entries for score in scores),
        tracking=combine([score.tally for score in scores]),
    )


def score_document(scores: Sequence[ClipScore]) -> dict[str, Any]:
    """The scores over all clips, then by scene, then each clip's counts."""

    def flat(clips: Sequence[ClipScore]) -> dict[str, Any]:
        summary = asdict(summarise(clips))
        tracking = summary.pop("tracking")
        return summary | dict(tracking)

    scenes = groupby(scores, lambda score: score.name.partition("/")[0])
    return flat(scores) | {
        "by_scene": {scene: flat(list(clips)) for scene, clips in scenes},
        "by_clip": {
            score.name: {name: getattr(score, name) for name in ("frames", "truth", "unique_count", "entries")}
            for score in scores
        },
    }
