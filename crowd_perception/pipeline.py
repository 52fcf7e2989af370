"""The stages in a row."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from crowd_perception.association.stage import AssociationStage
from crowd_perception.density.estimator import Estimate
from crowd_perception.density.result import Density
from crowd_perception.density.stage import DensityStage
from crowd_perception.density.zoom import LAG
from crowd_perception.errors import InputError
from crowd_perception.flow.stage import FlowStage
from crowd_perception.forecast.stage import ForecastStage
from crowd_perception.frame import Frame
from crowd_perception.result import FrameResult
from crowd_perception.runtime import CONCURRENT_PICTURES, Pace
from crowd_perception.safety.stage import SafetyStage
from crowd_perception.settings import Settings
from crowd_perception.tracking.stage import TrackerStage

_Result = TypeVar("_Result")


class Pipeline:
    """Counts and tracks the people of one flight. A stamp that jumps back a second or more starts a new count."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._safety = SafetyStage(settings)  # first, so that a bad zone file is refused at once
        self._density, self._association = DensityStage(settings), AssociationStage(settings)
        self._tracker, self._flow, self._forecast = TrackerStage(settings), FlowStage(settings), ForecastStage(settings)
        self.counting = {
            "association": self._association,
            "tracker": self._tracker,
            "flow": self._flow,
            "safety": self._safety,
        }
        self.seconds: dict[str, float] = defaultdict(float)
        """That `process` has spent in each stage."""

    def reset(self) -> None:
        """Start a new count."""
        for stage in (self._density, self._association, self._tracker, self._flow, self._forecast, self._safety):
            stage.reset()

    def process(self, frame: Frame) -> FrameResult:
        return self._follow(frame, self._timed("density", self._density.process, frame))

    def look(self, frame: Frame) -> Estimate:
        """The first half of `process`. Another thread may be in the second, for the frame before."""
        return self._density.look(frame)

    def finish(self, frame: Frame, estimate: Estimate) -> FrameResult:
        return self._follow(frame, self._density.place(estimate, frame))

    def run(self, frames: Iterable[Frame]) -> Iterator[FrameResult]:
        """Start a new count, and `process` a recording. It is quicker, as the network works a few frames ahead."""
        self.reset()
        waiting: deque[tuple[Frame, Future[Estimate]]] = deque()

        def drain(keep: int) -> Iterator[FrameResult]:
            while len(waiting) > keep:
                frame, estimate = waiting.popleft()
                yield self.finish(frame, estimate.result())

        with ThreadPoolExecutor(CONCURRENT_PICTURES) as workers:
            source = iter(frames)
            while True:
                try:
                    frame = next(source)
                except StopIteration:
                    break
                except InputError:
                    yield from drain(keep=0)  # the frames before the damage are good
                    raise
                zoom = self._density.zoom_for(frame, ahead=len(waiting), pace=Pace.CONCURRENT)
                waiting.append((frame, workers.submit(self._density.estimator, frame.picture, zoom, Pace.CONCURRENT)))
                yield from drain(keep=LAG - 1)
            yield from drain(keep=0)

    def _follow(self, frame: Frame, density: Density) -> FrameResult:
        association = self._timed("association", self._association.process, density)
        tracks = self._timed("tracker", self._tracker.process, association)
        flow = self._timed("flow", self._flow.process, density, tracks)
        forecast = self._timed("forecast", self._forecast.process, density, tracks)
        safety = self._timed("safety", self._safety.process, density, tracks, forecast)
        return FrameResult(frame, density, association, tracks, flow, forecast, safety)

    def _timed(self, name: str, process: Callable[..., _Result], *inputs: Any) -> _Result:
        started, result = time.perf_counter(), process(*inputs)
        self.seconds[name] += time.perf_counter() - started
        return result
