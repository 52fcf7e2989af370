"""The `crowd-perception` command. Each command imports what it needs when it runs, so that --help is quick."""

import json
import logging
import os
import signal
import sys
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from crowd_perception.errors import CrowdPerceptionError, InputError

if TYPE_CHECKING:
    from crowd_perception.settings import Settings

app = typer.Typer(
    help="Count and track people from a moving drone.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

SettingsFile = Annotated[Path | None, Option("--settings", help="A YAML file of settings.")]
Weights = Annotated[
    list[Path] | None, Option(help="A weights file to use instead of the shipped one of its kind; repeat it.")
]
Backend = Annotated[str | None, Option(help="auto (the default), openvino, torch or cuda.")]
Topic = Annotated[str | None, Option(help="The image topic, if a bag has several.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

_EXTRAS = {"huggingface_hub": "train", "trackeval": "evaluate", "jupedsim": "simulate", "onnx": "export"}


class Task(str, Enum):
    VIDEO = "video"
    DENSITY = "density"
    FLOW = "flow"
    FORECAST = "forecast"


@app.command()
def analyze(
    source: Annotated[str, Argument(metavar="INPUT", help="A video, a folder of frames, a ROS bag or a stream's URL.")],
    out: Annotated[Path, Option(help="The folder for the results.")],
    fps: Annotated[float | None, Option(help="Frames a second. A video has its own; a folder gets 2.5.")] = None,
    video: Annotated[bool, Option("--video", help="Also write annotated.mp4, and a frame into the report.")] = False,
    bag: Annotated[bool, Option("--bag", help="Also write the results as a ROS 2 bag.")] = False,
    zones: Annotated[Path | None, Option(help="A GeoJSON file of zones and counting lines.")] = None,
    topic: Topic = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace earlier results in the folder.")] = False,
    settings: SettingsFile = None,
    weights: Weights = None,
    backend: Backend = None,
) -> None:
    """Count and track the people in a recording, and write a report."""
    from crowd_perception import analysis
    from crowd_perception.io.results import REPORT

    chosen = _settings(settings, weights, backend, zones)
    summary = analysis.analyze(
        source, out, fps=fps, topic=topic, settings=chosen, video=video, bag=bag, overwrite=overwrite, progress=True
    )
    print(f"{summary.unique_count:.0f} different people in {summary.frames} frames. Report: {out / REPORT}")
    for alert in summary.alerts:
        where = f" in {alert.zone}" if alert.zone else ""
        worst = f"{alert.peak_level.upper()}, {alert.peak_density:.1f} persons/m2{where}"
        print(f"Alert from {alert.raised:.0f} s, at its worst {worst}")
    if raised := [warning.raised for warning in summary.early_warnings]:
        print(f"Early warnings: {len(raised)}, the first at {min(raised):.0f} s")
    for reason, frames in summary.no_ground_position.items():
        print(f"No ground position in {frames} frames: {reason}")
    for name, frames in summary.unplaced_zones.items():
        logging.warning("%s was not watched in %d frames: the camera's place on the earth was unknown", name, frames)
    if summary.never_in_view:
        logging.warning("never in view: %s", ", ".join(summary.never_in_view))
    if summary.caveat:
        logging.warning("%s", summary.caveat)
    for doubt, frames in summary.doubtful_frames.items():
        logging.warning("%s in %d frames, so the count may be far too low", doubt.replace("_", " "), frames)


@app.command()
def count(
    images: Annotated[list[str], Argument(metavar="IMAGE...")],
    as_json: Json = False,
    settings: SettingsFile = None,
    weights: Weights = None,
    backend: Backend = None,
) -> None:
    """Count the people in each picture."""
    from crowd_perception.density.stage import DensityStage
    from crowd_perception.io.pictures import read_picture

    stage = DensityStage(_settings(settings, weights, backend))
    rows: list[dict[str, Any]] = []
    for image in images:
        try:
            estimate = stage.estimate(read_picture(Path(image)))
        except InputError as error:
            rows.append({"image": image, "count": None, "error": str(error)})
            print(f"error: {error}", file=sys.stderr)
        else:
            rows.append({"image": image, "count": round(estimate.map.count, 2), "doubts": estimate.doubts.names})
            if not as_json:
                print(f"{estimate.map.count:8.1f}  {image}")
            for doubt in estimate.doubts.names:
                logging.warning("%s: %s, so the count may be far too low", image, doubt.replace("_", " "))
    if as_json:
        print(json.dumps(rows, indent=2))
    raise typer.Exit(any("error" in row for row in rows))


@app.command()
def evaluate(
    path: Annotated[
        Path, Argument(help="A labelled data set, a split file such as test.txt, a ROS bag, or tables of id,t,x,y.")
    ],
    task: Annotated[
        Task, Option(help="Score unique counts and tracks, each picture's count, its group centroids, or forecasts.")
    ] = Task.VIDEO,
    fps: Annotated[float | None, Option(min=0.01, max=1000, help="Of the clips; else seqinfo.ini's, or 2.5.")] = None,
    every: Annotated[int, Option(min=1, help="Use only every n-th frame. MovingDroneCrowd++ is scored with 4.")] = 1,
    level: Annotated[
        list[int] | None,
        Option(min=1, help="People at which a density level begins; repeat it. [default: 200 400 600]"),
    ] = None,
    scale: Annotated[float, Option(min=1e-3, help="To forecast: the labels' units of length in a metre.")] = 1.0,
    topic: Topic = None,
    labels: Annotated[Path | None, Option(help="MOTChallenge rows for a bag that holds no truth.")] = None,
    as_json: Json = False,
    settings: SettingsFile = None,
    weights: Weights = None,
    backend: Backend = None,
) -> None:
    """Score the pipeline against labels."""
    from dataclasses import asdict

    from crowd_perception.evaluation import density, flow, forecast, run
    from crowd_perception.evaluation.tables import as_text
    from crowd_perception.io.walks import read_walks

    chosen = _settings(settings, weights, backend)
    if task is Task.VIDEO:
        document = run.evaluate_video(path, chosen, fps=fps, every=every, levels=level, topic=topic, labels=labels)
    elif task is Task.FORECAST:
        document = forecast.evaluate_forecast(read_walks(path, scale=scale, fps=fps), chosen, every=every)
    else:
        pictures = run.labelled_pictures(path, chosen, every=every, topic=topic, labels=labels)
        is_flow = task is Task.FLOW
        document = (
            flow.score_centroids(pictures, chosen) if is_flow else asdict(density.score_pictures(pictures, chosen))
        )
    print(json.dumps(document, indent=2) if as_json else as_text(document))


@app.command()
def train(
    recipe: Annotated[Path, Argument(help="A YAML recipe, such as config/training/shipped.yaml.")],
    data: Annotated[Path, Option(help="The folder that the recipe's data sets are in.")],
    out: Annotated[Path, Option(help="The folder for checkpoints and weights. Give it again to resume.")],
    start: Annotated[str | None, Option(help="Weights to fine-tune: a file, or 'shipped'.")] = None,
) -> None:
    """Train the networks."""
    from crowd_perception.training import run
    from crowd_perception.training.recipe import Recipe
    from crowd_perception.weights import SHIPPED

    initial = SHIPPED if start == "shipped" else Path(start) if start else None
    print(f"Weights: {run.train(Recipe.read(recipe), data=data, out=out, start=initial)}")


@app.command()
def simulate(
    out: Annotated[Path, Argument(help="The folder to write, in the MovingDroneCrowd layout.")],
    flights: Annotated[int, Option(min=1, help="How many, each with another crowd, height and tilt.")] = 1,
    seed: Annotated[int, Option(min=0, help="Seed of the first flight; the others count up from it.")] = 0,
    frames: Annotated[int, Option(min=1, max=20_000, help="Frames of each flight.")] = 50,
    fps: Annotated[float, Option(min=0.5, max=120, help="Frames a second.")] = 2.5,
    survey: Annotated[
        bool, Option("--survey", help="Fly out and back over people who stand, of whom 30 % change. Sets the frames.")
    ] = False,
    packed: Annotated[bool, Option("--packed", help="Fly over people who stand at 1 to 7 a square metre.")] = False,
    jam: Annotated[bool, Option("--jam", help="Fly over people who queue at a gate.")] = False,
    walks: Annotated[bool, Option("--walks", help="Write only a table of id,t,x,y for each, to forecast.")] = False,
    trajectories: Annotated[
        Path | None, Option(help="Walk along this table of id,t,x,y in seconds and metres.")
    ] = None,
    bag: Annotated[
        bool, Option("--bag", help="Write each as a ROS 2 bag with MAVROS telemetry and the truth.")
    ] = False,
    start: Annotated[float, Option(min=0, help="Seconds into the trajectories at which to start.")] = 0,
) -> None:
    """Render labelled flights over simulated crowds."""
    from crowd_perception.simulation.bag import write_bag
    from crowd_perception.simulation.flight import Flight, write_flight, write_walks
    from crowd_perception.simulation.survey import Survey

    if survey + packed + jam + bool(trajectories) > 1:
        raise InputError("give only one of --survey, --packed, --jam and --trajectories")
    for index in range(flights):
        flight = Flight.random(seed + index, frames=frames, fps=fps)
        flight = flight.model_copy(update={"trajectories": trajectories, "start": start})
        flight = flight.surveying(Survey()) if survey else flight.over_packed_crowd() if packed else flight
        flight = flight.over_jam() if jam else flight
        folder = out / f"simulated_{flight.seed}{'.csv' * walks}"
        write = write_walks if walks else write_bag
        folder, people = (folder, write(flight, folder)) if walks or bag else write_flight(flight, out)
        print(f"{folder}: {people} simulated people")


@app.command()
def benchmark(
    source: Annotated[
        str | None, Argument(metavar="[INPUT]", help="As for analyze; else 1080p with 300 simulated people.")
    ] = None,
    frames: Annotated[int, Option(min=1, help="How many to time.")] = 180,
    fps: Annotated[float | None, Option(help="Of a folder of frames.")] = None,
    as_json: Json = False,
    settings: SettingsFile = None,
    weights: Weights = None,
    backend: Backend = None,
) -> None:
    """Time each stage on this machine."""
    from crowd_perception import benchmark

    found = benchmark.benchmark(source, frames, fps=fps, settings=_settings(settings, weights, backend))
    lines = [f"{found['machine']}; {found['picture']} with {found['people_in_view']} people"]
    lines += [f"{name:12}{milliseconds:7.1f} ms a frame" for name, milliseconds in found["stage_ms"].items()]
    lines += [
        f"{found['fps_one_at_a_time']} frames a second one at a time, as a node works; {found['fps']} as analyze works"
    ]
    print(json.dumps(found, indent=2) if as_json else "\n".join([*lines, f"{found['peak_memory_mb']} MB at most"]))


@app.command()
def export(
    out: Annotated[Path, Argument(help="The folder to write.")], settings: SettingsFile = None, weights: Weights = None
) -> None:
    """Write the networks as ONNX, for TensorRT and other runtimes."""
    from crowd_perception.runtime import export

    for path, difference in export.export(_settings(settings, weights, None), out):
        print(f"{path}: within {difference:.0e} of torch")


@app.command()
def migrate(
    bag: Annotated[Path, Argument(help="A ROS 2 bag of an earlier release's messages.")],
    out: Annotated[Path, Argument(help="The bag folder to write.")],
) -> None:
    """Copy a bag, with our messages brought up to this release's definitions."""
    from crowd_perception.io.messages.migration import migrate_bag

    print(f"{out}: {migrate_bag(bag, out)} messages")


def _settings(
    path: Path | None, weights: list[Path] | None, backend: str | None, zones: Path | None = None
) -> "Settings":
    from crowd_perception.settings import Settings
    from crowd_perception.weights import networks_in

    values = (Settings.read(path) if path else Settings()).model_dump()
    values["runtime"] |= {"backend": backend} if backend else {}
    for file in weights or ():
        held = networks_in(file)
        values["flow" if "centroid" in held else "forecast" if "forecaster" in held else "runtime"]["weights"] = str(
            file
        )
    values["safety"] |= {"zones": str(zones)} if zones else {}
    return Settings.parse(values, "options")


def main() -> None:
    logging.basicConfig(format="warning: %(message)s")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # its notes on damaged pictures repeat our errors
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the result files are closed, as after Ctrl-C
    try:
        app(prog_name="crowd-perception")
    except (CrowdPerceptionError, OSError) as error:
        sys.exit(f"error: {error}")
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        sys.exit(f"error: {error.name} is not installed; in the checkout, run: pip install '.[{_EXTRAS[error.name]}]'")
