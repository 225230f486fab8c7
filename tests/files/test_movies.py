"""The GIF is read back by Pillow and by Qt, whose decoders share no code."""

import shutil
import subprocess
import sys
import weakref

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtGui import QImage, QImageReader

from playground.files.movies import write_movie
from playground.messages import Refusal
from playground.progress import Cancelled, cancelled_when

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def picture(number):
    """A square that moves over white, above a gradient of more colors than a GIF has."""
    pixels = np.full((41, 63, 3), 255, np.uint8)
    pixels[30:, :, 0], pixels[30:, :, 2] = np.arange(63) * 4, np.arange(11)[:, None] * 3
    pixels[5:15, number % 50 : number % 50 + 10] = (33, 102, 172)
    return pixels


def test_a_gif_has_every_picture_in_steady_colors_holds_the_last_and_loops(tmp_path):
    pictures = [picture(number) for number in (0, 7, 7, 30)]
    write_movie(path := tmp_path / "m.gif", iter(pictures), 0.08, pictures[:1])
    with Image.open(path) as gif:
        assert gif.info["loop"] == 0
        read = [
            (np.array(each.convert("RGB")), each.info["duration"]) for each in ImageSequence.Iterator(gif)
        ]
    assert [duration for _, duration in read] == [80, 80, 80, 2080]
    reader = QImageReader(str(path))
    for (found, _), given in zip(read, pictures, strict=True):
        assert (found[:30] == given[:30]).all()
        assert (found[30:] == read[0][0][30:]).all()
        assert np.abs(found.astype(int) - given).max() <= 8
        image = reader.read().convertToFormat(QImage.Format.Format_RGBA8888)
        assert (np.array(image.constBits()).reshape(41, 63, 4)[..., :3] == found).all()


@pytest.mark.parametrize("name", ["m.gif", pytest.param("m.mp4", marks=needs_ffmpeg)])
def test_pictures_are_streamed_and_cancelling_leaves_the_old_file(tmp_path, name):
    (path := tmp_path / name).write_bytes(b"old")
    made = []

    def pictures():
        for number in range(30):
            assert sum(each() is not None for each in made) <= 3
            made.append(weakref.ref(pixels := picture(number)))
            yield pixels

    with pytest.raises(Cancelled), cancelled_when(lambda: len(made) > 20):
        write_movie(path, pictures(), 0.08, [picture(0)])
    assert {each.name: each.read_bytes() for each in tmp_path.iterdir()} == {name: b"old"}


@needs_ffmpeg
def test_an_mp4_has_even_sides_the_right_length_and_the_right_colors(tmp_path):
    write_movie(path := tmp_path / "-m: 1.mp4", map(picture, range(4)), 0.4, [])
    decode = ["ffmpeg", "-i", f"file:{path}", "-f", "rawvideo", "-pix_fmt", "rgb24", "pipe:"]
    data = subprocess.run(decode, capture_output=True, check=True, stdin=subprocess.DEVNULL).stdout
    frames = np.frombuffer(data, np.uint8).reshape(-1, 42, 64, 3)
    assert len(frames) / 12.5 == pytest.approx(4 * 0.4 + 2, abs=0.1)
    assert frames[-1, 10, 8].tolist() == pytest.approx([33, 102, 172], abs=12)


def test_without_ffmpeg_an_mp4_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Refusal, match="needs the program ffmpeg"):
        write_movie(tmp_path / "m.mp4", [picture(0)], 0.08, [])
    assert not list(tmp_path.iterdir())


def test_an_ffmpeg_that_fails_is_quoted(tmp_path, monkeypatch):
    name, start = ("ffmpeg.bat", "@echo off") if sys.platform == "win32" else ("ffmpeg", "#!/bin/sh")
    (program := tmp_path / name).write_text(f"{start}\necho Unknown encoder >&2\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Refusal, match="Unknown encoder"):
        write_movie(tmp_path / "m.mp4", map(picture, range(99)), 0.08, [])
    assert list(tmp_path.iterdir()) == [program]
