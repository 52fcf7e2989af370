import pytest
from builders import put

from crowd_perception.errors import InputError
from crowd_perception.io.datasets import read_dataset


@pytest.fixture
def folder(tmp_path):
    for name in ("2.jpg", "10.jpg", "not labelled.jpg", "clip/1.png", "clip/2.png"):
        put(tmp_path / name)
    return tmp_path


@pytest.mark.parametrize(
    "text",
    [
        "image,x,y\n10.jpg,1.5,2\n2.jpg,,\n10.jpg,3,4\n",
        "\ufeffSquare, 3 May\r\n\r\nY;Image;X;Note\r\n2;10.jpg;1,5;hat\r\n;;;\r\n;2.jpg\r\n4;10.jpg;3\r\n",
        '"IMAGE"\t"x"\t"y"\n"10.jpg"\t1.5\t2\n10.jpg\t3\t4\n2.jpg\n',
        'image, x, y\n10.jpg,"1,5", 2\n 10.jpg, 3, 4,\n2.jpg,,\n',
    ],
)
def test_points_as_people_save_them(folder, text):
    put(folder / "Points.CSV", text)
    assert [(clip.name, clip.frames[0].heads.tolist()) for clip in read_dataset(folder)] == [
        ("2.jpg", []),
        ("10.jpg", [[1.5, 2], [3, 4]]),
    ]


def test_identities_make_each_folder_a_clip(folder):
    table = put(
        folder / "mine.csv", "image,x,y,id\nclip\\2.png,1,1,red hat\nclip/1.png,5,5,7\nclip/1.png,2,2,red hat\n"
    )
    (clip,) = read_dataset(table)
    assert [frame.path.name for frame in clip.frames] == ["1.png", "2.png"]
    assert [frame.ids.tolist() for frame in clip.frames] == [[0, 1], [1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2.jpg,1,2\n", "no header row"),
        ("image,x,y\n", "no rows"),
        ("image,x,y\n3.jpg,1,2\n", "line 2: no such picture: '3.jpg'"),
        ("image,x,y\n2.jpg,1,\n", "line 2: x and y must be numbers"),
        ("image,x,y\n2.jpg,1,inf\n", "line 2: x and y must be numbers"),
        ("image,x,y\n2.jpg,1,5,2,5\n", "line 2: more values than columns"),
        ("image,x,y,id\n2.jpg,1,2,\n", "line 2: the id is missing"),
        ("image,x,y,id\n2.jpg,1,2,a\n2.jpg,5,2,a\n", "the same id"),
        ("image,x,y\n" + "2.jpg,150,100\n" * 4, "resized after labelling"),
    ],
)
def test_a_fault_is_named(folder, text, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(put(folder / "points.csv", text))
