"""Reads photos, videos and webcams, the right way up."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from gmae_core.errors import InputError
from gmae_core.frames.frame import Frame
from gmae_core.frames.ros_image import check_size, to_8_bits

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".heic", ".heif"}
VIDEO_SUFFIXES = {".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".gif"}
# Playlists are left out, because they name other files and addresses.
_CONTAINERS = {"format_whitelist": "mov,mp4,matroska,webm,avi,gif,mpeg,mpegts,flv,ogg,asf"}

register_heif_opener()  # iPhones save HEIC.


def find_files(folder: Path, suffixes: set[str]) -> list[Path]:
    """All such files below a folder, in order, without hidden ones."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    )


def read_image(path: Path) -> np.ndarray:
    try:
        with Image.open(path) as image:
            check_size(*image.size)
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith("I"):
                return cv2.cvtColor(to_8_bits(np.asarray(image)), cv2.COLOR_GRAY2RGB)
            return np.asarray(image.convert("RGB"))
    except (OSError, EOFError, ValueError, Image.DecompressionBombError, InputError) as error:
        raise InputError(f"{path} cannot be read as an image: {error}") from error


def read_video(path: Path) -> Iterator[Frame]:
    """Frames stamped from 0 by the file's own times, so a variable frame rate is kept."""
    import av

    first_s: float | None = None
    with _opened(path) as container:
        stream = container.streams.video[0]
        if not (codec := stream.codec_context):
            raise InputError(f"{path} is in a video format that cannot be decoded.")
        check_size(codec.width or 1, codec.height or 1)
        codec.thread_type = "AUTO"
        # One scaler for the whole file: setting it up costs more than converting a frame.
        scaler = av.video.reformatter.VideoReformatter()
        for index, picture in enumerate(container.decode(stream)):
            timed = picture.pts is not None
            time_s = picture.time if timed else index / float(stream.guessed_rate or 30)
            first_s = time_s if first_s is None else first_s
            rgb = scaler.reformat(picture, format="rgb24").to_ndarray()
            upright = np.ascontiguousarray(np.rot90(rgb, round(picture.rotation / 90)))
            yield Frame(upright, time_s - first_s, str(path))
    if first_s is None:
        raise InputError(f"{path} holds no frames.")


def video_length_s(path: Path) -> float:
    """Infinite if the file does not say."""
    with _opened(path) as container:
        return container.duration / 1e6 if container.duration else math.inf


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import av

    try:
        with path.open("rb") as file, av.open(file, "r", options=_CONTAINERS) as container:
            if not container.streams.video:
                raise InputError(f"{path} holds no video.")
            yield container
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"{path} cannot be read as a video: {error}") from error


def read_webcam(index: int) -> Iterator[Frame]:
    capture = cv2.VideoCapture(index)
    try:
        if not capture.isOpened():
            raise InputError(
                f"Webcam {index} cannot be opened. Check /dev/video{index}, and that you are in "
                "the video group."
            )
        capture.set(cv2.CAP_PROP_BUFFERSIZE, 2)  # Few old frames, yet the full frame rate.
        start_s = time.monotonic()
        while (grabbed := capture.read())[0]:
            rgb = cv2.cvtColor(grabbed[1], cv2.COLOR_BGR2RGB)
            yield Frame(rgb, time.monotonic() - start_s, str(index))
        raise InputError(f"Webcam {index} stopped sending frames.")
    finally:
        capture.release()
