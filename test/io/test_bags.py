import csv
import json
import shutil
from contextlib import closing

import av
import numpy as np
import pytest
from overhead import box, feature, with_zones
from rosbags.convert.commands import command as convert
from rosbags.highlevel import AnyReader

from crowd_perception import Settings, analyze, open_footage
from crowd_perception.errors import InputError, OutputError
from crowd_perception.evaluation.run import evaluate_video
from crowd_perception.frame import SECOND
from crowd_perception.io.bags import BagWriter
from crowd_perception.io.messages.images import image_fields
from crowd_perception.io.messages.safety import alerts_of
from crowd_perception.io.messages.types import header_fields, time_fields

IMAGE, FFMPEG, FOXGLOVE = (
    "sensor_msgs/msg/Image",
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
    "foxglove_msgs/msg/CompressedVideo",
)
GREYS = [np.full((64, 96, 3), 20 * index, np.uint8) for index in range(12)]


def write(path, messages):
    with closing(BagWriter(path)) as bag:
        for index, (topic, kind, fields) in enumerate(messages):
            bag.write(topic, kind, SECOND + index * SECOND // 10, fields)
    return path


@pytest.mark.parametrize(
    "options",
    [
        {"dst_storage": "sqlite3"},
        {"dst_storage": "sqlite3", "compress": "zstd", "compress_mode": "file"},
        {"dst_storage": "mcap", "compress": "zstd", "compress_mode": "storage"},
        "ros1",
    ],
)
def test_every_kind_of_bag_gives_the_same_frames(packed_bag, tmp_path, options):
    copy = tmp_path / ("copy.bag" if options == "ros1" else "copy")
    assert convert([packed_bag], copy, **({"dst_typestore": "ros1_noetic"} if options == "ros1" else options)) == 0
    for ours, expected in zip(open_footage(copy), open_footage(packed_bag), strict=True):
        assert (ours.stamp, ours.number) == (expected.stamp, expected.number)
        assert np.array_equal(ours.picture, expected.picture)
        assert ours.location.pose.rotation == pytest.approx(expected.location.pose.rotation)
        assert ours.location.pose.lens.matrix == pytest.approx(expected.location.pose.lens.matrix)


@pytest.mark.parametrize(
    ("kind", "encoder", "name"),
    [(FFMPEG, "libx264", "libx264"), (FFMPEG, "libx265", "hevc;yuv420p;bgr8;bgr8"), (FOXGLOVE, "libx264", "h264")],
)
def test_video_topics_are_decoded_from_their_first_key_frame(tmp_path, kind, encoder, name):
    codec = av.CodecContext.create(encoder, "w")
    codec.width, codec.height, codec.pix_fmt, codec.framerate = 96, 64, "yuv420p", 10
    groups = "keyint=4:min-keyint=4:scenecut=0:open-gop=0:repeat-headers=1"
    codec.options = {f"{encoder[3:]}-params": groups}
    packets = []
    for index, picture in enumerate(GREYS):
        frame = av.VideoFrame.from_ndarray(picture, "bgr24")
        frame.pts = index
        packets += codec.encode(frame)
    messages = []
    for packet in [*packets, *codec.encode()][1:]:
        stamp, data = (10 + packet.pts) * SECOND // 10, np.frombuffer(bytes(packet), np.uint8)
        messages.append(
            (
                "video",
                kind,
                {
                    "header": header_fields(stamp),
                    "timestamp": time_fields(stamp),
                    "encoding": name,
                    "format": name,
                    "data": data,
                },
            )
        )
    footage = open_footage(write(tmp_path / "bag", messages))
    found = {frame.stamp * 10 // SECOND - 10: frame.picture.mean() / 20 for frame in footage}
    assert found == pytest.approx({index: index for index in range(4, 12)}, abs=0.3)
    assert footage.skipped == [1, 2, 3]


def test_the_topic_is_chosen_only_if_one_fits(tmp_path):
    def images(*topics):
        return [(topic, IMAGE, image_fields(GREYS[1], SECOND)) for topic in topics]

    assert (
        open_footage(write(tmp_path / "one", images("cam/image", "cam/image/compressed", "cam/depth/image"))).topic
        == "/cam/image"
    )
    two = write(tmp_path / "two", images("left/image", "right/image"))
    with pytest.raises(InputError, match=r"several cameras.*/left/image, /right/image"):
        open_footage(two)
    assert open_footage(two, topic="right/image").topic == "/right/image"


def test_a_malformed_or_late_image_loses_only_itself(tmp_path):
    images = [image_fields(GREYS[1], SECOND + tenth * SECOND // 10) for tenth in (0, 1, 3, 2, 4)]
    images[1] |= {"height": 999}
    footage = open_footage(write(tmp_path / "bag", [("image", IMAGE, one) for one in images]))
    assert ([frame.number for frame in footage], footage.skipped) == ([1, 3, 5], [2, 4])


def test_a_bag_cut_off_by_power_loss_gives_its_readable_part(tmp_path, caplog):
    large = np.zeros((400, 600, 3), np.uint8)
    bag = write(tmp_path / "bag", [("image", IMAGE, image_fields(large, (1 + index) * SECOND)) for index in range(12)])
    (bag / "metadata.yaml").unlink()
    (file,) = bag.iterdir()
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    assert 5 <= len(list(open_footage(bag))) < 12
    assert "cut off" in caplog.text


def test_analyze_maps_a_bag_and_writes_one(packed_bag, tmp_path):
    settings = with_zones(tmp_path, feature("=Pit", box(-4, -3, 4, 3)))
    settings = Settings(safety={"zones": settings.safety.zones, "warning": 4})  # the fullest square truly has 3.25
    summary = analyze(packed_bag, out := tmp_path / "out", settings=settings, bag=True)
    assert [(alert.peak_level, alert.state) for alert in summary.alerts] == [("caution", "active")]
    assert not summary.no_ground_position
    with (out / "zones.csv").open() as zones, (out / "frames.csv").open() as frames:
        zone, frame = list(csv.DictReader(zones))[-1], next(csv.DictReader(frames))
    assert (zone["zone"], float(zone["density"])) == ("'=Pit", pytest.approx(2.5, rel=0.15))
    assert [float(frame[name]) for name in ("stamp", "latitude", "longitude", "height")] == pytest.approx(
        [0, 47.3977, 8.5456, 14], abs=1
    )
    kinds = [one["properties"]["kind"] for one in json.loads((out / "map.geojson").read_text())["features"]]
    assert {"flight", "ground", "alert"} == set(kinds)
    assert "persons/m²" in (out / "report.html").read_text()
    with AnyReader([out / "results_bag"]) as reader:
        last = {one.topic: reader.deserialize(data, one.msgtype) for one, _, data in reader.messages()}
    assert last["/crowd/tracks"].unique_count == pytest.approx(summary.unique_count, abs=0.01)
    assert len(alerts_of(last["/crowd/alerts"])) == 1
    assert np.nanmax(last["/crowd/grid"].density) > 2 and last["/crowd/keep_out"].data.max() == 100

    shutil.rmtree(out / "results_bag")
    shutil.copytree(packed_bag, out / "results_bag")
    with pytest.raises(OutputError, match="would replace this input"):
        analyze(out / "results_bag", out, overwrite=True)


def test_evaluate_scores_a_bag_against_its_own_truth(packed_bag):
    scores = evaluate_video(packed_bag, Settings(), fps=1, every=2, levels=None, topic=None, labels=None)
    assert scores["wrae"] < 15
    assert scores["hota"] > 60
    assert [clip["frames"] for clip in scores["by_clip"].values()] == [open_footage(packed_bag).length]
