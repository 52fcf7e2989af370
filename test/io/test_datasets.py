import numpy as np
import pytest
from builders import put
from scipy.io import savemat

from crowd_perception.errors import InputError
from crowd_perception.io.datasets import read_dataset
from crowd_perception.io.tables import read_table


def test_visdrone_gives_heads_of_people_and_greys_unlabelled_regions(tmp_path):
    put(tmp_path / "images/0001_02.png")
    put(tmp_path / "annotations/0001_02.txt", "10,20,10,30,1,1,0,0\n0,0,5,6,0,0,0,0\n30,30,20,9,1,4,0,0,\n")
    (clip,) = read_dataset(tmp_path)
    assert clip.scene == "0001"
    assert clip.frames[0].heads.tolist() == [[15, 23.5]]
    assert np.count_nonzero(clip.frames[0].read()[..., 0]) == 30


def test_shanghaitech_gives_its_points(tmp_path):
    put(tmp_path / "images/IMG_1.jpg")
    (tmp_path / "ground_truth").mkdir()
    cell = np.empty((1, 1), object)
    cell[0, 0] = {"location": np.array([[3.0, 4], [5, 6]]), "number": 2}
    savemat(tmp_path / "ground_truth/GT_IMG_1.mat", {"image_info": cell})
    assert read_dataset(tmp_path)[0].frames[0].heads.tolist() == [[3, 4], [5, 6]]


def test_motchallenge_counts_frames_from_one_and_drops_unscored_rows(tmp_path):
    put(tmp_path / "a/img1/000001.jpg"), put(tmp_path / "a/img1/000002.jpg")
    put(tmp_path / "a/gt/gt.txt", "2,7,10,20,10,30,1,1,1\n2,8,10,20,10,30,0,1,1\n")
    assert [frame.ids.tolist() for frame in read_dataset(tmp_path)[0].frames] == [[], [7]]


def test_moving_drone_crowd_splits_list_scenes_or_clips(tmp_path):
    for name in ("a/1", "a/2", "b/1", "b/2"):
        put(tmp_path / f"frames/{name}/1.jpg")
        put(tmp_path / f"annotations/{name}.csv", "0,5,10,10,20,20,-1\n")
    clips = read_dataset(put(tmp_path / "test.txt", "a\r\n\r\nb/2\r\n"))
    assert [clip.name for clip in clips] == ["a/1", "a/2", "b/2"]
    assert clips[0].frames[0].heads.tolist() == [[20, 20]]
    with pytest.raises(InputError, match="lists 'c'"):
        read_dataset(put(tmp_path / "test.txt", "a\nc\n"))


@pytest.mark.parametrize(
    "text",
    [
        "1,2.5\n3,4\n",
        "\ufeffFrame,X\r\n1, 2.5\r\n\r\n3, 4\r\n,\r\n",
        "Labels of 3 May\nframe;x\n1;2,5\n3;4",
        '"1"\t"2.5"\n"3"\t"4"\n',
        '1,"2,5"\n3,4\n',
        "1 2.5 9\n3  4 9\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert read_table(put(tmp_path / "t.csv", text), columns=2).tolist() == [[1, 2.5], [3, 4]]


@pytest.mark.parametrize("row", ["3", "3,x", "3,nan"])
def test_a_bad_row_is_named(tmp_path, row):
    with pytest.raises(InputError, match="line 2"):
        read_table(put(tmp_path / "t.csv", f"1,2\n{row}\n"), columns=2)


def test_crohd_head_boxes_give_their_centres(tmp_path):
    put(tmp_path / "HT21-01/img1/000001.jpg")
    put(tmp_path / "HT21-01/gt/gt.txt", "1,7,10,20,10,12,1,1,1\n")
    assert read_dataset(tmp_path)[0].frames[0].heads.tolist() == [[15, 26]]


@pytest.mark.parametrize(
    "text",
    [
        "0001 68 20 30 26 36 23 33 52 1 2 5 6 3 4 \n0003\n",
        "000001.jpg 80 60 20 30 26 36 23 33 68 1 2 5 6 3 4 52\r\n000003.jpg 80 60\r\n\r\n",
    ],
)
def test_vscrowd_in_both_of_its_releases(tmp_path, text):
    for name in ("test_001", "train_001"):
        put(tmp_path / f"annotations/{name}.txt", text)
        for number in (1, 2, 3):
            put(tmp_path / f"videos/{name}/00000{number}.jpg")
    assert len(read_dataset(tmp_path)) == 2
    (clip,) = read_dataset(put(tmp_path / "test.txt", "test_001\n"))
    assert [frame.path.stem for frame in clip.frames] == ["000001", "000003"]
    assert (clip.frames[0].ids.tolist(), clip.frames[0].heads.tolist()) == ([68, 52], [[23, 33], [3, 4]])
    put(tmp_path / "annotations/test_001.txt", "0001 68 20 30\n")
    with pytest.raises(InputError, match="line 1"):
        read_dataset(tmp_path)


def test_a_stray_picture_does_not_shift_the_frames(tmp_path):
    for name in ("1.jpg", "1 (copy).jpg", "2.jpg"):
        put(tmp_path / "img1" / name)
    put(tmp_path / "gt/gt.txt", "2,1,5,5,4,4,1\n")
    with pytest.raises(InputError, match=r"1 \(copy\).jpg is not named by a number"):
        read_dataset(tmp_path)
