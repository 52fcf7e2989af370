"""BoT-SORT and ByteTrack from the `trackers` package, fed our own heads as boxes.

`python -m benchmarks.accuracy.peers SPLIT` searches their settings on flights made from training data.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import supervision
import trackers
import typer

from crowd_perception import DensityStage, Settings
from crowd_perception.density.result import Heads
from crowd_perception.evaluation.tracking import tally_clip
from crowd_perception.evaluation.video import ClipScore, frames_of, summarise, true_count
from crowd_perception.io.datasets import read_dataset
from crowd_perception.io.labels import Clip

FPS = 2.5


@dataclass(frozen=True)
class Peer:
    name: str
    box: float = 40
    """Side of a head's box, px."""
    start: float = 0.6
    """Persons that a head must hold to start a track."""
    confirm: int = 2
    """Frames in a row before a track is reported."""
    memory: float = 4
    """Seconds."""


PEERS = Peer("BoT-SORT", box=90, start=0.4, memory=1), Peer("ByteTrack", box=90, confirm=1, memory=1)
CHOICES = {"box": (28, 40, 60, 90), "start": (0.4, 0.6, 0.8), "confirm": (1, 2, 3), "memory": (1, 4)}


def score_peer(peer: Peer, clip: Clip, heads: Sequence[Heads]) -> ClipScore:
    """Its count is the number of identities that it gives out."""
    kind = trackers.BoTSORTTracker if peer.name == "BoT-SORT" else trackers.ByteTrackTracker
    tracker = kind(
        lost_track_buffer=round(30 * peer.memory),
        frame_rate=FPS,
        track_activation_threshold=peer.start,
        high_conf_det_threshold=peer.start - 0.1,
        minimum_consecutive_frames=peer.confirm,
    )
    tracked = []
    for frame, found in zip(clip.frames, heads, strict=True):
        boxes = np.hstack([found.positions - peer.box / 2, found.positions + peer.box / 2])
        detections = supervision.Detections(boxes, confidence=np.minimum(found.persons, 1))
        result = tracker.update(detections, frame.read()) if peer.name == "BoT-SORT" else tracker.update(detections)
        named = result.tracker_id >= 0
        tracked.append((result.tracker_id[named], result.xyxy[named, :2] + peer.box / 2))
    count = len(np.unique(np.concatenate([ids for ids, _ in tracked])))
    tally = tally_clip([(frame.ids, frame.heads) for frame in clip.frames], tracked)
    return ClipScore(clip.name, len(clip.frames), true_count(clip), count, count, tally)


def best_settings(peer: Peer, flights: Sequence[tuple[Clip, Sequence[Heads]]]) -> Peer:
    """Try each setting's choices in turn, and keep the one with the least WRAE minus HOTA."""
    losses: dict[Peer, float] = {}
    for name, values in CHOICES.items():
        for trial in (replace(peer, **{name: value}) for value in values):
            if trial not in losses:
                scores = summarise([score_peer(trial, clip, heads) for clip, heads in flights])
                losses[trial] = scores.wrae - scores.tracking.hota
                print(f"{trial}: WRAE {scores.wrae:.1f} %, HOTA {scores.tracking.hota:.1f}", flush=True)
        peer = min(losses, key=losses.__getitem__)
    return peer


def main(split: Path, weights: str = "") -> None:
    stage, flights = DensityStage(Settings(runtime={"weights": weights}, density={"camera_motion": False})), []
    for clip in read_dataset(split):
        stage.reset()
        flights.append((clip, [stage.process(frame).heads for frame in frames_of(clip, fps=FPS)]))
    for peer in PEERS:
        print("Best:", best_settings(Peer(peer.name), flights))


if __name__ == "__main__":
    typer.run(main)
