"""Analyse a recording, and write the result files."""

import signal
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain, takewhile
from pathlib import Path

from tqdm import tqdm

from crowd_perception.errors import OutputError
from crowd_perception.io.bag_footage import BagFootage
from crowd_perception.io.footage import Footage
from crowd_perception.io.recordings import open_footage
from crowd_perception.io.results import REPORT, VIDEO, ResultWriter, check_free
from crowd_perception.io.rows import write_whole
from crowd_perception.io.stream import Stream
from crowd_perception.io.summary import Summary
from crowd_perception.report.drawing import Trails, draw_result
from crowd_perception.report.page import Report
from crowd_perception.report.video import VideoWriter
from crowd_perception.result import FrameResult
from crowd_perception.safety.zones import read_features
from crowd_perception.settings import Settings


def analyze(
    source: Path | str,
    out: Path | str,
    *,
    fps: float | None = None,
    topic: str | None = None,
    settings: Settings | None = None,
    video: bool = False,
    bag: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> Summary:
    """Count and track the people in a video, a folder of frames, a bag or a stream, and write the results into `out`.

    Camera pictures are stored only with `video`: as annotated.mp4, and one in the report.
    """
    settings, out = settings or Settings(), Path(out)
    footage = open_footage(source, fps=fps, topic=topic, settings=settings)
    check_free(out, overwrite=overwrite, inputs=[footage.path, Path(settings.safety.zones).expanduser()])
    read_features(settings.safety)

    from crowd_perception.pipeline import Pipeline  # after the checks, as it is slow to load

    results = Pipeline(settings).run(footage)
    return write_results(results, footage, out, settings=settings, video=video, bag=bag, progress=progress)


def write_results(
    results: Iterable[FrameResult],
    footage: Footage,
    out: Path,
    *,
    settings: Settings,
    video: bool,
    progress: bool,
    bag: bool = False,
) -> Summary:
    """Write each result as it comes. Whatever ends the run, the files hold every frame before that."""
    started, results = time.perf_counter(), iter(results)
    first = next(results)  # input that yields nothing must not cost the user earlier results
    start = first.frame.stamp if isinstance(footage, BagFootage) else 0
    summary = Summary(input=footage.name, input_fps=footage.fps, start_stamp=start, settings=settings)
    summary.caveat = footage.caveat
    report, trails, complete = Report(start, settings, with_picture=video), Trails(), False
    try:
        with ExitStack() as stack:
            files = ResultWriter(out, summary, bag=bag)
            stack.callback(lambda: write_whole(out / REPORT, report.html(summary, files.maps)))
            stack.callback(lambda: files.close(complete=complete, skipped=footage.skipped))
            if isinstance(footage, Stream):  # it has no other end
                results = _until_stopped(results)
            with ExitStack() as filming, tqdm(total=footage.length, unit="frame", disable=not progress) as bar:
                film = filming.enter_context(closing(VideoWriter(out / VIDEO, first.density.size))) if video else None
                for result in chain([first], results):
                    files.add(result, elapsed=time.perf_counter() - started)
                    if isinstance(footage, Stream):
                        summary.dropped_frames = max(result.frame.number - summary.frames - len(footage.skipped), 0)
                    trails.add(result.density, result.tracks)
                    report.add(result, trails)
                    if film:
                        film.add(draw_result(result, trails.lines(), with_picture=True), result.frame.stamp - start)
                    bar.set_postfix_str(f"{result.tracks.unique_count:.0f} people", refresh=False)
                    bar.update()
            complete = True
    except OSError as error:
        raise OutputError(f"{error.filename or out}: cannot write the results ({error.strerror})") from error
    return summary


def _until_stopped(results: Iterator[FrameResult]) -> Iterator[FrameResult]:
    """Ctrl-C ends them, between two frames. A second one interrupts as usual."""
    if threading.current_thread() is not threading.main_thread():
        yield from results
        return
    before = signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, before))
    try:
        yield from takewhile(lambda _: signal.getsignal(signal.SIGINT) is not before, results)
    finally:
        signal.signal(signal.SIGINT, before)
