from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.ros import (
    BAYER,
    GRAY,
    LOSSLESS,
    PLANAR,
    YUV,
    compressed_fields,
    image_fields,
    samples,
    scene,
)

from foveate.ros.images import Decoder


def decode(fields, decoder=None):
    return (decoder or Decoder())(SimpleNamespace(**fields))


@pytest.mark.parametrize("encoding", LOSSLESS + GRAY + YUV + PLANAR + BAYER)
@pytest.mark.parametrize(("padding", "big_endian"), [(0, False), (7, True)])
def test_every_encoding_gives_the_picture_back(encoding, padding, big_endian):
    expected = np.dstack([samples(scene(), "mono8")] * 3) if encoding in GRAY else scene()
    image = decode(image_fields(scene(), encoding, padding=padding, big_endian=big_endian))
    assert image.dtype == np.uint8 and image.flags.c_contiguous and image.flags.writeable
    assert np.abs(image - expected.astype(float)).mean() <= (
        1.1 if encoding in YUV + PLANAR + BAYER else 0
    )


@pytest.mark.parametrize("order", "<>")
def test_twelve_bits_in_sixteen_fill_the_range_and_stay_so_in_the_dark(order):
    decoder = Decoder()
    for values, expected in ([[4095, 1600], [255, 100]], [[160, 16], [10, 1]]):
        data = np.array(values, f"{order}u2").view(np.uint8)
        fields = {"width": 2, "height": 1, "step": 4, "is_bigendian": order == ">", "data": data}
        assert decode(fields | {"encoding": "mono16"}, decoder)[0, :, 0].tolist() == expected


@pytest.mark.parametrize(
    ("encoding", "suffix", "format"),
    [
        ("bgr8", ".jpg", "rgb8; jpeg compressed bgr8"),
        ("bgra8", ".png", "png"),
        ("bgr16", ".png", "bgr16; png compressed bgr16"),
        ("bayer_gbrg8", ".png", "bayer_gbrg8; png compressed "),
        ("bgr8", ".png", "bayer_gbrg8; png compressed bgr8"),
    ],
)
def test_compressed_pictures(encoding, suffix, format):
    image = decode(compressed_fields(samples(scene(), encoding), suffix, format))
    assert np.abs(image - scene().astype(float)).mean() < 0.7


@given(
    st.sampled_from([*LOSSLESS, *GRAY, *YUV, *PLANAR, *BAYER, "32FC1"]),
    st.tuples(*[st.integers(0, 4)] * 2),
    st.integers(0, 30),
    st.integers(0, 130),
)
def test_any_fields_give_a_picture_or_a_value_error(encoding, size_wh, step, length):
    width, height = size_wh
    fields = {"width": width, "height": height, "step": step, "is_bigendian": 0}
    try:
        image = decode(fields | {"encoding": encoding, "data": np.zeros(length, np.uint8)})
    except ValueError as error:
        assert encoding in str(error)
    else:
        assert image.shape == (height, width, 3)


@pytest.mark.parametrize("data", [b"", b"\0\0\0\1not a picture"])
def test_unreadable_compressed_data_names_its_format(data):
    with pytest.raises(ValueError, match="'h264' data is not"):
        decode({"format": "h264", "data": np.frombuffer(data, np.uint8)})
