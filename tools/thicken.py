"""Make crowded clips from a sparse one, by laying its people of several moments over each other.

The input is a MOTChallenge sequence from a fixed camera, with body boxes. The clips show real walkers who hide
each other, with exact identities. Each layer has its own colours, so that nobody appears twice.
"""

from pathlib import Path

import cv2
import numpy as np
import typer

from crowd_perception.arrays import Floats, Picture
from crowd_perception.io.pictures import list_pictures, read_picture
from crowd_perception.io.tables import read_table

IDS_PER_LAYER = 10_000


def recoloured(picture: Picture, *, gammas: Floats) -> Picture:
    return cv2.LUT(picture, (255 * (np.arange(256)[:, None, None] / 255) ** gammas).astype(np.uint8))


def paste_person(onto: Picture, source: Picture, ground: Picture, *, box: Floats, gammas: Floats) -> None:
    """Copy what differs from the ground inside `box`. Clothes are recoloured, and the head is left as it is."""
    x, y, width, height = box.round().astype(int)
    area = np.s_[max(y - 3, 0) : max(y + height + 3, 0), max(x - 3, 0) : max(x + width + 3, 0)]
    person = source[area].copy()
    if min(person.shape[:2]) > 8:
        differs = (cv2.absdiff(person, ground[area]).max(axis=2) > 24).astype(np.float32)
        alpha = cv2.GaussianBlur(cv2.morphologyEx(differs, cv2.MORPH_CLOSE, np.ones((3, 3))), (3, 3), 0.6)
        neck = len(person) // 5
        person[neck:] = recoloured(person[neck:], gammas=gammas)
        onto[area] = cv2.blendLinear(person, onto[area], alpha, 1 - alpha)


def main(sequence: Path, out: Path, clips: int = 12, frames: int = 50, step: int = 3, seed: int = 0) -> None:
    """Write CLIPS sequences of FRAMES pictures into OUT, from every STEP-th picture of SEQUENCE or so."""
    pictures = [read_picture(path) for path in list_pictures(sequence / "img1")]
    rows = read_table(sequence / "gt" / "gt.txt", columns=6)
    ground = np.median(pictures[:: max(1, len(pictures) // 25)], axis=0).astype(np.uint8)
    for clip in range(seed, seed + clips):
        rng, folder = np.random.default_rng(clip), out / f"{sequence.name}_{clip}"
        (folder / "img1").mkdir(parents=True)
        (folder / "gt").mkdir()
        layers = []
        for _ in range(rng.integers(2, 7)):
            numbers = np.arange(frames) * rng.integers(max(1, step - 1), step + 1)
            numbers += rng.integers(len(pictures) - numbers[-1])
            layers.append((numbers[:: rng.choice([1, 1, -1])], np.exp(rng.normal(-0.2, 0.3) + rng.normal(0, 0.15, 3))))
        with (folder / "gt" / "gt.txt").open("w") as labels:
            for index in range(frames):
                people = [
                    (layer, row)
                    for layer, (numbers, _) in enumerate(layers)
                    for row in rows[rows[:, 0] == numbers[index] + 1]
                ]
                picture = ground.copy()
                for layer, row in sorted(people, key=lambda person: person[1][3] + person[1][5]):  # far to near
                    paste_person(picture, pictures[int(row[0]) - 1], ground, box=row[2:], gammas=layers[layer][1])
                    print(index + 1, layer * IDS_PER_LAYER + int(row[1]), *row[2:], 1, sep=",", file=labels)
                cv2.imwrite(str(folder / "img1" / f"{index + 1}.jpg"), picture)


if __name__ == "__main__":
    typer.run(main)
