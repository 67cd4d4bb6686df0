import contextlib
import struct
import zlib
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.media import raw_image

from gmae_core.errors import InputError
from gmae_core.frames.ros_image import ENCODINGS, decode
from gmae_core.frames.stamps import StampGuard

R, G, B = COLOUR = 200, 120, 40
Y, U, V = 132, 81, 169  # the same colour in BT.601
W, H = 8, 6


def pixels_of(encoding):
    """Written out from each encoding's definition, not through OpenCV."""
    named = {"r": R, "g": G, "b": B, "a": 255}
    name = encoding.lower().removesuffix("16").removesuffix("8")
    if name.startswith("bayer"):
        pixels = np.tile(np.reshape([named[c] for c in name[-4:]], (2, 2)), (H // 2, W // 2))
    elif name.startswith("nv"):
        chroma = np.tile([U, V] if name == "nv12" else [V, U], (H // 2, W // 2))
        pixels = np.vstack([np.full((H, W), Y), chroma])
    elif "y" in name:
        pixels = np.tile(
            [Y, U, Y, V] if name in ("yuyv", "yuv422_yuy2") else [U, Y, V, Y], (H, W // 2)
        )
    else:
        letters = {"mono": "r", "8uc1": "r", "8uc3": "bgr"}.get(name, name)
        pixels = np.tile([named[c] for c in letters], (H, W))
    return (pixels * 257).astype("<u2") if encoding.endswith("16") else pixels.astype(np.uint8)


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_decodes_to_its_colour(encoding, padding):
    rgb = decode(raw_image(pixels_of(encoding), encoding, W, H, padding))
    expected = (R, R, R) if encoding.startswith(("mono", "8uc1")) else COLOUR
    assert rgb.shape == (H, W, 3)
    assert np.abs(rgb.astype(int) - expected).max() <= 2


def test_twelve_bit_big_endian_samples_are_not_black():
    assert decode(raw_image(np.full((H, W), 3200, ">u2"), "mono16", W, H, 0, True)).min() == 200


@pytest.mark.parametrize("encoding", ["rgb8", "bgr8", "rgba8", "bgra8", "mono8"])
def test_it_agrees_with_cv_bridge(encoding):
    bridge = pytest.importorskip("cv_bridge", exc_type=ImportError).CvBridge()
    shape = (H, W, ENCODINGS[encoding].channels)
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8).squeeze()
    message = bridge.cv2_to_imgmsg(pixels, encoding)
    assert (decode(message) == bridge.imgmsg_to_cv2(message, "rgb8")).all()


@pytest.mark.parametrize("name", ["jpg", "jpeg", "rgb8; jpeg compressed bgr8", "png", ""])
def test_compressed_images_decode_whatever_their_format_says(name):
    content = cv2.imencode(
        ".png" if name == "png" else ".jpg", np.full((H, W, 3), (B, G, R), np.uint8)
    )[1]
    assert (
        np.abs(decode(SimpleNamespace(format=name, data=content)).astype(int) - COLOUR).max() <= 2
    )


def test_a_compressed_image_that_declares_a_huge_size_is_refused_unread():
    content = bytearray(cv2.imencode(".png", np.zeros((H, W), np.uint8))[1])
    content[16:24] = struct.pack(">II", 8000, 8000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(InputError, match="8000×8000 is empty or too large"):
        decode(SimpleNamespace(format="png", data=content))


@given(
    st.sampled_from([*ENCODINGS, "32FC1", "?"]),
    *[st.integers(0, 9)] * 2,
    st.integers(0, 70),
    st.binary(max_size=600),
)
def test_any_message_gives_an_image_of_its_size_or_an_input_error(
    encoding, width, height, step, data
):
    fields = {"width": width, "height": height, "step": step, "is_bigendian": False}
    with contextlib.suppress(InputError):
        assert decode(SimpleNamespace(encoding=encoding, data=data, **fields)).shape == (
            height,
            width,
            3,
        )
    with pytest.raises(InputError):
        decode(SimpleNamespace(format="jpeg", data=data))


def test_time_goes_on_after_a_jump_back():
    guard = StampGuard()
    guard.check(9 * 10**9)
    with pytest.raises(InputError, match=r"jumped back by 8\.000 s"):
        guard.check(10**9)
    guard.check(10**9 + 1)
