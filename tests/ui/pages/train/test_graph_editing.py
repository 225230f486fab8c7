from contextlib import contextmanager

import pytest
from driver import RIGHT, weights_by_link
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from playground.network import editing
from playground.network.links import BIAS, Link

LINK, OTHER, SKIP = Link(1, 0, 0, 0), Link(2, 2, 1, 3), Link(3, 0, 0, 1)


@pytest.fixture
def app(open_app):
    """A little trained, so that weights which are kept differ from weights drawn again."""
    app = open_app()
    app.step_epochs(2)
    return app


def shape(app):
    sizes = app.project.network.architecture.sizes
    assert tuple(len(column.heights) for column in app.figure("Network").places.columns) == sizes
    assert [
        each.units.value() for each in app.figure("Network").header.layer_controls if each.isVisible()
    ] == [*sizes[1:-1]]
    return sizes


@contextmanager
def one_undo_step(app):
    """Gives the weights before the edit, and afterwards takes the edit back and makes it again."""

    def seen():
        drawn = app.figure("Network").places.links
        return app.project.experiment, weights_by_link(app.project), app.bar.epoch.text(), shape(app), drawn

    before = seen()
    yield before[1]
    after = seen()
    assert after != before
    app.press("Ctrl+Z")
    assert seen() == before
    app.press("Ctrl+Shift+Z")
    assert seen() == after


def drag(app, start, end):
    app.drag(app.figure("Network"), app.place_of(start), app.place_of(end))


def test_plus_minus_and_a_typed_size_keep_the_weights_that_survive(app):
    controls = app.figure("Network").header.layer_controls[0]
    with one_undo_step(app) as before:
        app.click("Add a unit to layer 1")
    assert shape(app) == (2, 5, 3, 1)
    assert before.items() < weights_by_link(app.project).items()
    with one_undo_step(app):
        app.click("Remove a unit from layer 1")
    assert weights_by_link(app.project) == before
    with one_undo_step(app):
        app.enter(controls.units, "2")
    assert app.card("Network").subtitle.full_text == "2–2–3–1 · 19 weights"
    assert weights_by_link(app.project).items() < before.items()


@pytest.mark.slow
def test_layers_are_added_and_removed_down_to_none(app):
    graph = app.figure("Network")
    with one_undo_step(app) as before:
        app.click(graph.header.insert_buttons[1])
    assert shape(app) == (2, 4, 4, 3, 1)
    assert app.project.weight(LINK) == before[LINK]
    assert app.project.weight(Link(4, 0, 3, 2)) == before[Link(3, 0, 2, 2)]
    with one_undo_step(app):
        app.use_menu((2, 0), "Remove the layer")
    app.use_menu((2, 0), "Remove the layer")
    for _ in range(4):
        app.click("Remove a unit from layer 1")
    assert shape(app) == (2, 1)
    app.click("Add a layer here")
    assert shape(app) == (2, 4, 1)


@pytest.mark.slow
def test_every_activation_can_be_chosen_and_trained(app):
    choice = app.control("Activation of layer 2")
    with one_undo_step(app) as before:
        app.choose(choice, "ReLU")
    assert weights_by_link(app.project) == before
    for name, label in choice.choices.items():
        app.choose(choice, label)
        assert [layer.activation for layer in app.project.network.architecture.hidden] == ["tanh", name]
        epoch = app.project.epoch
        app.step_epochs(1)
        assert (app.project.epoch, app.notice, choice.currentText()) == (epoch + 1, "", label)
    with one_undo_step(app):
        app.use_menu((2, 0), "Pieces of each unit", "3")
    assert app.project.network.architecture.layer(2).pieces == 3


@pytest.mark.slow
def test_a_drag_adds_a_skip_link_and_a_cycle_is_refused_with_the_reason(app):
    with one_undo_step(app) as before:
        drag(app, (0, 1), (3, 0))
    assert app.project.network.architecture.skips == {SKIP}
    assert SKIP in app.figure("Network").places.links
    assert before.items() < weights_by_link(app.project).items()
    linked = app.project
    for start, end, reason in (
        ((2, 0), (1, 0), "would close a cycle"),
        ((1, 0), (1, 1), "cannot feed each other"),
        ((0, 0), (1, 0), "linked already"),
    ):
        drag(app, start, end)
        assert reason in app.notice
    app.drag(app.figure("Network"), app.place_of((0, 0)), QPoint(2, 2))
    assert app.project is linked
    with one_undo_step(app):
        app.use_menu((0, 0), "Link the whole layer to", "Hidden 2")
    assert len(app.project.network.architecture.skips) == 7


@pytest.mark.slow
def test_a_double_click_edits_a_weight_or_a_bias(app):
    graph = app.figure("Network")
    for thing, link in ((LINK, LINK), ((2, 1), Link(2, 1, BIAS))):
        with one_undo_step(app) as before:
            app.double_click(graph, app.place_of(thing))
            assert float(graph.weight_field.text().replace("−", "-")) == pytest.approx(before[link], 1e-5)
            app.type("-1.25")
        assert weights_by_link(app.project) == before | {link: -1.25}
    edited = app.project
    for text, key, notice in (
        ("", "Return", ""),
        ("3", "Esc", ""),
        ("big", "Return", "“big” is not a number. Write it like 0.25 or 1e-3."),
        ("1e40", "Return", "A weight must be a number between −10¹² and 10¹²."),
    ):
        app.double_click(graph, app.place_of(OTHER))
        app.type(text, key)
        assert (app.project, app.notice, graph.weight_field.isVisible()) == (edited, notice, False)
    app.use_menu(OTHER, "Edit the weight…")
    app.type("0.5")
    assert app.project.weight(OTHER) == 0.5


@pytest.mark.slow
def test_a_frozen_weight_stays_while_the_others_learn(app):
    with one_undo_step(app) as before:
        app.use_menu(LINK, "Freeze the weight")
    app.step_epochs(1)
    assert [link for link, value in weights_by_link(app.project).items() if value == before[link]] == [LINK]
    app.hover(app.figure("Network"), app.place_of(LINK))
    assert app.card("Network").caption.full_text.endswith("· frozen")
    with one_undo_step(app):
        app.use_menu(LINK, "Unfreeze")
    assert app.project.weight(LINK) == before[LINK]
    app.step_epochs(1)
    assert app.project.weight(LINK) != before[LINK]


@pytest.mark.parametrize(("first", "second"), [(LINK, OTHER), (OTHER, LINK)])
@pytest.mark.slow
def test_tied_links_share_the_weight_of_the_first_until_untied(app, first, second):
    with one_undo_step(app) as before:
        app.use_menu(first, "Tie to another link…")
        assert "Click the link that should share this weight" in app.notice
        app.click(app.figure("Network"), app.place_of(second))
    assert weights_by_link(app.project) == before | {second: before[first]}
    app.step_epochs(1)
    assert app.project.weight(first) == app.project.weight(second) != before[first]
    with one_undo_step(app) as tied:
        app.use_menu(second, "Untie")
    assert weights_by_link(app.project) == tied
    app.step_epochs(1)
    assert app.project.weight(first) != app.project.weight(second)


def test_escape_or_another_edit_gives_up_tying(app):
    before = app.project
    app.use_menu(LINK, "Tie to another link…")
    app.press("Esc")
    assert app.notice == ""
    app.click(app.figure("Network"), app.place_of(OTHER))
    assert app.project is before
    app.use_menu(LINK, "Tie to another link…")
    app.click("Add a unit to layer 1")
    assert app.notice == ""
    app.click(app.figure("Network"), app.place_of(OTHER))
    assert not app.project.network.architecture.tied


@pytest.mark.slow
def test_the_menu_removes_links_units_and_biases(app):
    with one_undo_step(app) as before:
        app.use_menu(LINK, "Remove the link")
    assert weights_by_link(app.project) == {link: value for link, value in before.items() if link != LINK}
    assert LINK not in app.figure("Network").places.links
    drag(app, (0, 0), (1, 0))
    assert LINK in app.figure("Network").places.links
    with one_undo_step(app):
        app.use_menu((1, 1), "Remove the unit")
    assert app.project.weight(Link(2, 2, 1, 2)) == before[OTHER]
    with one_undo_step(app):
        app.use_menu((1, 0), "The layer has biases")
    assert Link(1, 0, BIAS) not in weights_by_link(app.project)
    app.click(app.figure("Network"), app.place_of((0, 0)), RIGHT)
    assert list(app.menu_entries()) == ["Link the whole layer to"]
    app.press("Esc")


@pytest.mark.parametrize("key", ["Del", pytest.param("Backspace", marks=pytest.mark.slow)])
def test_delete_removes_what_was_clicked(app, key):
    graph = app.figure("Network")
    with one_undo_step(app):
        app.click(graph, app.place_of(LINK))
        app.press(key)
    assert app.project.network.architecture.removed == {LINK}
    with one_undo_step(app):
        app.click(graph, app.place_of((2, 0)))
        app.press(key)
    app.click(graph, app.place_of((0, 0)))
    app.press(key)
    assert "the data decide the inputs and outputs" in app.notice
    assert shape(app) == (2, 4, 2, 1)


def test_the_weights_dialog_types_and_freezes(app):
    before, links = weights_by_link(app.project), app.project.network.layout.links
    app.press("Ctrl+Shift+W")
    table = app.dialog.table
    model = table.model()
    assert model.rowCount() == len(before)
    assert model.index(links.index(LINK), 0).data() == "x₁ → unit 1 of hidden layer 1"
    app.type("2.5")
    assert model.index(0, 1).data() == "2.5"
    app.press("Down")
    app.type("two")
    assert any("“two” is not a number" in text for text in app.labels())
    app.press("Right", "Space")
    assert model.index(1, 2).data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Checked
    assert app.project.network.architecture.frozen == ((links[1], before[links[1]]),)
    app.press("Esc")
    assert app.dialog is None
    assert weights_by_link(app.project) == before | {links[0]: 2.5}
    app.press("Ctrl+Z", "Ctrl+Z")
    assert weights_by_link(app.project) == before
    assert not app.project.network.architecture.frozen


def test_hovering_reads_out_links_and_units(app):
    graph, caption = app.figure("Network"), app.card("Network").caption
    app.hover(graph, app.place_of(LINK))
    value = f"{app.project.weight(LINK):.3f}".replace("-", "−")
    assert caption.full_text == f"x₁ → unit 1 of hidden layer 1: {value}"
    app.hover(graph, app.place_of((2, 1)))
    assert caption.full_text.startswith("unit 2 of hidden layer 2")
    app.hover("Play")
    assert caption.full_text == graph.hint


def test_a_wide_layer_is_summarized_and_zooms_open(app):
    graph, (zoom_out, zoom_in) = app.figure("Network"), app.card("Network").zoom_buttons
    assert not zoom_in.isVisible()
    app.enter(graph.header.layer_controls[0].units, "64")
    summarized = graph.places.columns[1]
    assert 0 < summarized.left_out == 64 - len(summarized.heights)
    app.click(zoom_in)
    assert graph.places.columns[1].left_out < summarized.left_out
    app.click(zoom_out)
    assert graph.places.columns[1] == summarized
    app.click(graph, QPoint(round(summarized.x), round(summarized.left_out_y)))
    assert shape(app) == (2, 64, 3, 1)
    app.use_menu((1, 63), "Remove the unit")
    assert shape(app) == (2, 63, 3, 1)


def test_an_edit_mid_run_trains_on(app):
    app.click("Play")
    app.click("Add a unit to layer 1")
    drag(app, (0, 1), (3, 0))
    drawn = app.project.weight(SKIP)
    app.wait(lambda: app.project.weight(SKIP) != drawn)
    assert app.state.playing
    assert shape(app) == (2, 5, 3, 1)


def test_a_layers_size_has_room_to_be_read(app):
    field = app.figure("Network").header.layer_controls[0].units.lineEdit()
    assert field.text() == "4"
    assert field.width() >= field.fontMetrics().horizontalAdvance("512")


def test_a_drag_ends_when_undo_takes_its_unit_away(app):
    graph, before = app.figure("Network"), app.project
    app.click(graph.header.insert_buttons[0])
    mouse = graph, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QTest.mousePress(*mouse, app.place_of((4, 0)).toPoint())
    app.press("Ctrl+Z")
    graph.grab()
    QTest.mouseRelease(*mouse, app.place_of((1, 0)).toPoint())
    assert (app.settle().project, app.notice) == (before, "")


def remove_first_unit(app):
    """As an edit does that was still under way at the click."""
    app.state.edit_network(lambda old: editing.remove_unit(old, (1, 0)))
    return app.settle().project


@pytest.mark.parametrize("submenus", [(), ("Swap it with",)])
def test_a_units_menu_closes_when_an_edit_arrives(app, submenus):
    app.use_menu((1, 3), *submenus)
    assert QApplication.activePopupWidget() is not None
    remove_first_unit(app)
    assert QApplication.activePopupWidget() is None


def test_typing_and_tying_end_when_an_edit_arrives(app):
    graph = app.figure("Network")
    app.double_click(graph, app.place_of(LINK))
    app.type("7", then="End")
    edited = remove_first_unit(app)
    assert not graph.weight_field.isVisible()
    assert 7 not in weights_by_link(edited).values()
    app.use_menu(LINK)
    app.state.edit_network(lambda old: editing.remove_unit(old, (1, 0)))
    app.menu_entries()["Tie to another link…"].trigger()
    assert "should share this weight" in app.notice
    edited = app.settle().project
    app.click(graph, app.place_of(Link(2, 0, 1, 1)))
    assert (app.project, app.notice) == (edited, "")


def test_the_weights_dialog_follows_an_edit_that_arrives(app):
    app.press("Ctrl+Shift+W")
    edited = remove_first_unit(app)
    assert app.dialog.table.model().rowCount() == len(weights_by_link(edited))
