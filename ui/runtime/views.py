"""How a view and its pages are declared. The side bar, `--view`, `plot` and saved files follow from it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from msgspec import Struct

from playground.project import Project
from playground.topics.backprop.stops import Stride

if TYPE_CHECKING:
    from playground.topics.backprop.walk import Walk

    from .analysis import Analysis
    from .frame import Frame
    from .options import Options


class ViewOptions(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """What one view is set to."""

    # The name of the page that is shown, or empty for the first page.
    page: str = ""

    def for_project(self, project: Project) -> Self:
        """Called before each frame, for options that must note which network they were made for."""
        return self

    def for_other_data(self) -> Self:
        """Reset the options that refer to a weight of the old network."""
        return self

    @property
    def typed_text(self) -> str | None:
        """What the user has written here, which counts as unsaved work."""
        return None


class PageDeclaration:
    """What a page's widget class declares. Its constructor takes a theme and the state."""

    # The slow analyses that the page needs.
    analyses: ClassVar[tuple["Analysis", ...]] = ()
    # Each kind of figure that `playground plot` offers, with the names of the analyses that it draws.
    named_figures: ClassVar[Mapping[Any, tuple[str, ...]]] = {}
    # The options that decide which figures it shows, named as in a lesson's `look`.
    figure_choices: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def with_figures_of(cls, step: "Options", options: "Options") -> "Options":
        """The options, changed no more than it takes to show the figures that a lesson's step opens with."""
        return options.taking(step, *cls.figure_choices)

    @classmethod
    def stand_ins(cls, project: Project) -> Mapping[Any, Any]:
        """The figures that take the place of others for this project, as for images."""
        return {}

    @classmethod
    def options_for(cls, figure: Any, options: "Options", project: Project) -> "Options":
        """The saved options, changed no more than it takes to plot this figure."""
        return options

    @classmethod
    def walk_of(cls, figure: Any, frame: "Frame") -> Iterator[tuple[Any, "Options"]]:
        """If the figure follows a walk: the figure to draw and the options for each stop of its movie."""
        return iter(())

    @classmethod
    def has_walks(cls) -> bool:
        return any("walk_of" in vars(base) for base in cls.__mro__ if base is not PageDeclaration)

    @classmethod
    def steadied(cls, frame: "Frame") -> "Options":
        """The options with which a movie of training looks at earlier epochs as this frame does."""
        return frame.options


@dataclass(frozen=True)
class PageEntry:
    name: str
    label: str
    # Gives the class of its widget.
    load: Callable[[], Any]
    # The view that this page belongs to in files of formats 1 and 2, if that is another one.
    former_view: str = ""
    # For a reading of the walk: the stride that it always takes, and what it works out for each frame.
    stride: Stride | None = None
    read: Callable[["Walk", "Options"], object] | None = None
    # Whether it has nothing to show for an imported model that has no table.
    needs_examples: bool = True
    # Whether it is about the project's feed-forward network. If not, that network's controls are disabled.
    is_of_network: bool = True


@dataclass(frozen=True)
class View:
    name: str
    label: str
    icon: str
    # Views of one group stand together in the side bar.
    group: int
    pages: tuple[PageEntry, ...]
    options: type[ViewOptions] | None = None
    # Gives the class of the widget that holds several pages under their tabs.
    load: Callable[[], Any] | None = None
    # What each of its frames holds, besides the network's picture.
    needs: Literal["", "scores", "walk"] = ""
    former_name: str = ""

    def page_named(self, name: str) -> PageEntry:
        """The page with this name, or else the first page."""
        return next((page for page in self.pages if page.name == name), self.pages[0])


# In the order of the side bar. The package `pages` fills it.
VIEWS: dict[str, View] = {}


def register(*views: View) -> None:
    VIEWS.update({view.name: view for view in views})


def view_named(name: object) -> View | None:
    return next((view for view in VIEWS.values() if name and name in (view.name, view.former_name)), None)


def late(package: str, module: str, name: str) -> Callable[[], Any]:
    """A class that is imported when it is first needed, so that the app starts sooner."""
    return cache(lambda: getattr(import_module(f"{package}.{module}"), name))
