"""Group directions, and early warnings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from crowd_perception.arrays import Floats, Ints, Mask
from crowd_perception.density.result import Density
from crowd_perception.flow.result import Direction, Flow
from crowd_perception.flow.stage import FlowStage
from crowd_perception.forecast.forecaster import DensityForecaster, raster_for
from crowd_perception.forecast.inputs import CELL, MEMORY, density_of
from crowd_perception.forecast.result import Forecast
from crowd_perception.forecast.stage import LEAST_HISTORY
from crowd_perception.frame import SECOND, Frame, stamp_at
from crowd_perception.geometry.homography import transform
from crowd_perception.geometry.lens import Lens
from crowd_perception.geometry.pose import CameraPose, Location
from crowd_perception.io.labels import Clip
from crowd_perception.io.walks import Walks
from crowd_perception.pipeline import Pipeline
from crowd_perception.result import FrameResult
from crowd_perception.safety.early import EarlyWarnings
from crowd_perception.safety.onsets import LIKELY, chances, surroundings
from crowd_perception.settings import Settings
from crowd_perception.simulation.bag import ORIGIN
from crowd_perception.simulation.flight import Flight, SimulatedFrame, fly, paths_of
from crowd_perception.tracking.assignment import nearest_points
from crowd_perception.tracking.result import Tracks
from crowd_perception.tracking.walkers import STATURE

MOVING, STANDING = 0.3, 0.1  # m/s
LEVELS, ZONE = (2, 3, 4), 2.0
BELOW, ABOVE, AHEAD, VALID = 5, 3, 3, 15  # s
RATE = 5  # samples of the truth a second


def flown(
    flight: Flight, pipeline: Pipeline, *, telemetry: bool = True
) -> Iterator[tuple[SimulatedFrame, FrameResult]]:
    shots = list(fly(flight))

    def location(shot: SimulatedFrame) -> Location:
        camera = shot.camera
        rotation = (np.linalg.inv(camera.intrinsics) @ camera.matrix)[:, :3].T
        return Location(CameraPose(camera.position, rotation, Lens(camera.size, camera.intrinsics), 1.6, ORIGIN), "")

    frames = (
        Frame(shot.picture, stamp_at(index, flight.fps), location=location(shot) if telemetry else Location())
        for index, shot in enumerate(shots)
    )
    return zip(shots, pipeline.run(frames), strict=True)


def judge(flow: Flow, heads: Floats, speeds: Floats, ways: Floats, tally: Counter[str]) -> None:
    """A group's members are the true heads within its circle that are nearest it. Velocities are NaN if unknown."""
    if not flow.groups or not len(heads):
        return
    distances, nearest = (one[:, 0] for one in nearest_points(heads, np.array([one.pixel for one in flow.groups]), 1))
    for index, group in enumerate(flow.groups):
        members = (nearest == index) & (distances < 1.5 * group.pixel_radius) & np.isfinite(speeds[:, 0])
        if members.any():
            speed, way = np.hypot(*speeds[members].mean(axis=0)), ways[members].mean(axis=0)
            off = (round(np.degrees(np.arctan2(*way)) / 45) - (group.direction - Direction.NORTH) + 4) % 8 - 4
            if speed > MOVING:
                tally.update(moving=1, right=int(group.direction >= Direction.NORTH and abs(off) <= 1))
            elif np.linalg.norm(speeds[members], axis=1).mean() < STANDING:
                tally.update(standing=1, stationary=int(group.direction is Direction.STATIONARY))
                tally.update(unknown=int(group.direction is Direction.UNKNOWN))


def _earlier(ids: Floats, then_ids: Floats, then: Floats) -> Floats:
    places, (_, now, before) = np.full((len(ids), 2), np.nan), np.intersect1d(ids, then_ids, return_indices=True)
    places[now] = then[before]
    return places


def simulated_directions(flights: Iterable[Flight], settings: Settings, *, telemetry: bool) -> Counter[str]:
    """True velocities are those of the last second or so."""
    pipeline, tally = Pipeline(settings), Counter[str]()
    for flight in flights:
        shots, back = [], round(flight.fps)
        for shot, result in flown(flight, pipeline, telemetry=telemetry):
            shots.append(shot)
            if len(shots) > back + 1:
                speeds = (
                    (shot.places - _earlier(shot.ids, shots[-1 - back].ids, shots[-1 - back].places))
                    * flight.fps
                    / back
                )
                ahead = shot.camera.project(np.column_stack([shot.places + 0.1 * speeds, shot.head_heights]))[0]
                judge(result.flow, shot.heads, speeds, speeds if telemetry else (ahead - shot.heads) * [1, -1], tally)
    return tally


def filmed_directions(
    clip: Clip, frames: Sequence[Density], tracks: Sequence[Tracks], settings: Settings, *, walking: bool
) -> Counter[str]:
    """The labels give true velocities once the measured camera motion is out. People in the other clips stand."""
    stage, tally, back = FlowStage(settings), Counter[str](), 2
    for index, (frame, found) in enumerate(zip(frames, tracks, strict=True)):
        flow, now, then = stage.process(frame, found), clip.frames[index], clip.frames[index - back]
        if (
            index > back
            and len(frame.heads)
            and (step := frame.motion.from_earlier(frames[index - back].motion)) is not None
        ):
            moved = now.heads - _earlier(now.ids, then.ids, transform(step, then.heads))
            seconds = (frame.stamp - frames[index - back].stamp) / SECOND
            speeds = walking * moved / seconds * STATURE / np.median(frame.heads.sizes)
            judge(flow, now.heads, speeds, speeds * [1, -1], tally)
    return tally


def onsets(places: Sequence[Floats], forecasts: Sequence[Forecast]) -> dict[int, Counter[str]]:
    """Score the warnings for the 2 × 2 m zones in view. `places` are the true ones, RATE times a second.

    An onset is warned of if its zone has a warning from VALID to AHEAD seconds before it. A run of warnings is false
    if its zone is never above the level for ABOVE seconds, from their start until VALID seconds after. It is late if
    the zone is above already, and "never" if it is not above even for a moment.
    The published warnings are judged alike, each in the square around its place.
    """
    forecasts, tallies = [one for one in forecasts if not one.reason], {level: Counter[str]() for level in LEVELS}
    everybody = np.vstack(places)
    zones = np.unique(everybody[np.isfinite(everybody[:, 0])] // ZONE, axis=0)
    truth = np.array([(here[:, None] // ZONE == zones).all(axis=2).sum(axis=0) for here in places]) / ZONE**2
    times = np.array([one.stamp for one in forecasts]) / SECOND
    foreseen = np.array([_in_zones(one, (zones + 0.5) * ZONE) for one in forecasts])
    watched = np.isfinite(foreseen[:, 0]).mean(axis=0) > 0.8
    for level, tally in tallies.items():
        warned = np.array([_chances(one, (zones + 0.5) * ZONE, level) for one in forecasts]) >= LIKELY
        for above, warns in zip((truth >= level).T[watched], warned.T[watched], strict=True):
            lasting = _lasting(above)
            for start in lasting[(lasting >= (times[0] + AHEAD) * RATE) & (lasting <= (times[-1] + AHEAD) * RATE)]:
                if not above[start - BELOW * RATE : start].any():
                    lead = start / RATE - times[warns]
                    tally.update(onsets=1, warned=int(((lead >= AHEAD) & (lead <= VALID)).any()))
            for first in times[warns][np.diff(times[warns], prepend=-np.inf) > BELOW]:
                tally += _verdict(above, first)
    given, early = set(), EarlyWarnings(last_id=0)
    for forecast in forecasts:
        for one in early.update(forecast, lambda at: np.tile(LEVELS, (len(at), 1)), origin=None, zones={}):
            if (one.id, level := LEVELS[one.level - 1]) not in given:
                given.add((one.id, level))
                counts = np.array([(np.abs(here - one.place) < ZONE / 2).all(axis=1).sum() for here in places])
                verdict = _verdict(counts >= level * ZONE**2, forecast.stamp / SECOND)
                tallies[level].update({f"published {key}": count for key, count in verdict.items()})
    return tallies


def _lasting(above: Mask) -> Ints:
    return np.flatnonzero(np.convolve(above, np.ones(ABOVE * RATE), "valid") == ABOVE * RATE)


def _verdict(above: Mask, given: float) -> Counter[str]:
    """Nothing if the run ends too soon to tell."""
    starts = _lasting(above) / RATE - given
    verdict = Counter(
        warnings=1, false=int(not ((starts >= 0) & (starts <= VALID)).any()), late=int(above[round(given * RATE)])
    )
    verdict["never"] = int(not above[round(given * RATE) : round((given + VALID) * RATE)].any())
    return verdict if (given + VALID) * RATE < len(above) else Counter()


def _chances(forecast: Forecast, centres: Floats, level: float) -> Floats:
    """The mean of the four cells that meet in the middle of each zone."""
    first = np.floor(forecast.raster.cells_of(centres)).astype(int)
    columns, rows = (first + np.array(list(np.ndindex(2, 2)))[:, None]).reshape(-1, 2).T
    rows, columns = rows.clip(0, forecast.raster.shape[0] - 1), columns.clip(0, forecast.raster.shape[1] - 1)
    found = chances(surroundings(forecast, rows, columns), np.full(len(rows), float(level)))
    return np.asarray((found * np.isfinite(forecast.persons[0, rows, columns])).reshape(4, -1).mean(axis=0))


def _in_zones(forecast: Forecast, centres: Floats) -> Floats:
    """(horizons, zones) from the 4 × 4 cells of each."""
    cells = np.round(forecast.raster.cells_of(centres - ZONE / 2 + CELL / 2)).astype(int)
    persons = np.pad(forecast.sharpened + 0 * forecast.persons, ((0, 0), (4, 4), (4, 4)), constant_values=np.nan)
    x, y = (cells.clip(-4, forecast.raster.shape[::-1]) + 4).T
    patches = np.array([persons[:, y + row, x + column] for row, column in np.ndindex(4, 4)])
    return np.where(np.isfinite(patches).mean(axis=0) >= 0.5, np.nansum(patches, axis=0) / ZONE**2, np.nan)


def jam_flight(seed: int) -> Flight:
    return Flight.random(seed, frames=72, fps=2).over_jam().model_copy(update={"size": (800, 480), "height": 15})


def jam_forecasts(flight: Flight, pipeline: Pipeline) -> tuple[Sequence[Floats], list[Forecast]]:
    forecasts = {result.forecast.stamp: result.forecast for _, result in flown(flight, pipeline)}
    # The truth goes on after the flight, so that its last warnings can be judged.
    often = flight.model_copy(
        update={"fps": RATE, "frames": round((flight.frames / flight.fps + VALID + ABOVE) * RATE)}
    )
    return list(paths_of(often)), list(forecasts.values())


def walks_forecasts(
    run: Walks, forecaster: DensityForecaster, horizons: Sequence[float]
) -> tuple[Sequence[Floats], list[Forecast]]:
    raster, forecasts = raster_for(run.box), []
    for time in range(int(LEAST_HISTORY) + 1, int(run.duration)):
        history = run.history(time, MEMORY)
        densities = np.concatenate([density_of(history[-1], raster)[None], forecaster(history, raster, horizons)])
        forecasts.append(Forecast(time * SECOND, "", (0, *horizons), densities * CELL**2, raster, 0))
    return [run.at(index / RATE).places for index in range(int(run.duration * RATE))], forecasts
