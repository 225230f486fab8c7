"""A lesson's text may be a stranger's, or half typed."""

import base64
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QColor, QImage, QPainter, QTextDocument

from playground.messages import Refusal
from playground.ui.base import fonts
from playground.ui.base.text import tr
from playground.ui.base.theme import Theme
from playground.ui.base.worker import Worker
from playground.ui.widgets import prose_document as documents
from playground.ui.widgets import written_formula
from playground.ui.widgets.prose import Prose
from playground.ui.widgets.prose_document import Passage, ProseDocument
from playground.ui.widgets.written_formula import typeset_written

pytestmark = pytest.mark.usefixtures("qapp")
PICTURE, MAGENTA = "\ufffc", "#ff00ff"


def built(text, width=300, ratio=1.0):
    """The finished document, made by the steps that the widget and the handout take."""
    passage, theme = Passage(text, "prml"), Theme()
    font = theme.font(15)
    document = ProseDocument(passage, passage.typeset(theme.hex("ink"), font.pixelSize()), theme, font, "ink")
    document.fit(width, ratio)
    return document


def pixels_of(document, color):
    image = QImage(300, 200, QImage.Format.Format_RGB32)
    image.fill(QColor("white"))
    with QPainter(image) as painter:
        document.drawContents(painter)
    return int((np.frombuffer(image.constBits(), np.uint32) == QColor(color).rgb()).sum())


def formats(document):
    return [form for *_, form in documents._fragments(document)]


def pictures(document):
    return [form.toImageFormat() for form in formats(document) if form.isImageFormat()]


@pytest.fixture
def picture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    image = QImage(40, 40, QImage.Format.Format_RGB32)
    image.fill(QColor(MAGENTA))
    image.save(str(path := tmp_path / "own.png"))
    return path


def test_no_image_is_loaded_or_drawn(picture, monkeypatch):
    unguarded = QTextDocument()
    unguarded.setMarkdown(f"![words]({picture.as_posix()})")
    assert pixels_of(unguarded, MAGENTA) > 1000
    asked = []
    monkeypatch.setattr(documents._Closed, "loadResource", lambda _, kind, name: asked.append(name))
    data = "data:image/png;base64," + base64.b64encode(picture.read_bytes()).decode()
    for address in (
        picture.as_posix(),
        "own.png",
        picture.as_uri(),
        "qrc:/own.png",
        ":/own.png",
        data,
        "formula0",
    ):
        for form in ("![words](@)", "![words][a]\n\n[a]: @", "[![words](@)](@)", "|![words](@)|\n|-|"):
            document = built(form.replace("@", address))
            assert document.toPlainText().strip() == "words"
            assert (pixels_of(document, MAGENTA), pictures(document), asked) == (0, [], [])


def test_a_picture_that_the_document_lacks_is_not_looked_for_on_the_disk(picture):
    document = built("")
    document.setMarkdown(f"![words]({picture.as_posix()})")
    assert pixels_of(document, MAGENTA) == 0


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('<img src="own.png"> <b>a</b>', '<img src="own.png"> <b>a</b>'),
        ("[words](own.png) <file:a>", "words file:a"),
        ("$5 and $6, or $x$", f"$5 and $6, or {PICTURE}"),
        ("$5，另一个$6", "$5，另一个$6"),
        (r"\$a\$ and $\$5$", f"$a$ and {PICTURE}"),
        ("`$a$` and `$` $b$ ``$`c$``", f"$a$ and $ {PICTURE} $`c$"),
        ("```\n$a$\n```\n\n    $$b$$\n\n$c$", f"$a$\n$$b$$\n{PICTURE}"),
        ("# $a$\n- 😀 $b$.\n- $$c$$", f"{PICTURE}\n😀 {PICTURE}\n{PICTURE}"),
        ("|a|b|\n|-|-|\n|$|x|$|2|", f"a\nb\n{PICTURE}\n2"),
        ("$ a_1 $ and $x^2", f"{PICTURE} and $x^2"),
        ("\ue005&#xE005;&#57349;", "\ufffd" * 17),
    ],
)
def test_what_is_a_formula_and_what_stays_text(text, shown):
    document = built(text)
    assert (document.toPlainText().strip(), document.mistakes) == (shown, [])
    assert not any(form.isAnchor() or form.fontUnderline() for form in formats(document))


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\frac{a}{", "lacks a closing “}”"),
        (r"a\right)", "not open"),
        ("x^", "incomplete"),
        (r"\alpah", "alpah” is not known"),
        (r"\begin{foo}a\end{foo}", "“foo” is not known"),
        (r"\def\a{\a\a}\a", "cannot define"),
        (r"\newcommand{\a}{\a\a}\a", "cannot define"),
        (r"\sqrt{" * 9 + "x" + "}" * 9, "8 levels"),
        ("x" * 1001, "1,000 characters"),
        (r"\hspace{99999999em}x", "too large"),
        (r"\rule{1em}{9999em}", "too large"),
        (r"\color{url(own.png)}x", "A color"),
        (r"\textcolor{file:own.png}{\text{误}}", "A color"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_formula_is_shown_as_its_source_in_the_error_color(latex, cause):
    document = built(f"So ${latex}$ and $y$")
    ((source, start, reason),) = document.mistakes
    assert (source, start, document.toPlainText()) == (f"${latex}$", 3, f"So ${latex}$ and {PICTURE}")
    assert cause in str(reason)
    assert document.find(source).charFormat().foreground().color() == Theme().color("validation")


@pytest.mark.parametrize(
    "latex",
    [
        r"\href{file:own.png}{x}",
        r"\text{</mtext><mglyph src='own.png'/><mtext>}",
        r"\begin{aligned}a&=\begin{pmatrix}1&2\\3&4\end{pmatrix}\\c&=d\end{aligned}\tag{1}",
        r"\left(\sum_i x_i\right)",
        r"\text{a<b, -5\% \& c}\overline{x}\rule{1em}{1pt}",
    ],
)
def test_a_formula_is_only_shapes_in_its_color(latex):
    svg = typeset_written(latex, "#123456", 17)
    assert set(re.findall(rb"<(\w+)", svg)) <= {b"svg", b"g", b"path", b"rect"}
    assert not re.search(rb"href|url|own|black", svg)
    assert 10 < float(re.search(rb'height="([\d.]+)', svg)[1]) < 90


def test_chinese_in_a_formula_is_drawn_with_its_own_shapes():
    if fonts.chinese_family() is None:
        pytest.skip("This machine has no Chinese font.")
    one, other = (typeset_written(rf"x_{{\text{{{word} a}}}}", "#123456", 17) for word in ("误差", "权重"))
    assert one != other
    assert b"chinese" not in one


def test_a_formula_that_would_take_very_long_is_stopped(monkeypatch):
    before = typeset_written.__wrapped__(r"\text{AV} f_i", "#000000", 17)
    monkeypatch.setattr(written_formula, "MOST_SECONDS", 0.05)
    stopped = typeset_written.__wrapped__(r"\left(\rule{1em}{99999999em}\right)", "#000000", 17)
    assert isinstance(stopped, Refusal)
    assert "too long" in str(stopped)
    monkeypatch.undo()
    assert typeset_written.__wrapped__(r"\text{AV} f_i", "#000000", 17) == before


def test_a_misspelt_letter_of_the_book_stays_as_it_was_typed():
    assert tr("{book.error} {book.eror}") == "E {book.eror}"


def test_a_whole_text_is_bounded(monkeypatch):
    many = built("$a$ " * 1000)
    assert (len(pictures(many)), len(many.mistakes)) == (100, 900)
    assert len(built("a" * 9000).toPlainText()) == 4001
    assert not built("|a" * 100 + "\n" + "|-" * 100 + "\n" + "a\n" * 1700).rootFrame().childFrames()
    for text in ("a" * 4000, f"```\n{'a' * 900}\n```", "- " * 300 + "a", ">" * 900 + "a"):
        assert built(text).size().width() == 300
    large = built(r"$\rule{70em}{20em}$ " * 50, width=2000, ratio=6)
    images = [
        large.resource(QTextDocument.ResourceType.ImageResource, QUrl(each.name()))
        for each in pictures(large)
    ]
    assert len(images) == 50
    assert sum(each.width() * each.height() for each in images) <= documents.MOST_PIXELS
    monkeypatch.setattr(documents, "MOST_SECONDS", -1)
    assert "took too long" in str(built("$a$").mistakes[0].reason)


def test_the_widget_fits_formulas_to_its_width_and_names_the_bad_ones(qtbot):
    qtbot.addWidget(prose := Prose(Theme()))
    finished = []
    prose.typeset.connect(lambda: finished.append(prose.text))
    prose.show_text("$$" + "a+" * 19 + r"a$$ $\foo$", "prml")
    qtbot.waitUntil(lambda: finished == [prose.text], timeout=30_000)
    assert [each.source for each in prose.mistakes] == [r"$\foo$"]
    widths = []
    for width in (200, 1200, 450, 2000):
        prose.resize(width, 100)
        prose.grab()
        widths.append(pictures(prose.document)[0].width())
    assert widths[::2] == pytest.approx([199, 449], abs=1)
    assert 450 < widths[1] == widths[3] < 1200
    prose.show_text("Words.", "prml")
    assert (finished[-1], prose.mistakes) == ("Words.", [])
    prose.findChild(Worker).finish()


def test_a_document_for_paper_takes_formulas_that_another_thread_has_typeset(qtlog):
    passage, theme = Passage("$x^2$\n\n" + "Words.\n\n" * 400, "prml"), Theme()
    with ThreadPoolExecutor(1) as thread:
        typeset = thread.submit(passage.typeset, theme.hex("ink"), 30).result()
    document = ProseDocument(passage, typeset, theme, theme.font(30), "ink")
    document.fit(300, 6)
    (form,) = pictures(document)
    image = document.resource(QTextDocument.ResourceType.ImageResource, QUrl(form.name()))
    assert (image.width() / form.width(), qtlog.records) == (6, [])
    assert pixels_of(document, theme.hex("ink")) > 100
