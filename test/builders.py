"""Inputs that several tests need."""

from fractions import Fraction

import av
import cv2
import numpy as np

from crowd_perception import Settings
from crowd_perception.association.result import Association, Matching
from crowd_perception.density.grid import LOOK_SIZE
from crowd_perception.density.result import DensityMap, Heads
from crowd_perception.frame import SECOND
from crowd_perception.geometry.motion import CameraMotion, MotionQuality, Place
from crowd_perception.tracking.stage import TrackerStage


def write_video(path, pictures, *, fps=5, milliseconds=None, options=None):
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream("libx264", rate=fps, options={"crf": "16", "preset": "superfast"})
        stream.height, stream.width = pictures[0].shape[:2]
        if milliseconds:
            stream.codec_context.time_base = Fraction(1, 1000)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts = milliseconds[index] if milliseconds else round(1000 * index / fps)
            frame.time_base = Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def put(path, text=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    if text is None:
        cv2.imwrite(str(path), np.zeros((60, 80, 3), np.uint8))
    else:
        path.write_bytes(text.encode())
    return path


def shift(x, y):
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


def _mosaic(picture, pattern):
    mosaic = np.empty(picture.shape[:2], np.uint8)
    for index, colour in enumerate(pattern):
        cells = np.s_[index // 2 :: 2, index % 2 :: 2]
        mosaic[cells] = picture[..., "bgr".index(colour)][cells]
    return mosaic


def raw_encodings(picture):
    """The picture in each camera encoding, as rows of little-endian bytes, built from the formats' definitions."""
    height, width = picture.shape[:2]
    grey, rgb = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), picture[..., ::-1]
    planar = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
    luma, (u, v) = planar[:height], planar[height:].reshape(2, height // 2, width // 2)
    uv, vu = (np.dstack(pair).reshape(height // 2, width) for pair in ((u, v), (v, u)))
    chroma, opaque = uv.repeat(2, axis=0), np.full_like(grey, 255)
    arrays = {
        "bgr8": picture,
        "rgb8": rgb,
        "bgra8": np.dstack([picture, opaque]),
        "rgba8": np.dstack([rgb, opaque]),
        "rgb16": (rgb.astype("<u2") << 8),
        "mono8": grey,
        "mono16": (grey.astype("<u2") << 8),
        "nv12": np.vstack([luma, uv]),
        "nv21": np.vstack([luma, vu]),
        **dict.fromkeys(["yuyv", "yuv422_yuy2"], np.dstack([luma, chroma])),
        **dict.fromkeys(["uyvy", "yuv422"], np.dstack([chroma, luma])),
    }
    for pattern in ("rggb", "bggr", "gbrg", "grbg"):
        arrays[f"bayer_{pattern}8"] = _mosaic(picture, pattern)
        arrays[f"bayer_{pattern}16"] = _mosaic(picture, pattern).astype("<u2") << 8
    return {name: np.ascontiguousarray(a).view(np.uint8).reshape(len(a), -1) for name, a in arrays.items()}


STEP = 2 * SECOND // 5
NO_MAP = DensityMap(np.zeros((1, 1), np.float32), 4.0)
LOOKS = np.random.default_rng(0).normal(size=(1000, LOOK_SIZE))
LOOKS /= np.linalg.norm(LOOKS, axis=1, keepdims=True)


def association(index, heads, *, votes=(), pan=0.0, anchor=0, persons=1.0, reference=None, who=None, places=()):
    """The tracker's input for a camera `pan` px to the right. `who` numbers the people, and gives them their looks.

    `places` are the pans of earlier pictures, each taken at the frame whose index is its own.
    """
    heads = np.reshape(heads, (-1, 2)) - [pan, 0]
    reference = STEP * (index - 1 if reference is None else reference)
    matching = Matching(reference, NO_MAP, NO_MAP, NO_MAP, NO_MAP, np.array(votes, int).reshape(-1, 2))
    near = sorted((abs(then - pan), number, then) for number, then in enumerate(places) if abs(then - pan) < 960)
    seen = tuple(Place(1 + number, STEP * number, shift(then - pan, 0)) for _, number, then in near)
    motion = CameraMotion(MotionQuality.GROUND, anchor, shift(pan, 0), places=seen)
    looks = np.zeros((len(heads), 0)) if who is None else LOOKS[who]
    found = Heads(heads, np.full(len(heads), persons), np.full(len(heads), 0.0 if who is None else 50), looks)
    return Association(STEP * index, (960, 540), found, motion, matching, 0.0)


def tracked(frames, **settings):
    tracker = TrackerStage(Settings(tracker=settings))
    return [tracker.process(one) for one in frames]
