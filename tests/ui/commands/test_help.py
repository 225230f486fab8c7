import re
from unicodedata import east_asian_width

import pytest

from playground.ui.base.language import ENGLISH, speak
from playground.ui.commands.main import main

COMMANDS = ["", "train", "compare", "predict", "export", "plot", "homework", "grade", "lessons"]
HAN = "[一-鿿]"


@pytest.fixture(autouse=True)
def english_afterwards(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    yield
    speak(ENGLISH)


@pytest.fixture
def help_of(capsys, monkeypatch):
    def read(line, columns=80):
        monkeypatch.setenv("COLUMNS", str(columns))
        with pytest.raises(SystemExit) as ending:
            main(line.split())
        assert ending.value.code == 0
        return capsys.readouterr().out

    return read


def width(line):
    return sum(1 + (east_asian_width(character) in "WF") for character in line)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_is_chinese_only_when_asked(help_of, command):
    chinese, english = help_of(f"{command} --help --lang zh_CN"), help_of(f"{command} --help")
    assert chinese == help_of(f"{command} --lang=zh_CN -h")
    assert chinese.startswith("用法： playground")
    assert "\n选项：\n" in chinese
    assert not re.search(r"\b(the|an?|of|for|and|or|default|usage|options|arguments)\b", chinese)
    assert english.startswith("usage: playground")
    assert not re.search(HAN, english)
    assert set(re.findall("--[a-z-]+", chinese)) >= set(re.findall(r"(?m)^  (--[a-z-]+)", english))


@pytest.mark.parametrize("columns", [50, 64, 80])
@pytest.mark.parametrize("command", ["compare", "plot"])
def test_chinese_help_fits_the_terminal_and_loses_nothing(help_of, command, columns):
    text, unbroken = (help_of(f"{command} --help --lang zh_CN", each) for each in (columns, 1000))
    lines = [line for line in text.splitlines()[1:] if re.search(HAN, line)]
    assert columns - 6 <= max(map(width, lines)) <= columns
    assert not [line for line in lines if line.strip()[0] in "，。、；：）" or line.endswith("（")]
    assert "".join(text.split()) == "".join(unbroken.split())
    assert set(re.findall("[!-~]+", text)) == set(re.findall("[!-~]+", unbroken))


def test_the_lines_of_the_usage_start_in_one_column(help_of):
    first, second = help_of("train --help --lang zh_CN").splitlines()[:2]
    assert width(first[: first.index("[")]) == second.index("[")


@pytest.mark.parametrize(
    ("line", "english", "chinese"),
    [
        ("train t.csv", "the following arguments are required: --target", "缺少必需的参数：--target"),
        ("lessons {x}", "unrecognized arguments: {x}", "无法识别的参数：{x}"),
        ("train --optimizer adan", "argument --optimizer: invalid choice: 'adan' (", "不能取 'adan'（可选："),
        ("train --epochs x", "argument --epochs: invalid int value: 'x'", "参数 --epochs：'x' 不是整数"),
        ("train --rate x", "invalid float value: 'x'", "'x' 不是数值"),
        ("train --rate", "expected one argument", "后面缺少取值"),
        ("train --raw=1", "ignored explicit argument '1'", "请去掉 '1'"),
        ("train --hidden x", "“x” is not a list of layer sizes", "而不是“x”"),
        ("compare t.csv --target y --vary rate=x,y", "invalid float value: 'x'", "'x' 不是数值"),
    ],
)
def test_a_complaint_about_the_flags_is_in_the_asked_language(capsys, line, english, chinese):
    for flags, words in ((["--lang", "zh_CN"], chinese), ([], english)):
        assert main([*line.split(), *flags]) == 1
        assert words in capsys.readouterr().err


@pytest.mark.parametrize("flags", [["--lang"], ["--lang", "fr"]])
def test_a_language_that_the_app_lacks_is_refused_in_english(capsys, flags):
    assert main(["lessons", *flags]) == 1
    assert "argument --lang: " in capsys.readouterr().err


def test_the_language_may_stand_before_the_command(capsys):
    assert main(["--lang", "zh_CN", "lessons"]) == 0
    assert "梯度消失" in capsys.readouterr().out
