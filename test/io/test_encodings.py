import cv2
import numpy as np
import pytest
from builders import raw_encodings
from hypothesis import given
from hypothesis import strategies as st

from crowd_perception.errors import InputError
from crowd_perception.io.encodings import decode_raw

PICTURE = cv2.resize(np.random.default_rng(0).integers(20, 236, (3, 4, 3), np.uint8), (96, 64))
GREY = cv2.cvtColor(cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
ENCODED = raw_encodings(PICTURE)


@pytest.mark.parametrize("padding", [0, 7])
@pytest.mark.parametrize("encoding", ENCODED)
def test_every_encoding_gives_the_same_picture(encoding, padding):
    rows = np.pad(ENCODED[encoding], ((0, 0), (0, padding)), constant_values=255)
    picture = decode_raw(rows.tobytes(), encoding=encoding, width=96, height=64, step=rows.shape[1])
    assert np.abs(picture.astype(int) - (GREY if "mono" in encoding else PICTURE)).mean() < 2.5


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("order", ["<", ">"])
def test_mono16_honours_byte_order_and_the_bits_in_use(order, bits):
    data = (GREY[..., 0].astype(int) << (bits - 8)).astype(f"{order}u2").tobytes()
    picture = decode_raw(data, encoding="mono16", width=96, height=64, step=192, big_endian=order == ">")
    assert np.array_equal(picture, GREY)


@given(
    st.sampled_from([*ENCODED, "", "32FC1", "nv128", "yuyv16"]), *[st.integers(0, 12)] * 2, *[st.integers(0, 99)] * 2
)
def test_any_header_gives_a_picture_or_a_clear_error(encoding, width, height, step, rows):
    try:
        picture = decode_raw(bytes(step * rows), encoding=encoding, width=width, height=height, step=step)
    except InputError as error:
        assert encoding in str(error)
    else:
        assert picture.shape == (height, width, 3)
