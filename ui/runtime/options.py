"""What the user has chosen to look at. It is read leniently: a bad option falls back to its default."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct, ValidationError, convert, structs, to_builtins

from playground.course.books import Letters
from playground.course.lessons import Lesson
from playground.course.practice.record import Practice
from playground.course.steps import Variant
from playground.data.dataset import Point
from playground.network.layers import decode_layer
from playground.topics.backprop.stops import Stop, Stride

from .document import Document
from .views import VIEWS, PageEntry, ViewOptions, view_named

Number = Annotated[int, Meta(ge=0)]
DIGITS = range(2, 11)
S = TypeVar("S", bound=Struct)
V = TypeVar("V", bound=ViewOptions)


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    """Nothing here changes the experiment or the weights."""

    view: str = "train"
    # Whether the window shows the step of a lesson, in place of the whole workbench.
    guided: bool = False
    # Epochs per second; 0 means as fast as possible.
    speed: Annotated[int, Meta(ge=0, le=1_000_000)] = 100
    # Seconds for each stop of a walk that plays.
    pace: Annotated[float, Meta(ge=0.01, le=60)] = 1.5
    # The two inputs of a slice, and the output that is drawn where there are several.
    plane: tuple[int, int] | None = None
    output: int = 0
    # Show the confusion matrix, or predicted against actual, in place of the map. With None, this is done if
    # there are many inputs.
    against_targets: bool | None = None
    show_units: bool = False
    # Whether the prediction has the thinned networks of dropout, and the Train view the table of additions.
    show_thinned: bool = False
    show_additions: bool = False
    log_error: bool = False
    # In the step of a lesson: whether the figures leave out what a beginner has not met, and whether a plain
    # prediction draws how far it misses each example, or also states the error.
    plain: bool = False
    misses: Literal["hidden", "drawn", "scored"] = "hidden"
    # Whether a plain prediction draws the examples.
    dots: bool = True
    # Whether a click on the prediction adds or removes a point, and which of the offered targets it adds.
    edits_points: bool = False
    brush: Annotated[int, Meta(ge=0, le=1_000)] = 0
    example: int | Point = 0
    # Whether the Backprop view follows training's next mini-batch in place of `example`, and at which column.
    on_batch: bool = False
    column: Number = 0
    stop: Stop = Stop()
    stride: Stride = "node"
    unfolded: bool = False
    digits: Annotated[int, Meta(ge=DIGITS[0], le=DIGITS[-1])] = 3
    letters: Letters = "prml"
    practice: Practice = Practice()
    # The options of the views, as far as they differ from their defaults.
    parts: tuple[ViewOptions, ...] = ()

    def __getitem__(self, kind: type[V]) -> V:
        return next((part for part in self.parts if type(part) is kind), None) or kind()

    @property
    def page(self) -> PageEntry:
        view = VIEWS[self.view]
        return view.page_named(self[view.options].page if view.options else "")

    @property
    def typed_text(self) -> str | None:
        return "\n".join(text for part in self.parts if (text := part.typed_text) is not None) or None

    def with_parts(self, *parts: ViewOptions) -> "Options":
        """Parts are stored in the views' order and without defaults, so equivalent options compare equal."""
        given, kept = {type(part): part for part in (*self.parts, *parts)}, []
        for view in VIEWS.values():
            if view.options in given:
                part = given[view.options]
                part = structs.replace(part, page="") if view.page_named(part.page) is view.pages[0] else part
                if part != view.options():
                    kept.append(part)
        return structs.replace(self, parts=tuple(kept))

    def with_each_part(self, change: Callable[[ViewOptions], ViewOptions]) -> "Options":
        changed = [new for part in self.parts if (new := change(part)) is not part]
        return self.with_parts(*changed) if changed else self

    def at(self, *path: str) -> Any:
        """The part that the path names: "practice", or ("regularize", "sweeps")."""
        if path and path[0] in VIEWS and (kind := VIEWS[path[0]].options):
            return reduce(getattr, path[1:], self[kind])
        return reduce(getattr, path, self)

    def changed(self, *path: str, **changes: Any) -> "Options":
        """A copy with changed fields in the part that is `at` the path."""
        if path and path[0] in VIEWS and (kind := VIEWS[path[0]].options):
            return self.with_parts(_changed(self[kind], path[1:], changes))
        return _changed(self, path, changes)

    def taking(self, other: "Options", *names: str) -> "Options":
        """A copy with the other's values of these fields, each named like "regularize.priors.topic"."""
        taken = self
        for *path, field in (name.split(".") for name in names):
            taken = taken.changed(*path, **{field: getattr(other.at(*path), field)})
        return taken

    def showing(self, view: str, page: str) -> "Options":
        return (self.changed(view, page=page) if VIEWS[view].options else self).changed(view=view)


def _changed(value: S, path: tuple[str, ...], changes: Mapping[str, Any]) -> S:
    fields = {path[0]: _changed(getattr(value, path[0]), path[1:], changes)} if path else changes
    return structs.replace(value, **fields)


def saved_options(options: Options) -> dict[str, Any]:
    saved: dict[str, Any] = to_builtins(structs.replace(options, parts=()))
    del saved["parts"]
    names = {view.options: view.name for view in VIEWS.values()}
    return saved | {names[type(part)]: to_builtins(part) for part in options.parts}


def leniently(saved: Any, usual: S) -> S:
    """A copy of `usual` that takes every valid field from `saved`, and ignores the rest."""
    changes = {}
    for field in structs.fields(usual) if isinstance(saved, dict) else ():
        value, inner = saved.get(field.name), getattr(usual, field.name)
        if isinstance(inner, Struct) and isinstance(value, dict):
            changes[field.name] = leniently(value, inner)
        elif field.name in saved and field.name != "parts":
            with suppress(ValidationError):
                changes[field.name] = convert(value, field.type, dec_hook=decode_layer)
    return structs.replace(usual, **changes)


def read_options(saved: Any, usual: Options | None = None) -> Options:
    """Read the options that a project file or a lesson holds."""
    usual, saved = usual or Options(), saved if isinstance(saved, dict) else {}
    if isinstance(saved.get("compare"), bool):  # Its name up to format 3, before a view took that name.
        saved = saved | {"against_targets": saved["compare"]}
    parts = {
        view.name: leniently(saved[view.name], usual[view.options])
        for view in VIEWS.values()
        if view.options and view.name in saved
    }
    shown = view_named(saved.get("view")) or VIEWS[usual.view]
    options = leniently(saved, usual).with_parts(*parts.values()).changed(view=shown.name)
    for view in VIEWS.values():
        for page in view.pages:
            if page.former_view in parts and parts[page.former_view].page == page.name:
                options = options.showing(view.name, page.name)
                options = options.changed(view=view.name if shown.name == page.former_view else shown.name)
    return options


def variant_options(variant: Variant | None, current: Options) -> Options:
    return read_options(variant.look, current) if variant and variant.look else current


def lesson_options(lesson: Lesson, current: Options, step: int | None = None) -> Options:
    opening = Options(
        speed=lesson.speed,
        against_targets=False,
        show_units=lesson.show_units,
        log_error=lesson.log_error,
        digits=lesson.digits or Options().digits,
    )
    setup = lesson.setup(step)
    opening = variant_options(setup.first_variant, read_options(lesson.look, opening))
    opening = read_options(({} if setup is lesson else setup.look) | {"view": setup.view}, opening)
    return opening.changed(letters=current.letters, guided=step is not None)


def is_lesson_changed(document: Document, options: Options) -> bool:
    """Whether its project, or the way in which it is shown, differs from how the lesson opens."""
    if document.is_unsaved or document.lesson is None:
        return True
    opening = lesson_options(document.lesson, options, document.step).changed(guided=options.guided)
    return options not in (opening, opening.with_each_part(lambda part: part.for_project(document.project)))


def following_step(options: Options, earlier: Document, document: Document) -> Options:
    """Undo and Redo can lead to another step of a lesson, which has a view of its own."""
    has_moved = document.work is earlier.work and document.step != earlier.step
    if has_moved and options.guided and document.lesson:
        return lesson_options(document.lesson, options, document.step)
    return options


def is_guided(document: Document, options: Options) -> bool:
    """A step has the figures of one page. So whatever leads to another page leads to the workbench."""
    if not (options.guided and document.is_lesson) or document.lesson is None or document.step is None:
        return False
    return _page_of(document.lesson, document.step) is options.page


@lru_cache(maxsize=4)
def _page_of(lesson: Lesson, step: int) -> PageEntry:
    return lesson_options(lesson, Options(), step).page
