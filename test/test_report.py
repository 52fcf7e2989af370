import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from overhead import box, feature, with_zones

from crowd_perception import analyze
from crowd_perception.report.chart import Series

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NAME = "<script>stage</script>"


@pytest.fixture(scope="module")
def report(packed_bag, tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    return out / "report.html", analyze(packed_bag, out, settings=with_zones(out, feature(NAME, box(-2, -2, 2, 2))))


def test_the_answers_come_first_and_nothing_is_fetched(report):
    page, summary = report[0].read_text(), report[1]
    marks = [
        f"<b>{summary.unique_count:.0f}</b>",
        f"<b>{summary.peak_density:.1f}</b>",
        "<b>1</b>alert",
        "How far to trust",
    ]
    marks += ["People in view", "The ground", ">N</text>", "Zones and counting", "Flow", "Forecast against outcome"]
    assert [page.index(mark) for mark in marks] == sorted(page.index(mark) for mark in marks)
    assert not re.findall(r'<script|(?:src|href)="(?!data:)', page)


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_a_browser_draws_the_map_with_the_zones_name_as_text(report, tmp_path):
    probe = (
        "<script>onload = () => document.title = [document.querySelector('.map').getBoundingClientRect().height > 200,"
    )
    probe += "document.images[0].naturalWidth, document.querySelector('.map .name').textContent.length,"
    probe += "document.documentElement.scrollWidth <= innerWidth]</script>"
    (tmp_path / "page.html").write_text(report[0].read_text() + probe)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += f" disable-sync dump-dom user-data-dir={tmp_path}/profile" + " no-sandbox" * (os.geteuid() == 0)
    command = [CHROMIUM, *(f"--{flag}" for flag in flags.split()), "--host-resolver-rules=MAP * ~NOTFOUND"]
    page = subprocess.run([*command, (tmp_path / "page.html").as_uri()], capture_output=True, text=True, timeout=120)
    assert f"<title>true,640,{len(NAME)},true</title>" in page.stdout


def test_a_long_series_is_bounded_and_keeps_its_peak():
    series, values = Series(), np.random.default_rng(0).random(50_000)
    for index, value in enumerate(values):
        series.add(index / 30, value)
    assert 300 < len(series.points) < 1200
    assert max(value for _, value in series.points) == values.max()
