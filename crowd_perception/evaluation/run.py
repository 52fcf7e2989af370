"""Score a data set or a bag, and give the document that `evaluate` prints."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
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
from crowd_perception.io.labels import Clip, LabelledPicture
from crowd_perception.pipeline import Pipeline
from crowd_perception.settings import Settings


def labelled_pictures(
    path: Path, settings: Settings, *, every: int, topic: str | None, labels: Path | None
) -> Iterable[tuple[Picture, Floats]]:
    """Each `every`-th picture with its true heads, with unlabelled regions painted grey."""
    if not is_bag(path):
        return pictures_of(_clips(path, topic, labels), every=every)
    frames = islice(_labelled_bag(path, settings, topic, labels), 0, None, every)
    return ((frame.picture, truth.heads) for frame, truth in frames)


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
        whole, scorer = Clip(path.name, path.name, []), video.Scorer(path.name)

        def frames() -> Iterator[Frame]:
            for frame, truth in _labelled_bag(path, settings, topic, labels):
                whole.frames.append(truth)
                yield frame

        for index, result in enumerate(Pipeline(settings).run(islice(frames(), 0, None, every))):
            scorer.add(whole.frames[index * every], result.association, result.tracks)
        scores = [replace(scorer.score(), frames=len(whole.frames), truth=video.true_count(whole))]
    else:
        scores = video.evaluate_clips(_clips(path, topic, labels), settings, fps=fps, every=every)
    return video.score_document(scores, levels or video.LEVELS)


def _clips(path: Path, topic: str | None, labels: Path | None) -> list[Clip]:
    if topic or labels:
        raise InputError(f"{path}: --topic and --labels are for bags; a data set holds its own labels")
    return read_dataset(path)


def _labelled_bag(
    path: Path, settings: Settings, topic: str | None, labels: Path | None
) -> Iterator[tuple[Frame, LabelledPicture]]:
    footage = BagFootage.open(path, topic=topic, settings=settings)
    if (truth := read_bag_labels(footage, labels)) is None:
        raise InputError(f"{path}: has no crowd/truth topic; give MOTChallenge labels with --labels")
    return ((frame, truth(frame)) for frame in tqdm(footage, total=footage.length, unit="frame", disable=None))
