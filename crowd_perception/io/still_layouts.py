"""Data sets of single pictures, as they are published."""

from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from crowd_perception.errors import InputError
from crowd_perception.io.labels import Clip, LabelledPicture, heads_of_boxes, sizes_of_boxes
from crowd_perception.io.pictures import list_pictures
from crowd_perception.io.tables import read_table

VISDRONE_UNLABELLED, VISDRONE_PEOPLE = 0, (1, 2)


def read_shanghaitech(labels: Path) -> list[Clip]:
    clips = []
    for path in list_pictures(labels.parent / "images"):
        mat = labels / f"GT_{path.stem}.mat"
        try:
            heads = loadmat(str(mat))["image_info"][0, 0][0, 0][0].astype(float).reshape(-1, 2)
        except (OSError, ValueError, LookupError, MatReadError) as error:
            raise InputError(f"{mat}: no ShanghaiTech head points could be read ({error})") from error
        clips.append(Clip(path.stem, path.stem, [LabelledPicture(path, heads, np.arange(len(heads)))]))
    return clips


def read_visdrone(labels: Path) -> list[Clip]:
    clips = []
    for path in list_pictures(labels.parent / "images"):
        rows = read_table(labels / f"{path.stem}.txt", columns=6)
        boxes = rows[np.isin(rows[:, 5], VISDRONE_PEOPLE), :4]
        unlabelled = rows[rows[:, 5] == VISDRONE_UNLABELLED, :4].astype(int)
        picture = LabelledPicture(path, heads_of_boxes(boxes), np.arange(len(boxes)), sizes_of_boxes(boxes), unlabelled)
        clips.append(Clip(path.stem, path.stem.partition("_")[0], [picture]))
    return clips
