import csv
import json
from pathlib import Path

import numpy as np
import pytest
from builders import write_video

from crowd_perception import Settings, analyze, open_footage
from crowd_perception.analysis import write_results
from crowd_perception.errors import InputError, OutputError

TOWN_CENTRE = Path(__file__).parents[2] / "shared/data/video/towncentre.mp4"


def stored(out):
    with (out / "frames.csv").open() as rows:
        return json.loads((out / "summary.json").read_text()), list(csv.DictReader(rows))


def write(results, footage, out, *, video=False):
    return write_results(results, footage, out, settings=Settings(), video=video, progress=False)


def test_the_result_files_hold_the_pipelines_results(flight, results, tmp_path):
    analyze(flight[0], tmp_path, fps=5)
    summary, rows = stored(tmp_path)
    assert (summary["format_version"], summary["frames"], summary["complete"], summary["cuts"]) == (1, 16, True, 0)
    assert summary["unique_count"] == pytest.approx(results[-1].tracks.unique_count, abs=0.01)
    assert Settings(**summary["settings"]) == Settings()
    assert [float(row["count"]) for row in rows] == pytest.approx([one.density.count for one in results], abs=0.01)
    assert sum(float(row["inflow"]) for row in rows) == pytest.approx(summary["entries"], abs=0.1)

    boxes = np.loadtxt(tmp_path / "tracks.txt", delimiter=",")
    first = boxes[boxes[:, 0] == 1]
    assert first[:, 2:4] + first[:, 4:6] / 2 == pytest.approx(results[0].tracks.positions, abs=0.06)
    assert {path.name for path in tmp_path.iterdir()} == {
        "summary.json",
        "frames.csv",
        "tracks.txt",
        "report.html",
        "groups.csv",
        "group_events.csv",
    }


def test_earlier_results_are_never_replaced_unasked(flight, tmp_path):
    (tmp_path / "tracks.txt").write_text("precious")
    with pytest.raises(OutputError, match="--overwrite"):
        analyze(flight[0], tmp_path)
    (tmp_path / "1.jpg").touch()
    with pytest.raises(InputError, match="none of its pictures"):
        analyze(tmp_path, tmp_path, overwrite=True)
    assert (tmp_path / "tracks.txt").read_text() == "precious"


def test_an_interrupted_run_keeps_its_frames(flight, results, tmp_path):
    def interrupted():
        yield from results[:5]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(interrupted(), open_footage(flight[0], fps=5), tmp_path, video=True)
    summary, rows = stored(tmp_path)
    assert (summary["complete"], summary["frames"], len(rows)) == (False, 5, 5)
    assert "Incomplete" in (tmp_path / "report.html").read_text()
    assert [frame.stamp / 1e9 for frame in open_footage(tmp_path / "annotated.mp4")] == [0, 0.2, 0.4, 0.6, 0.8]


def test_a_video_cut_short_keeps_every_frame_that_could_be_read(pipeline, frames, tmp_path):
    video = write_video(tmp_path / "<b>cut.mp4", [one.picture for one in frames], options={"movflags": "faststart"})
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    footage, readable = open_footage(video), []
    with pytest.raises(InputError):
        readable.extend(footage)
    with pytest.raises(InputError, match="after frame"):
        write(pipeline.run(footage), footage, tmp_path)
    assert stored(tmp_path)[0]["frames"] == len(readable) > 3
    assert "&lt;b&gt;cut.mp4" in (tmp_path / "report.html").read_text()


@pytest.mark.skipif(not TOWN_CENTRE.exists(), reason="the Town Centre video is not beside the checkout")
def test_tracks_sit_on_people_in_real_footage(pipeline):
    from crowd_perception.io.labels import heads_of_boxes

    labels, near = np.loadtxt(TOWN_CENTRE.with_suffix(".txt"), delimiter=","), []
    for result in pipeline.run(frame for frame in open_footage(TOWN_CENTRE) if frame.number <= 30):
        heads = heads_of_boxes(labels[labels[:, 0] == result.frame.number, 2:6])
        near += list(np.linalg.norm(result.tracks.positions[:, None] - heads, axis=2).min(axis=1) < 12)
    assert len(near) > 200
    assert np.mean(near) > 0.7
