"""Measure every figure of docs/accuracy.md, and print its tables."""

import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from tabulate import tabulate

from benchmarks.accuracy import forms, ground, movement, sequences, simulated
from benchmarks.accuracy.ablations import NO_GROUND_MEMORY, VARIANTS, WHOLE
from crowd_perception import DensityStage, Pipeline, Settings, open_footage
from crowd_perception.density.result import Density
from crowd_perception.evaluation.density import pictures_of, score_pictures
from crowd_perception.evaluation.flow import score_centroids
from crowd_perception.evaluation.forecast import evaluate_forecast
from crowd_perception.evaluation.video import (
    ClipScore,
    evaluate_clips,
    frames_of,
    score_clip,
    score_document,
    true_count,
)
from crowd_perception.forecast.forecaster import DensityForecaster
from crowd_perception.io.datasets import read_dataset
from crowd_perception.io.labels import Clip
from crowd_perception.io.walks import like_our_tracks, read_walks
from crowd_perception.simulation.flight import Flight
from crowd_perception.simulation.survey import Survey

STILLS = {
    "ShanghaiTech B": "shanghaitech/part_B/test_data",
    "ShanghaiTech A": "shanghaitech/part_A/test_data",
    "VisDrone val": "visdrone/val",
}
FIRST_TEST_CLIP = "060"  # of DroneCrowd
FPS, JAMS = 2.5, 50
SEED = 900  # of the simulated test flights; none from here to 999 was trained or tuned on


def show(rows: Sequence[dict[str, object]], digits: int = 1) -> None:
    print(tabulate(rows, "keys", "github", floatfmt=f".{digits}f"), end="\n\n", flush=True)


def by_group(label: str, scores: Sequence[ClipScore]) -> list[dict[str, object]]:
    document = score_document(scores)
    groups = document["by_scene"] | {"all": document} | document["by_density"]
    return [
        {"tracker": label, "group": group} | {name: value for name, value in row.items() if not name.startswith("by_")}
        for group, row in groups.items()
    ]


class Bench:
    def __init__(self, material: Path, work: Path, weights: str, empty: Sequence[Path]) -> None:
        self.material, self.data, self.work = material, material / "data", work
        self.weights, self.empty = weights, empty
        self._kept: dict[Path, list[tuple[Clip, list[Density]]]] = {}
        self.settings = Settings(runtime={"weights": weights})

    def flights(self) -> None:
        """Ours and the peers on the same heads."""
        from benchmarks.accuracy.peers import PEERS, score_peer  # only this part needs their package

        scores = defaultdict(list)
        for clip, frames in self._densities(self._split("test")):
            scores["ours"].append(score_clip(clip, VARIANTS[WHOLE].run(frames, self.weights)))
            for peer in PEERS:
                scores[peer.name].append(score_peer(peer, clip, [frame.heads for frame in frames]))
        show([row for label, found in scores.items() for row in by_group(label, found)])
        show([{"clip": one.name, "truth": one.truth, "count": one.unique_count} for one in scores["ours"]])

    def ablations(self) -> None:
        scores = defaultdict(list)
        for clip, frames in self._densities(self._split("test")):
            for name, variant in VARIANTS.items():
                scores[name].append(score_clip(clip, variant.run(frames, self.weights), every=variant.every))
        rows = []
        for name, found in scores.items():
            document = score_document(found)
            parts = {"": document, "walking ": document["by_scene"]["walking"]}
            columns = ("wrae", "entries_wrae", "miae", "hota")
            rows.append({"without": name} | {part + key: row[key] for part, row in parts.items() for key in columns})
        show(rows)

    def returns(self) -> None:
        """Flights that turn half way and come back."""
        simulated.write_flights(simulated.surveys(SEED), self.work / "surveys")
        rows = []
        for root in (self._split("revisit"), self.work / "surveys"):
            for clip, frames in self._densities(root):
                half = len(frames) // 2
                ours, forgetful = (
                    [tracks.unique_count for _, tracks in variant.run(frames, self.weights)]
                    for variant in (VARIANTS[WHOLE], NO_GROUND_MEMORY)
                )
                row = {
                    "clip": f"{root.stem} {clip.name}",
                    "true at turn": true_count(clip, half + 1),
                    "at turn": ours[half],
                }
                rows.append(
                    row | {"true at end": true_count(clip), "at end": ours[-1], "no ground memory": forgetful[-1]}
                )
        show(rows)

    def stills(self) -> None:
        folders = {name: self.data / folder for name, folder in STILLS.items()} | {str(one): one for one in self.empty}
        rows = [
            {"set": name} | vars(score_pictures(pictures_of(read_dataset(path)), self.settings))
            for name, path in folders.items()
        ]
        show(rows, digits=2)

    def rates(self) -> None:
        pipeline, rows = Pipeline(self.settings), []
        videos = {name: open_footage(self.data / "video" / f"{name}.mp4") for name in ("pets_s2l2", "towncentre")}
        videos["speed flight"] = open_footage(self._split("speed").parent / "frames/speed/1", fps=30)
        for name, footage in videos.items():
            full, third = (
                max(result.tracks.unique_count for result in pipeline.run(islice(footage, 0, None, step)))
                for step in (1, 3)
            )
            rows.append(
                {"video": name, "fps": footage.fps, "full": full, "a third": third, "%": 100 * (third / full - 1)}
            )
        show(rows)

    def motion(self) -> None:
        """Simulated people along real trajectories."""
        runs = sorted((self.data / "trajectories/test").glob("*.csv.gz"))
        clips = sorted(path for path in (self.data / "tracks/dronecrowd").iterdir() if path.name >= FIRST_TEST_CLIP)
        simulated.write_real_motion(runs, clips, self.work / "real_motion", SEED)
        show(by_group("ours", evaluate_clips(read_dataset(self.work / "real_motion"), self.settings, fps=FPS)))

    def positions(self) -> None:
        show(list(ground.position_errors(self.work / "bags", SEED)), digits=3)
        show(list(ground.against_pedpy(sorted((self.data / "trajectories/test").glob("juelich*")))))

    def zones(self) -> None:
        show(list(ground.zone_errors(self.work / "bags", SEED, self.weights)))

    def centroids(self) -> None:
        for name in ("VisDrone val", "ShanghaiTech B"):
            scores = score_centroids(pictures_of(read_dataset(self.data / STILLS[name])), self.settings)
            show(
                [
                    {"set": name, "pictures": scores["pictures"], "method": key} | row
                    for key, row in scores["methods"].items()
                ],
                3,
            )

    def forms(self) -> None:
        """It trains six networks briefly."""
        show(list(forms.compare(self.data, self.work)), 3)

    def directions(self) -> None:
        tallies: dict[str, Counter[str]] = defaultdict(Counter)
        for clip, frames in self._densities(self._split("test")):
            tracks = [found for _, found in VARIANTS[WHOLE].run(frames, self.weights)]
            tallies[clip.scene] += movement.filmed_directions(
                clip, frames, tracks, self.settings, walking=clip.scene == "walking"
            )
        clips = sorted(path for path in (self.data / "tracks/dronecrowd").iterdir() if path.name >= FIRST_TEST_CLIP)
        groups = {
            "dronecrowd": list(simulated.dronecrowd_flights(clips[::2], self.work / "tables", SEED).values()),
            "simulated": [Flight.random(SEED + index, frames=20, fps=2.5) for index in range(8)],
            "simulated, standing": [
                Flight.random(SEED + index, frames=15, fps=2.5).surveying(Survey()).model_copy(update={"frames": 30})
                for index in range(3)
            ],
        }
        for (name, flights), telemetry in product(groups.items(), (True, False)):
            found = movement.simulated_directions(flights, self.settings, telemetry=telemetry)
            tallies[name + ", no telemetry" * (not telemetry)] = found
        show(
            [
                {"flights": name} | {key: one[key] for key in ("moving", "right", "standing", "stationary", "unknown")}
                for name, one in tallies.items()
            ]
        )

    def forecasts(self) -> None:
        runs = read_walks(self.data / "trajectories/test")
        noisy = [like_our_tracks(run, np.random.default_rng(SEED)) for run in runs]
        clean, broken = (evaluate_forecast(runs, self.settings, inputs=inputs) for inputs in (runs, noisy))
        rows = clean["runs"] | {f"all {key}": row for key, row in clean["horizons"].items()}
        rows |= {f"noisy tracks {key}": row for key, row in broken["horizons"].items()}
        show([{"run and horizon": name} | row for name, row in rows.items()], 3)
        show(list(sequences.shipped_scores(self.data, self.work)), 3)

    def streams(self) -> None:
        """It trains a small forecaster for each row."""
        show(list(sequences.ablations(self.data, self.work)), 3)

    def onsets(self) -> None:
        pipeline, forecaster = Pipeline(self.settings), DensityForecaster(self.settings)
        runs = read_walks(self.data / "trajectories/test")
        cases = {
            "simulated jams": (
                movement.jam_forecasts(movement.jam_flight(SEED + index), pipeline) for index in range(JAMS)
            ),
            "real trajectories": (
                movement.walks_forecasts(run, forecaster, self.settings.forecast.horizons) for run in runs
            ),
        }
        for name, found in cases.items():
            scores = [movement.onsets(*case) for case in found]
            totals = {level: sum((one[level] for one in scores), Counter()) for level in movement.LEVELS}
            show(
                [
                    {name: level}
                    | {
                        key: one[key]
                        for key in (
                            "onsets",
                            "warned",
                            "warnings",
                            "false",
                            "never",
                            "late",
                            "published warnings",
                            "published false",
                            "published never",
                        )
                    }
                    for level, one in totals.items()
                ]
            )

    def _split(self, name: str) -> Path:
        if not (split := self.work / "flights" / f"{name}.txt").exists():
            renderer = self.material / "bench/make_flights.py"
            subprocess.run([sys.executable, renderer, split.parent], check=True, stdout=sys.stderr)
        return split

    def _densities(self, path: Path) -> Iterator[tuple[Clip, list[Density]]]:
        if path not in self._kept:
            stage, self._kept = DensityStage(self.settings), {path: []}
            for clip in read_dataset(path):
                stage.reset()
                self._kept[path].append((clip, [stage.process(frame) for frame in frames_of(clip, fps=FPS)]))
        return iter(self._kept[path])


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (
        Bench.flights,
        Bench.returns,
        Bench.stills,
        Bench.rates,
        Bench.motion,
        Bench.positions,
        Bench.zones,
        Bench.ablations,
        Bench.centroids,
        Bench.forms,
        Bench.directions,
        Bench.forecasts,
        Bench.streams,
        Bench.onsets,
    )
}


def main(
    material: Annotated[Path, typer.Argument(help="The folder that holds data/ and bench/make_flights.py.")],
    work: Annotated[Path, typer.Argument(help="A folder for the rendered flights, which are used again.")],
    empty: Annotated[list[Path] | None, typer.Option(help="A data set of pictures that show nobody.")] = None,
    part: Annotated[list[str] | None, typer.Option(help=f"Only these of: {', '.join(PARTS)}.")] = None,
    weights: str = "",
) -> None:
    if unknown := set(part or ()) - PARTS.keys():
        raise typer.BadParameter(f"no such part: {unknown.pop()}")
    bench = Bench(material, work, weights, empty or [])
    for name in part or PARTS:
        print(f"## {name}\n")
        PARTS[name](bench)


if __name__ == "__main__":
    typer.run(main)
