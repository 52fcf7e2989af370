import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from builders import write_video
from PIL import Image

from crowd_perception.errors import InputError, SettingsError
from crowd_perception.io.pictures import decode_picture, list_pictures
from crowd_perception.io.recordings import open_footage

NOISE = list(np.random.default_rng(0).integers(0, 255, (30, 48, 64, 3), np.uint8))


def test_frames_of_a_folder_come_in_numeric_order(tmp_path):
    for number in (10, 2, 1):
        (tmp_path / f"é {number}.PNG").write_bytes(cv2.imencode(".png", np.full((8, 8), number, np.uint8))[1])
    (tmp_path / "._é 1.PNG").write_bytes(b"macOS resource fork")
    found = [(frame.picture[0, 0, 0], frame.stamp) for frame in open_footage(tmp_path, fps=4)]
    assert found == [(1, 0), (2, 250_000_000), (10, 500_000_000)]


def test_a_damaged_picture_is_named_and_the_others_keep_their_numbers(tmp_path, caplog):
    for number in (1, 3):
        cv2.imwrite(str(tmp_path / f"{number}.jpg"), NOISE[0])
    (tmp_path / "2.jpg").touch()
    footage = open_footage(tmp_path, fps=1)
    assert [frame.number for frame in footage] == [1, 3]
    assert footage.skipped == [2]
    assert "2.jpg: not a readable picture" in caplog.text


@pytest.mark.parametrize("name", ["clip.MP4", "a: clip.mkv", "clip.ts"])
def test_video_stamps_are_the_files_own(tmp_path, name):
    video = write_video(tmp_path / name, NOISE[:4], fps=25, milliseconds=[0, 40, 200, 240])
    assert [frame.stamp / 1e6 for frame in open_footage(video)] == pytest.approx([0, 40, 200, 240])
    assert [frame.stamp / 1e6 for frame in open_footage(video, fps=10)] == pytest.approx([0, 100, 200, 300])


@pytest.mark.parametrize(
    ("name", "options"), [("cut.mp4", {"movflags": "faststart"}), ("cut.mkv", {}), ("cut.avi", {})]
)
def test_a_video_cut_short_gives_its_frames_and_then_says_so(tmp_path, name, options):
    video = write_video(tmp_path / name, NOISE, fps=2, options=options)
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    seen = []
    with pytest.raises(InputError, match="after frame"):
        seen.extend(open_footage(video, fps=2))
    assert 10 < len(seen) < 20


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("empty.mp4", b"", "not a readable video"), ("notes.txt", b"some notes\n" * 200, "video")],
)
def test_files_that_are_no_video_are_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        open_footage(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "fps"), [("reordered.avi", 25), ("time-lapse.mkv", Fraction(1, 5)), ("bare.h264", 25)]
)
def test_whole_videos_with_odd_times_keep_their_length(tmp_path, name, fps):
    pictures = [np.roll(NOISE[0], index, axis=1) for index in range(40)]
    stamps = [frame.stamp / 1e9 for frame in open_footage(write_video(tmp_path / name, pictures, fps=fps))]
    assert stamps == pytest.approx([index / fps for index in range(40)], abs=4 / fps)
    assert stamps == sorted(set(stamps))


def test_pictures_named_by_their_time_come_in_order(tmp_path):
    for name in ("9.95", "10.1", "10.05"):
        cv2.imwrite(str(tmp_path / f"{name}.png"), NOISE[0])
    assert [path.stem for path in list_pictures(tmp_path)] == ["9.95", "10.05", "10.1"]


def test_a_12_bit_png_with_a_hot_pixel_is_not_black():
    deep = NOISE[0].astype(np.uint16) << 4
    deep[1, 1] = 65535
    assert np.array_equal(decode_picture(cv2.imencode(".png", deep)[1].tobytes(), "deep")[2:], NOISE[0][2:])


def test_half_a_jpeg_is_refused():
    with pytest.raises(InputError, match="half: not a readable picture"):
        decode_picture(cv2.imencode(".jpg", NOISE[0])[1].tobytes()[:2000], "half")


def test_missing_and_empty_input_is_refused(tmp_path):
    with pytest.raises(InputError, match="no pictures in this folder"):
        open_footage(tmp_path)
    with pytest.raises(InputError, match="no such file or folder"):
        open_footage(tmp_path / "absent.mp4")
    with pytest.raises(SettingsError, match="fps"):
        open_footage(tmp_path, fps=float("nan"))


def test_a_turned_h265_video_and_a_turned_photograph_come_upright(tmp_path):
    picture = np.zeros((64, 96, 3), np.uint8)
    picture[:16, :16] = 255
    with av.open(str(tmp_path / "vidéo 1.MP4"), "w") as container:
        stream = container.add_stream(
            "libx265", rate=5, width=96, height=64, options={"x265-params": "log-level=none:bframes=0"}
        )
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")), *stream.encode()])
    data = bytearray((tmp_path / "vidéo 1.MP4").read_bytes())
    matrix = data.index(b"tkhd") + 44  # as a phone held upright writes it: a quarter turn clockwise
    data[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    (tmp_path / "vidéo 1.MP4").write_bytes(data)
    (exif := Image.Exif())[0x0112] = 6
    Image.fromarray(picture).save(tmp_path / "1.JPG", exif=exif)
    for source in (tmp_path / "vidéo 1.MP4", tmp_path):
        (frame,) = open_footage(source)
        assert (frame.picture.shape, frame.picture[8, -8, 0] > 200) == ((96, 64, 3), True)
