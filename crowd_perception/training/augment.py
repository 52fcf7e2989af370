"""Random views of labelled pictures, degraded as an aircraft's camera and video link degrade them."""

import cv2
import numpy as np

from crowd_perception.arrays import GREY, Floats, Picture
from crowd_perception.geometry.homography import scaling

_NOISE = np.random.default_rng(0).standard_normal((1024, 1024, 3), np.float32)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def view_matrix(centre: Floats, *, size: int, zoom: float, angle: float = 0.0, mirror: bool = False) -> Floats:
    """The (3, 3) transform from a picture's pixels to those of a square view around `centre`."""
    cos, sin, flip = zoom * np.cos(angle), zoom * np.sin(angle), -1 if mirror else 1
    matrix = np.array([[flip * cos, -sin, 0], [flip * sin, cos, 0], [0, 0, 1]])
    matrix[:2, 2] = size / 2 - matrix[:2, :2] @ centre
    return matrix


def random_centre(
    rng: np.random.Generator, picture: Picture, heads: Floats, *, span: float, on_people: float
) -> Floats:
    """Where to put a view `span` pixels wide: near a head with probability `on_people`, else anywhere."""
    extent = np.array(picture.shape[1::-1], float)
    if len(heads) and rng.random() < on_people:
        centre = heads[rng.integers(len(heads))] + rng.uniform(-0.45, 0.45, 2) * span
    else:
        centre = rng.uniform(0, extent)
    margin = np.minimum(0.45 * span, extent / 2)
    return np.asarray(centre.clip(margin, extent - margin))


def render_view(picture: Picture, matrix: Floats, size: int) -> Picture:
    return cv2.warpPerspective(picture, matrix, (size, size), flags=cv2.INTER_LINEAR, borderValue=GREY)


def enlarged_view(
    rng: np.random.Generator, picture: Picture, matrix: Floats, size: int, *, colour: float = 1.0
) -> Picture:
    """A degraded view as the density stage would show it: taken with fewer pixels, and then enlarged."""
    zoom = np.sqrt(abs(np.linalg.det(matrix[:2, :2])))
    taken = round(size / np.clip(zoom * rng.choice([1, 1, 1.4]), 1, 2))
    view = degrade(rng, render_view(picture, scaling(taken / size, taken / size) @ matrix, taken), colour=colour)
    return cv2.resize(view, (size, size))


def degrade(rng: np.random.Generator, picture: Picture, *, colour: float = 1.0) -> Picture:
    """Change light, sharpness, noise and compression. `colour` scales the changes of light."""
    if rng.random() < 0.06 * colour:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    gain = np.exp(colour * (rng.normal(0, 0.15) + rng.normal(0, 0.04, 3)))
    if rng.random() < 0.06 * colour:
        gain *= rng.uniform(0.3, 0.6)  # dusk
    curve = (np.arange(256) / 255) ** np.exp(colour * rng.normal(0, 0.15))
    picture = cv2.LUT(picture, (255 * curve[:, None, None] * gain).clip(0, 255).round().astype(np.uint8))
    softening = rng.random()
    if softening < 0.25:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 1.1))
    elif softening < 0.32:  # the camera moves during the exposure
        streak = np.zeros((5, 5), np.float32)
        x, y = rng.integers(-2, 3, 2).tolist()
        cv2.line(streak, (2 - x, 2 - y), (2 + x, 2 + y), (1,))
        picture = cv2.filter2D(picture, -1, streak / streak.sum())
    elif softening < 0.6:  # resampling blurs every view a little, which pictures taken as they come are not
        amount = rng.uniform(0.3, 1.0)
        picture = cv2.addWeighted(picture, 1 + amount, cv2.GaussianBlur(picture, (3, 3), 0), -amount, 0)
    if rng.random() < 0.25:
        height, width = picture.shape[:2]
        rows, columns = (np.arange(n) + rng.integers(1024) for n in (height, width))
        noise = _NOISE.take(rows, 0, mode="wrap").take(columns, 1, mode="wrap")
        picture = cv2.addWeighted(picture, 1, noise, rng.uniform(1, 6), 0, dtype=cv2.CV_8U)
    if (codec := rng.random()) < 0.38:  # WebP smooths as video codecs do, but is slow to encode
        suffix, key = (".webp", cv2.IMWRITE_WEBP_QUALITY) if codec < 0.08 else (".jpg", cv2.IMWRITE_JPEG_QUALITY)
        encoded = cv2.imencode(suffix, picture, [key, int(rng.integers(30, 95))])[1]
        picture = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return picture
