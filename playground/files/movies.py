"""Writing a movie as its pictures come, so that its length costs no memory."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from playground.files.atomic import drafting
from playground.messages import Refusal, mark
from playground.progress import checkpoint

if TYPE_CHECKING:
    from playground.files.gif import Picture

MOVIE_FORMATS = {".gif": mark("GIF movie"), ".mp4": mark("MP4 movie")}
PICTURES_PER_SECOND = 12.5
# The last picture stays this much longer, before the movie ends or starts again.
HELD_SECONDS = 2.0
# Players need even sides and this format of pixels, and would otherwise guess at the colors.
_FILTERS = "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white,scale=out_color_matrix=bt709,format=yuv420p"
_COLOR_TAGS = ("-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1")
_WAIT_SECONDS = 0.05
# On Windows, ffmpeg would open a console of its own if the app has none.
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def find_ffmpeg() -> str:
    if (program := shutil.which("ffmpeg")) is None:
        raise Refusal("An MP4 needs the program ffmpeg, which is not on the PATH. A GIF needs nothing.")
    return program


def _timed(pictures: Iterable["Picture"], seconds: float) -> Iterator[tuple["Picture", float]]:
    waiting = None
    for picture in pictures:
        if waiting is not None:
            yield waiting, seconds
        waiting = picture
    if waiting is not None:
        yield waiting, seconds + HELD_SECONDS


def _write_mp4(path: Path, pictures: Iterator[tuple["Picture", float]], seconds: float) -> None:
    program, first = find_ffmpeg(), next(pictures)
    height, width, _ = first[0].shape
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{width}x{height}", "-r", f"{1 / seconds:.6f}"]
    result = ["-vf", f"{_FILTERS},fps={max(PICTURES_PER_SECOND, 1 / seconds):.6f}", *_COLOR_TAGS]
    result += ["-threads", "2", "-movflags", "+faststart", "-f", "mp4", "-y", f"file:{path}"]
    with tempfile.TemporaryFile() as complaints:
        command = [program, "-loglevel", "error", *source, "-i", "pipe:", *result]
        ffmpeg = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=complaints, stderr=complaints, creationflags=_NO_CONSOLE
        )
        assert ffmpeg.stdin is not None
        try:
            with suppress(BrokenPipeError):  # It has given up, and its complaint tells why.
                for picture, shown in chain([first], pictures):
                    for _ in range(round(shown / seconds)):
                        checkpoint()
                        ffmpeg.stdin.write(picture.tobytes())
                ffmpeg.stdin.close()
            while ffmpeg.poll() is None:
                checkpoint()
                with suppress(subprocess.TimeoutExpired):
                    ffmpeg.wait(_WAIT_SECONDS)
        finally:
            ffmpeg.kill()
            ffmpeg.wait()
            with suppress(OSError):
                ffmpeg.stdin.close()
        if ffmpeg.returncode:
            complaints.seek(0)
            lines = complaints.read().decode(errors="replace").strip().splitlines()
            raise Refusal(
                "ffmpeg could not make the MP4: {cause}", cause=(lines or [str(ffmpeg.returncode)])[0]
            )


def write_movie(
    path: Path, pictures: Iterable["Picture"], seconds: float, samples: Iterable["Picture"]
) -> None:
    """Each picture is shown for `seconds`. A GIF takes its colors from the `samples`."""
    with drafting(path) as draft:
        if path.suffix.lower() == ".mp4":
            _write_mp4(draft, _timed(pictures, seconds), seconds)
        else:
            from playground.files.gif import Palette, write_gif  # Only a GIF needs Pillow.

            with draft.open("wb") as file:
                write_gif(file, _timed(pictures, seconds), Palette(samples))
        checkpoint()
