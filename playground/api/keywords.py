"""The flags of `playground train` as keywords: their types, and refusals that speak of them."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np

from playground.api.values import brief
from playground.data.dataset import Data
from playground.data.examples import Task
from playground.data.tables.choices import FLAGS, SEPARATORS
from playground.data.tables.options import TableRefusal
from playground.messages import Refusal, mark
from playground.network.activations import ACTIVATION_LABELS
from playground.network.layers.normalization import NORM_LABELS
from playground.posterior.draws import METHOD_LABELS
from playground.topics.recipe import Recipe
from playground.training.optimizers.schedules import SCHEDULES
from playground.training.optimizers.table import OPTIMIZERS, PRECISIONS

# These mean nothing for data that are in memory already.
FILE_KEYWORDS = ("sheet", "encoding", "separator", "header")
# The share of the rows that early stopping holds out, unless it is told another.
USUAL_SHARE = Data().validation
_LONGEST_QUOTE = 60

# A reader takes a keyword and its value. It returns the value as a recipe holds it, or refuses.
Reader = Callable[[str, Any], Any]


def wrong(name: str, value: object, wanted: str) -> Refusal:
    quoted = brief(value)[:_LONGEST_QUOTE]
    return Refusal("{name} must be {wanted}, and not {value}.", name=name, wanted=wanted, value=quoted)


def require_among(name: str, value: object, known: Collection[str]) -> None:
    if isinstance(value, str) and value in known:
        return
    if nearest := get_close_matches(str(value).lower(), known, 1):
        raise Refusal(
            "There is no {name} “{value}”. Did you mean “{nearest}”?",
            name=name,
            value=value,
            nearest=nearest[0],
        )
    raise Refusal(
        "There is no {name} “{value}”. Choose from: {names}.", name=name, value=value, names=", ".join(known)
    )


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _items(value: Any) -> list[Any]:
    is_several = isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping)
    return list(value) if is_several and getattr(value, "shape", None) != () else [value]


def whole(name: str, value: Any) -> int:
    if not _is_whole(value):
        raise wrong(name, value, mark("a whole number"))
    return int(value)


def number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not np.isfinite(float(value)):
        raise wrong(name, value, mark("a finite number"))
    return float(value)


def switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise wrong(name, value, mark("True or False"))
    return bool(value)


def pair(name: str, value: Any) -> tuple[int, int]:
    if len(items := _items(value)) != 2 or not all(map(_is_whole, items)):
        raise wrong(name, value, mark("two whole numbers"))
    return int(items[0]), int(items[1])


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise wrong(name, value, mark("a string"))
    return value


def _one_of(*known: str) -> Reader:
    def read(name: str, value: Any) -> str:
        require_among(name, value, known)
        return str(value)

    return read


def _sizes(name: str, value: Any) -> tuple[int, ...]:
    if not all(map(_is_whole, sizes := _items(value))):
        raise wrong(name, value, mark("the sizes of the layers, such as (8, 8)"))
    return () if sizes == [0] else tuple(map(int, sizes))


def _columns(name: str, value: Any) -> str | tuple[str, ...]:
    if not all(isinstance(key, str) or _is_whole(key) for key in _items(value)):
        raise wrong(name, value, mark("a column’s name or number, or a list of those"))
    return value if isinstance(value, str) else tuple(map(str, _items(value)))


def _header(name: str, value: Any) -> str:
    return ("no", "yes")[value] if isinstance(value, bool) else str(_one_of("yes", "no")(name, value))


def _separator(name: str, value: Any) -> str:
    names = {character: own for own, character in SEPARATORS.items()}
    return str(_one_of(*SEPARATORS)(name, names.get(_text(name, value), value)))


READERS: dict[str, Reader] = {
    **dict.fromkeys(("target", "ignore", "use", "category", "number", "time"), _columns),
    **dict.fromkeys(("components", "batch", "epochs", "draws", "seed", "split_seed"), whole),
    **dict.fromkeys(("rate", "decay", "validation", "width", "cost", "epsilon"), number),
    **dict.fromkeys(("early_stopping", "evidence", "raw", "keep_ignored", "words_as_missing"), switch),
    **dict.fromkeys(("sheet", "encoding"), _text),
    "model": _one_of("network", "svm", "rvm"),
    "hidden": _sizes,
    "image": pair,
    "task": _one_of(*get_args(Task), "mixture"),
    "activation": _one_of(*ACTIVATION_LABELS),
    "optimizer": _one_of(*OPTIMIZERS),
    "schedule": _one_of(*SCHEDULES),
    "precision": _one_of(*PRECISIONS),
    "norm": _one_of("none", *NORM_LABELS),
    "residual": switch,
    **dict.fromkeys(("dropout", "clip"), number),
    "posterior": _one_of(*METHOD_LABELS),
    "missing": _one_of("fill", "drop"),
    "na": _one_of("missing", "label"),
    "decimal": _one_of("point", "comma"),
    "date_order": _one_of("dmy", "mdy"),
    "header": _header,
    "separator": _separator,
}
# What other libraries call the same things.
_SYNONYMS = {
    "hidden_layer_sizes": "hidden",
    "layers": "hidden",
    "learning_rate": "rate",
    "learning_rate_init": "rate",
    "lr": "rate",
    "C": "cost",
    "max_iter": "epochs",
    "random_state": "seed",
    "solver": "optimizer",
    "weight_decay": "decay",
    "alpha": "decay",
    "l2": "decay",
}


def require_keyword(name: str, known: Collection[str]) -> None:
    if (meant := _SYNONYMS.get(name)) in known:
        raise Refusal(
            "There is no {name} “{value}”. Did you mean “{nearest}”?",
            name="option",
            value=name,
            nearest=meant,
        )
    require_among("option", name, known)


def recipe_from(options: Mapping[str, Any]) -> Recipe:
    """None stands for the default. No rows are held out unless `validation` or `early_stopping` asks."""
    for name in options:
        require_keyword(name, [*READERS, "test", "progress"])
    read = {name: READERS[name](name, value) for name, value in options.items() if value is not None}
    if not read.get("early_stopping"):
        read.setdefault("validation", 0.0)
    recipe = Recipe(**read)
    with naming_keywords():
        recipe.check_model(read)
    return recipe


def _as_keywords(text: str) -> str:
    text = text.replace("--task mixture", 'task="mixture"').replace("--posterior hmc", 'posterior="hmc"')
    return re.sub(r"--([a-z{][a-z{}-]*)", lambda found: found[1].replace("-", "_"), text)


def reworded(refusal: Refusal, is_file: bool = True) -> Refusal:
    """The refusal with keywords in place of flags, and with the keywords that may help."""
    template, settings = _as_keywords(refusal.template), getattr(refusal, "settings", ())
    helping = [_as_keywords(flag) for setting in settings for flag in FLAGS[setting]]
    if helping := [name for name in helping if is_file or name not in FILE_KEYWORDS]:
        return Refusal("{cause} See {flags}.", cause=str(refusal), flags=", ".join(helping))
    return Refusal(template, **refusal.values)


@contextmanager
def naming_keywords(is_file: bool = True) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if "--" not in refusal.template and not isinstance(refusal, TableRefusal):
            raise
        raise reworded(refusal, is_file) from None
