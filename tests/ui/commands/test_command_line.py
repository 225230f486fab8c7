import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

from playground.course.lessons import lessons
from playground.messages import Refusal
from playground.ui.base.display import require_display
from playground.ui.commands.main import main

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


@pytest.fixture
def playground(tmp_path):
    def run(*arguments, without=(), **variables):
        environment = {name: value for name, value in os.environ.items() if name not in without}
        return subprocess.run(
            [
                sys.executable,
                "-c",
                "from playground.ui.commands.main import main; raise SystemExit(main())",
                *arguments,
            ],
            cwd=tmp_path,
            env=environment | {"XDG_CONFIG_HOME": str(tmp_path), "PYTHONUTF8": "1"} | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=100,
        )

    return run


def assert_one_line(result, words):
    assert result.returncode == 1
    assert result.stdout == ""
    (line,) = result.stderr.splitlines()
    assert line.startswith("playground: ")
    assert words in line


@pytest.mark.slow
def test_lessons_are_listed_one_a_line_without_a_display(playground):
    result = playground("lessons", without=("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"))
    assert (result.returncode, result.stderr) == (0, "")
    assert [line.split()[0] for line in result.stdout.splitlines()] == [each.id for each in lessons()]


@pytest.mark.slow
def test_screenshots_show_the_lesson_view_or_table_that_was_asked_for(playground, tmp_path):
    (tmp_path / "t.csv").write_text("x,t\n" + "".join(f"{x / 7},{x * x / 9}\n" for x in range(30)))
    pictures = []
    for arguments in (["--lesson", "bottleneck"], ["--lesson", "bottleneck", "--view", "step"], ["t.csv"]):
        name = f"{len(pictures)}.png"
        result = playground(*arguments, "--screenshot", name)
        assert (result.returncode, result.stderr) == (0, "")
        picture = QImage(str(tmp_path / name))
        assert (picture.width(), picture.height()) == (1440, 900)
        assert len({picture.pixel(x, y) for x in range(0, 1440, 9) for y in range(0, 900, 9)}) > 100
        assert picture not in pictures
        pictures.append(picture)


@pytest.mark.slow
def test_a_screenshot_has_the_same_size_on_a_scaled_screen(playground, tmp_path):
    result = playground("--screenshot", "out.png", QT_SCALE_FACTOR="1.5")
    assert (result.returncode, result.stderr) == (0, "")
    assert QImage(str(tmp_path / "out.png")).size().toTuple() == (1440, 900)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--lesson", "knitting"], "no lesson “knitting”"),
        (["--view", "side"], "invalid choice"),
        (["absent.csv"], "absent.csv"),
        (["t.csv", "--lesson", "bottleneck"], "not allowed with"),
    ],
)
def test_a_failure_is_one_line(tmp_path, monkeypatch, capfd, arguments, words):
    monkeypatch.chdir(tmp_path)
    assert_one_line(subprocess.CompletedProcess(arguments, main(arguments), *capfd.readouterr()), words)


@pytest.mark.slow
def test_a_failure_after_qt_has_started_is_one_line(playground):
    assert_one_line(playground("--screenshot", "absent/out.png"), "could not be written")


@pytest.mark.slow
@linux_only
def test_no_display_is_said_in_plain_words(playground):
    assert_one_line(playground(without=("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")), "no display")


@linux_only
@pytest.mark.parametrize(
    ("environment", "packages"),
    [
        ({"DISPLAY": "unused"}, "libegl1 libxcb-cursor0"),
        ({"WAYLAND_DISPLAY": "unused"}, "libegl1"),
        ({"QT_QPA_PLATFORM": "offscreen"}, "libegl1"),
    ],
)
def test_missing_libraries_are_named_by_the_packages_that_this_platform_needs(environment, packages):
    with pytest.raises(Refusal, match=f"sudo apt install {packages}$"):
        require_display(environment, lambda library: library not in ("libEGL.so.1", "libxcb-cursor.so.0"))
