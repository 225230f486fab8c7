"""`playground plot` with the export dialog's settings, and its movies."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from playground.experiment import Experiment
from playground.files.project_file import save_project
from playground.project import Project
from playground.ui.commands.main import main
from playground.ui.commands.named_plots import named_plots
from playground.ui.pages.bayes.three.page import ThreePage
from playground.ui.shell.export import storyboard
from playground.ui.shell.export.axis_ranges import plot_in
from playground.ui.shell.export.sheet import Sheet

SMALL = ("--size", "392x300")


@pytest.fixture
def plot(qapp, tmp_path):
    save_project(Project.start(Experiment()).train(30), tmp_path / "p.nnp")

    def run(name, out, *flags, source=str(tmp_path / "p.nnp")):
        return None if main(["plot", source, name, str(tmp_path / out), *flags]) else tmp_path / out

    return run


@pytest.fixture
def watch(monkeypatch):
    """Collects what a function says of the sheet, at each picture of the movie itself."""

    def start(look):
        seen, image = [], Sheet.image
        monkeypatch.setattr(Sheet, "image", lambda sheet: (seen.append(look(sheet)), image(sheet))[1])
        return seen

    return start


def pixels_of(path, frame=0):
    with Image.open(path) as image:
        image.seek(frame % getattr(image, "n_frames", 1))
        return np.array(image.convert("RGB")).astype(int)


def count_of(path):
    with Image.open(path) as image:
        return image.n_frames


def test_larger_text_has_larger_type_and_wider_lines(plot):
    def measures(percent):
        root = ElementTree.parse(plot("error", "e.svg", "--shape", "16:9", "--text-size", percent)).getroot()
        found = {}
        for group in root.findall(".//{*}g[@transform]"):
            matrix = np.array(group.get("transform")[7:-1].split(","), float)
            for text in group.findall("{*}text"):
                found[text.text.strip()] = float(text.get("font-size")) * np.hypot(*matrix[:2])
            if group.findall("{*}path") and group.get("stroke-width") == "1.8":
                found["curve"] = 1.8 * matrix[0]
        return np.array([found[name] for name in ("Error", "epoch", "mean error", "0", "best", "curve")])

    usual = measures("100")
    assert usual[3] * 0.75 == pytest.approx(13.2, 0.01)  # The ticks, in points.
    assert measures("150") / usual == pytest.approx(1.5, 0.01)


def test_long_words_wrap_and_stay_on_the_page(plot):
    words = [f"word{number}" for number in range(40)]
    flags = ("--title", " ".join(words[:20]), "--caption", " ".join(words[20:]), "--y-name", "long " * 8)
    flags += ("--shape", "column", "--text-size", "300")
    texts = [each.text for each in ElementTree.parse(plot("error", "e.svg", *flags)).findall(".//{*}text")]
    assert [word for word in " ".join(texts).split() if word.startswith("word")] == words
    assert "…" not in "".join(texts)
    picture = pixels_of(plot("error", "e.png", *flags))
    assert (picture[[*range(9), *range(-9, 0)]] == 255).all()
    assert (picture[:, [*range(9), *range(-9, 0)]] == 255).all()


def test_a_signed_log_axis_takes_the_numbers_that_it_shows(plot, watch):
    seen = watch(lambda sheet: sheet.figure.y_axis.signed_log.value(np.array(sheet.figure.shown_ranges[1])))
    assert plot("eigenvalues", "e.png", "--y-range=-0.01:100", *SMALL)
    assert seen[0] == pytest.approx([-0.01, 100])


def test_a_deep_zoom_into_a_map_is_drawn_in_the_color_of_that_place(plot):
    picture = pixels_of(plot("prediction", "p.png", "--x-range", "1:1.0001", "--y-range", "1:1.0001", *SMALL))
    red, _, blue = picture[120, 210]
    assert red > blue + 10  # The outer ring is orange.


def test_a_movie_of_training_ends_on_the_still_figure(plot, capsys):
    movie = plot("prediction", "p.gif", "--seconds", "1", *SMALL)
    assert capsys.readouterr().err.splitlines()[-1] == "Writing p.gif… 100 %"
    assert count_of(movie) == 12
    gaps = np.abs(pixels_of(movie, -1) - pixels_of(plot("prediction", "p.png", *SMALL))).max(axis=2)
    assert gaps[:25, -80:].max() > 150  # The epoch is written there.
    gaps[:25, -80:] = 0
    assert gaps.mean() < 1
    assert gaps.max() < 50


@pytest.mark.parametrize("name", ["error", "eigenvalues", "jacobian"])
def test_axes_and_color_scales_stand_still_while_the_numbers_change(plot, watch, name):
    def look(sheet):
        figure = plot_in(sheet.figure)
        scales = [key for key in figure.legend.keys if key.kind == "scale"]
        steady = figure.shown_ranges, figure.box.geometry(), figure.y_axis.signed_log, scales
        return repr(steady), repr([list(values) for _, values in figure.numbers()])

    seen = watch(look)
    assert plot(name, "m.gif", "--epochs", "3", "--seconds", "1", *SMALL, source="backprop-classroom")
    steady, numbers = zip(*seen[-4:], strict=True)
    assert (len(set(steady)), len(set(numbers))) == (1, 4)


@pytest.mark.slow
def test_the_surface_keeps_its_plane_and_the_names_of_its_axes(plot, watch):
    seen = watch(lambda sheet: (*sheet.figure.axis_names, sheet.figure.shown_ranges))
    assert plot("surface", "s.gif", "--seconds", "1", *SMALL)
    assert len(set(seen)) == 1


def test_a_walk_has_a_picture_for_each_stop_and_room_for_the_tallest(plot, watch):
    seen = watch(lambda sheet: (sheet.figure.title, sheet.figure.size(), sheet.figure.least_paper_size()))
    # The input, two layers forward, the error, two back, two of gradients, two updates, and the result.
    assert count_of(plot("matrices", "m.gif", *SMALL, source="backprop-classroom")) == 11
    titles, sizes, needs = zip(*seen[-11:], strict=True)
    assert (titles[0], titles[-1], len(set(titles))) == ("The example", "The error after the update", 11)
    assert all(size == sizes[0] == size.expandedTo(need) for size, need in zip(sizes, needs, strict=True))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sweep m.gif", "has no movie"),
        ("approximation m.gif", "has no movie"),
        ("step m.gif", "up to 5 steps"),
        ("error m.gif --size 3000x300", "up to 2,560 pixels"),
        ("error m.gif --seconds 0", "--seconds goes from 1 to 600"),
        ("error m.png --seconds 3", "Only a movie"),
        ("error m.png --size big", "1280x720"),
        ("error m.png --x-range 3", "LOW:HIGH"),
        ("error m.png --x-range 1e3:", "must run upward"),
        ("error m.png --y-range 0:1e-9", "a millionth"),
        ("error m.png --y-range 0:1e200", "beyond"),
        ("comparison m.png --x-range 0:1", "no axis of numbers"),
        ("network m.png --x-name x", "no axis to name"),
    ],
)
def test_refusals_name_their_cause_and_write_nothing(plot, tmp_path, capsys, monkeypatch, line, cause):
    monkeypatch.setattr(storyboard, "MOST_PICTURES", 5)
    assert plot(*line.split()) is None
    assert cause in capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == ["p.nnp"]


@pytest.mark.slow
@pytest.mark.parametrize("name", named_plots())
def test_every_figure_is_filmed_or_says_why_not(plot, capsys, name):
    # The three posteriors need a prior on every weight, which the usual project lacks.
    source = {"source": "variational-inference"} if name in {f.name for f in ThreePage.named_figures} else {}
    if movie := plot(name, "m.gif", "--seconds", "1", *SMALL, **source):
        assert count_of(movie) > 1
    else:
        reason = capsys.readouterr().err.splitlines()[-1]
        assert "has no movie" in reason or "no such plot to export yet" in reason
