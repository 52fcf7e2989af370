"""Score a data set or a bag, and give the document that `evaluate` prints."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from crowd_perception.arrays import Floats, Picture
from crowd_perception.errors import InputError
from crowd_perception.evaluation.density import pictures_of
from crowd_perception.frame import Frame
from crowd_perception.io.bag_footage import BagFootage
from crowd_perception.io.bag_labels import read_bag_labels
from crowd_perception.io.bags import is_bag
from crowd_perception.io.datasets import read_dataset
from crowd_perception.io.labels import LabelledPicture
from crowd_perception.pipeline import Pipeline
from crowd_perception.settings import Settings


def labelled_pictures(
    path: Path, settings: Settings, *, every: int, topic: str | None, labels: Path | None
) -> Iterable[tuple[Picture, Floats]]:
    """Each `every`-th picture with its true heads, with unlabelled regions painted grey."""
    if not is_bag(path):
        return pictures_of(read_dataset(path), every=every)
    frames, truth = _labelled_bag(path, settings, every, topic, labels)
    return ((frame.picture, truth(frame).heads) for frame in frames)


def evaluate_video(
    path: Path,
    settings: Settings,
    *,
    fps: float | None,
    every: int,
    levels: Sequence[int] | None,
    topic: str | None,
    labels: Path | None,
) -> dict[str, Any]:
    from crowd_perception.evaluation import video  # only this task needs TrackEval

    if is_bag(path):
        frames, truth = _labelled_bag(path, settings, every, topic, labels)
        scorer = video.Scorer(path.name)
        for result in Pipeline(settings).run(frames):
            scorer.add(truth(result.frame), result.association, result.tracks)
        scores = [scorer.score()]
    else:
        scores = video.evaluate_clips(read_dataset(path), settings, fps=fps, every=every)
    return video.score_document(scores, levels or video.LEVELS)


def _labelled_bag(
    path: Path, settings: Settings, every: int, topic: str | None, labels: Path | None
) -> tuple[Iterable[Frame], Callable[[Frame], LabelledPicture]]:
    footage = BagFootage.open(path, topic=topic, settings=settings)
    if (truth := read_bag_labels(footage, labels)) is None:
        raise InputError(f"{path}: has no crowd/truth topic; give MOTChallenge labels with --labels")
    return islice(tqdm(footage, total=footage.length, unit="frame", disable=None), 0, None, every), truth
