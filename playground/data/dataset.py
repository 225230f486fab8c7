"""Examples split into training, validation and test rows, and scaled for the network."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property, wraps
from itertools import repeat
from typing import Any, Concatenate, Literal, NamedTuple, ParamSpec, TypeVar

import numpy as np
from msgspec import Struct, structs

from playground.arrays import Array, Indices
from playground.data.examples import MAX_CLASSES, MISSING, Examples, Task
from playground.data.features import Feature, bare_inputs
from playground.data.generators import Generated
from playground.data.input_rows import InputRows, filled, row_blocks, subset
from playground.data.model_ends import ModelEnds, NoExamples
from playground.data.scaling import Scaling, Statistics, statistics_of, varies
from playground.data.sources import Source, load_examples
from playground.data.tables.limits import MAX_INPUT_CELLS, MAX_INPUTS, MAX_ROWS
from playground.data.tables.table import Table
from playground.data.transformations import MAX_COPIES, Copies, InputSpace, background_of
from playground.messages import Refusal, mark
from playground.progress import checkpoint

MAX_COPIED_CELLS = 20_000_000
# A shorter table trains on all its rows, unless the user asks for a share.
FEWEST_ROWS_TO_SPLIT = 20
# With this many inputs, each example lies in one piece of memory, so that it is quick to pick out.
_FEWEST_WIDE_INPUTS = 100

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

Part = Literal["training", "validation", "test"]
PARTS: dict[Part, str] = {
    "training": mark("training"),
    "validation": mark("validation"),
    "test": mark("test"),
}


class Point(Struct, frozen=True, array_like=True):
    inputs: tuple[float, ...]
    targets: tuple[float, ...]


class Data(Struct, frozen=True, forbid_unknown_fields=True):
    source: Source = Generated()
    seed: int = 1
    validation: float = 0.3
    test: float = 0.0
    standardize: bool = False
    # None gives the network the inputs themselves.
    features: tuple[Feature, ...] | None = None
    # Points added by hand join the training rows. `removed` numbers the source's rows, then these.
    added: tuple[Point, ...] = ()
    removed: frozenset[int] = frozenset()
    # Train on at most this many of the source's training rows; a smaller number takes a part of a larger.
    training_rows: int | None = None
    copies: Copies = Copies()
    # An imported model's own names and scaling. With these, `standardize` only tells whether it scales.
    model: ModelEnds | None = None


def usual_validation(source: Source) -> float:
    is_short = isinstance(source, Table) and source.own_rows < FEWEST_ROWS_TO_SPLIT
    return 0.0 if is_short else Data().validation


class Batch(NamedTuple):
    """Examples as the network takes them, one column each."""

    inputs: Array
    targets: Array
    # The inputs in the user's units, before any features, one row per example. Tangents are taken from these.
    originals: InputRows | None = None

    @property
    def size(self) -> int:
        return self.inputs.shape[-1]  # type: ignore[no-any-return]

    @property
    def rows(self) -> Array:
        """The originals, as an array."""
        assert self.originals is not None
        return np.asarray(self.originals)

    def take(self, examples: slice | Indices) -> "Batch":
        originals = None if self.originals is None else subset(self.originals, examples)
        return Batch(self.inputs[:, examples], self.targets[:, examples], originals)

    @np.errstate(over="ignore")
    def in_float32(self) -> "Batch":
        return Batch(self.inputs.astype(np.float32), self.targets.astype(np.float32), self.originals)

    def parts(self, size: int) -> Iterator["Batch"]:
        """Yield the batch `size` examples at a time. The job can be cancelled between two parts."""
        for start in range(0, self.size, size):
            if start:
                checkpoint()
            yield self.take(slice(start, start + size))

    def dealt(self, order: Indices, size: int) -> Iterator["Batch"]:
        """Mini-batches of `size` examples in this order. Each is contiguous in memory, which is faster."""
        if len(self.inputs) >= _FEWEST_WIDE_INPUTS:
            for chosen in np.split(order, range(size, len(order), size)):
                rows = None if self.originals is None else subset(self.originals, chosen)
                yield Batch(self.inputs.T.take(chosen, axis=0).T, self.targets.take(chosen, axis=1), rows)
            return
        whole = len(order) - len(order) % size
        places = order[:whole].reshape(-1, size)
        inputs, targets = (
            np.ascontiguousarray(part.take(places, axis=1).swapaxes(0, 1))
            for part in (self.inputs, self.targets)
        )
        originals = repeat(None) if self.originals is None else self.originals[places]
        yield from map(Batch, inputs, targets, originals)
        if whole < len(order):
            yield self.take(order[whole:])


class Sample(NamedTuple):
    """The random choices made for the data. A project file stores them, so they are never drawn again."""

    # Each example's place in `PARTS`.
    parts: Indices
    # The examples themselves, unless the experiment holds them in a table.
    inputs: Array | None = None
    targets: Array | None = None
    # The training rows in the order in which `Data.training_rows` takes them, once that has been asked for.
    training_order: Indices | None = None


class Dataset:
    """Everything fitted here (fill values, scaling, the range of bumps) sees the training rows alone."""

    def __init__(self, data: Data, sample: Sample | None = None, copies: Array | None = None) -> None:
        """`sample` and `copies` are those that were drawn for these data before."""
        if data.seed < 0:
            raise Refusal("A seed is a whole number from 0 up.")
        self._data, self._given_copies = data, copies
        self._results: dict[Hashable, dict[Hashable, Any]] = {}
        if data.model:
            data.model.check()
            if data.standardize != data.model.is_scaled:
                raise Refusal("An imported model keeps the scaling that it was trained with.")
        # An imported model may have no examples. Then every part is empty, and nothing can be measured.
        self.has_examples = not isinstance(data.source, NoExamples)
        if not self.has_examples and (data.added or data.removed or data.copies.count or data.training_rows):
            raise needs_examples()
        examples = load_examples(data.source, data.seed, data.model)
        sample = sample or _sampled(data, examples)
        _check_size(examples := _as_sampled(examples, sample))
        self.sample = _with_training_order(sample, examples, data)
        examples, parts, self.row_ids = _edited(data, examples, self.sample)
        self.rows: dict[Part, Indices] = {
            part: rows for number, part in enumerate(PARTS) if len(rows := np.flatnonzero(parts == number))
        }
        if not self.has_examples:
            self.rows = {"training": self.row_ids}
        if "training" not in self.rows:
            raise Refusal("At least one example must be left for training.")
        training = self.rows["training"]
        self.task = examples.task
        self.input_names = tuple(name for variable in examples.variables for name in variable.input_names)
        is_number = [not variable.categories for variable in examples.variables for _ in variable.input_names]
        self.numeric_inputs: list[int] = np.flatnonzero(is_number).tolist()

        self.fills_gaps = isinstance(data.source, Table) and data.source.fill_missing
        statistics = statistics_of(
            subset(examples.inputs, training) if self.has_examples else _corners(examples)
        )
        self.input_means, self.input_fill = statistics.means, _fill(examples, statistics.means)
        if (model := data.model) and model.fill is not None:
            self.fills_gaps, self.input_fill = self.fills_gaps or not self.has_examples, np.array(model.fill)
        self.examples = replace(examples, inputs=filled(examples.inputs, self.input_fill))

        inputs, targets = subset(self.examples.inputs, training), examples.targets[training]
        background = background_of(inputs, examples.image) if examples.image and self.has_examples else 0.0
        if model:
            self.input_scaling = model.input_scaling
        elif examples.image and data.standardize:
            self.input_scaling = Scaling.of_pixels(statistics, background)
        else:
            self.input_scaling = Scaling.fit(statistics, self.numeric_inputs if data.standardize else [])
        self.space = InputSpace(self.input_scaling, self.numeric_inputs, examples.image, background)
        scales_targets = data.standardize and self.task == "regression"
        scaled_targets = list(range(targets.shape[1])) if scales_targets else []
        self.target_scaling = (
            model.target_scaling if model else Scaling.fit(statistics_of(targets), scaled_targets)
        )
        domain = _bounds(statistics, margin=0) if examples.domain is None else examples.domain
        self.feature_bounds: Array = self.input_scaling.apply(domain.T).T
        if model and model.feature_bounds:
            self.feature_bounds = np.array(model.feature_bounds)
        self.features = bare_inputs(len(self.input_names)) if data.features is None else data.features
        self.has_bare_inputs = self.features == bare_inputs(len(self.input_names))
        # What the network sees is an image only while it is given the pixels themselves.
        self.image = examples.image if self.has_bare_inputs else None
        self._check_features()
        self._check_copies()

    @cached_property
    def examples(self) -> Examples:
        """The examples with gaps filled. The constructor sets them, so this runs only after `release`."""
        examples = _as_sampled(
            load_examples(self._data.source, self._data.seed, self._data.model), self.sample
        )
        examples, _, _ = _edited(self._data, examples, self.sample)
        return replace(examples, inputs=filled(examples.inputs, self.input_fill))

    @cached_property
    def batches(self) -> dict[Part, Batch]:
        """Made when first needed, so that a project can predict and be exported without them."""
        examples, batches = self.examples, {}
        for part, rows in self.rows.items():
            inputs, targets = subset(examples.inputs, rows), examples.targets[rows]
            if part == "training" and (count := self._data.copies.count):
                # The examples themselves come first, then a copy of each, then another.
                inputs = np.vstack([inputs[:], self._copies_of(inputs[:])])
                targets = np.tile(targets, (count + 1, 1))
            batches[part] = self.batch(inputs, targets)
        return batches

    @cached_property
    def float32_batches(self) -> dict[Part, Batch]:
        return {part: batch.in_float32() for part, batch in self.batches.items() if part != "test"}

    @property
    def training_size(self) -> int:
        """The number of training examples, including their transformed copies."""
        return len(self.rows["training"]) * (1 + self._data.copies.count)

    @property
    def training_targets(self) -> Array:
        """The scaled training targets, `(targets, examples)`."""
        targets = self.target_scaling.apply(self.examples.targets[self.rows["training"]])
        return np.ascontiguousarray(np.tile(targets.T, 1 + self._data.copies.count))

    def release(self) -> None:
        """Free the large arrays. They are made again, from the same source, if they are asked for."""
        self._results = {}
        for name in ("examples", "batches", "float32_batches"):
            vars(self).pop(name, None)

    def restore(self) -> None:
        """Rebuild the arrays that `release` freed, so that a later use does not have to wait."""
        _ = self.examples, self.batches

    @property
    def released_bytes(self) -> int:
        """The memory that the dataset still takes after `release`, not counting its source."""
        arrays = (*self.sample, self._given_copies, self.row_ids, *self.rows.values())
        return sum(array.nbytes for array in arrays if array is not None)

    def holds(self, data: Data) -> bool:
        """Whether these are the data that it was made from, whatever is done with ignored columns."""
        own = self._data
        if isinstance(own.source, Table) and isinstance(data.source, Table):
            own = structs.replace(
                own, source=structs.replace(own.source, keep_ignored=data.source.keep_ignored)
            )
        return own == data

    def changed_to(self, data: Data) -> "Dataset":
        """The dataset of other data. It has the same examples and split, unless their settings differ."""
        names = ("source", "seed", "validation", "test")
        is_same_draw = all(getattr(data, name) == getattr(self._data, name) for name in names)
        return Dataset(data, self.sample if is_same_draw else None)

    def _check_copies(self) -> None:
        copies, width = self._data.copies, max(len(self.input_names), len(self.features))
        if not 0 <= copies.count <= MAX_COPIES:
            raise Refusal("An example can have at most {limit} copies.", limit=MAX_COPIES)
        if copies.count and self.training_size * width > MAX_COPIED_CELLS:
            raise Refusal("This many copies make too many numbers for data of this size. Choose fewer.")
        if copies.count:
            self.space.check(copies.amounts)

    def _copies_of(self, inputs: Array) -> Array:
        count, amounts = self._data.copies.count, self._data.copies.amounts
        if self._given_copies is None:
            random = np.random.default_rng([self._data.seed, 2])
            return np.vstack([self.space.randomly(inputs, amounts, random) for _ in range(count)])
        if self._given_copies.size != count * inputs.size:
            raise ValueError("the copies do not fit the examples")
        return self._given_copies.reshape(-1, inputs.shape[1])

    @property
    def copies(self) -> Array:
        """The inputs of the transformed copies, one row for each."""
        return self.batches["training"].rows[len(self.rows["training"]) :]

    def _check_features(self) -> None:
        if not self.features:
            raise Refusal("The network needs at least one input feature.")
        if len(self.features) * len(self.row_ids) > MAX_INPUT_CELLS:
            raise Refusal("These features make too many numbers for a table of this length.")
        for feature in self.features:
            fits = feature.inputs and all(0 <= index < len(self.input_names) for index in feature.inputs)
            node, grid = feature.node, feature.grid
            on_grid = grid > 1 and len(node) == len(feature.inputs) and all(0 <= n < grid for n in node)
            if not fits or (feature.kind == "bump" and not on_grid):
                raise Refusal("An input feature does not fit the inputs of these data.")

    @cached_property
    def feature_names(self) -> list[str]:
        return [feature.name(self.input_names) for feature in self.features]

    @property
    def output_names(self) -> tuple[str, ...]:
        """What each output unit stands for."""
        classes = self.examples.class_names
        return {"binary": classes[1:], "multiclass": classes}.get(self.task, self.examples.target_names)

    @cached_property
    def bounds(self) -> Array:
        """The range of each input to draw, `(inputs, 2)`, in the user's units."""
        if not self.has_examples:
            return _corners(self.examples).T
        domain, statistics = self.examples.domain, statistics_of(self.examples.inputs)
        if domain is None:
            return _bounds(statistics, margin=0.08)
        reach = _bounds(statistics, margin=0)
        return np.column_stack([np.minimum(domain[:, 0], reach[:, 0]), np.maximum(domain[:, 1], reach[:, 1])])

    @cached_property
    def largest_number(self) -> float:
        """The largest magnitude among the inputs and targets that the network trains on."""
        inputs, targets, _ = self.batches["training"]
        return float(max(inputs.max(initial=0), -inputs.min(initial=0), np.abs(targets).max(initial=0)))

    def require_examples(self) -> None:
        if not self.has_examples:
            raise needs_examples()

    def filled(self, rows: Array) -> Array:
        return np.where(np.isnan(rows), self.input_fill, rows)

    def network_inputs(self, rows: Array) -> Array:
        """Turn rows in the user's units into the network's inputs, `(features, examples)`."""
        scaled = self.input_scaling.apply(rows).T
        if self.has_bare_inputs:
            return np.ascontiguousarray(scaled)
        return np.array([feature.evaluate(scaled, self.feature_bounds) for feature in self.features])

    def through_features(self, rows: Array, directions: Array) -> Array:
        """Directions of the scaled inputs, `(..., inputs, examples)`, as directions of the features."""
        if self.has_bare_inputs:
            return directions
        scaled = self.input_scaling.apply(rows).T
        moves = [
            (feature.slopes(scaled, self.feature_bounds) * directions[..., feature.inputs, :]).sum(axis=-2)
            for feature in self.features
        ]
        return np.stack(moves, axis=-2)

    def batch(self, inputs: InputRows, targets: Array) -> Batch:
        is_wide, start = len(self.features) >= _FEWEST_WIDE_INPUTS, 0
        features = np.empty((len(self.features), len(inputs)), order="F" if is_wide else "C")
        for rows in row_blocks(inputs):
            features[:, start : start + len(rows)] = self.network_inputs(rows)
            start += len(rows)
        return Batch(features, np.ascontiguousarray(self.target_scaling.apply(targets).T), inputs)


def needs_examples() -> Refusal:
    return Refusal("This needs examples, and the imported model has none. Give it a table first.")


def cached_with_dataset(
    function: Callable[Concatenate[Dataset, _Arguments], _Result],
) -> Callable[Concatenate[Dataset, _Arguments], _Result]:
    """Cache a function's last two results in the dataset. A global cache would keep closed projects alive."""

    @wraps(function)
    def cached(dataset: Dataset, /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        key, results = (arguments, *named.items()), dataset._results.get(function, {})
        result: _Result = results[key] if key in results else function(dataset, *arguments, **named)
        if key not in results:
            dataset._results[function] = dict([*results.items(), (key, result)][-2:])
        return result

    return cached


def _corners(examples: Examples) -> Array:
    """The lowest and the highest corner of the inputs' range, as two rows."""
    assert examples.domain is not None
    return examples.domain.T


def _fill(examples: Examples, means: Array) -> Array:
    """What fills a gap in each input: the training mean, unless gaps have a category of their own."""
    fill, start = means.copy(), 0
    for variable in examples.variables:
        if MISSING in variable.categories:
            fill[start : start + len(variable.categories)] = [each == MISSING for each in variable.categories]
        start += len(variable.input_names)
    return fill


def _check_size(examples: Examples) -> None:
    """The table reader checks these limits too, but scripts and project files do not go through it."""
    rows, inputs = examples.inputs.shape
    if max(rows - examples.test_rows, examples.test_rows) > MAX_ROWS:
        raise Refusal("Data can have at most {limit:,} rows.", limit=MAX_ROWS)
    if inputs > MAX_INPUTS:
        raise Refusal("Data can have at most {limit:,} inputs.", limit=MAX_INPUTS)
    if len(examples.class_names) > MAX_CLASSES:
        raise Refusal("Data can have at most {limit:,} classes.", limit=MAX_CLASSES)


def _bounds(statistics: Statistics, margin: float) -> Array:
    low, high = statistics.low, statistics.high
    padding = np.where(varies(low, high), margin * (high - low), np.maximum(1.0, 0.1 * np.abs(low)))
    return np.column_stack([low - padding, high + padding])


def _classes(task: Task, targets: Array) -> Indices | None:
    if task not in ("binary", "multiclass"):
        return None
    return targets[:, 0].astype(np.intp) if task == "binary" else targets.argmax(axis=1)


def _stratified_order(task: Task, targets: Array, random: np.random.Generator) -> Indices:
    """The rows in a random order in which each class is spread evenly, so every part gets its share."""
    rank = random.random(len(targets))
    if (labels := _classes(task, targets)) is not None:
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            rank[members] = (random.permutation(len(members)) + random.random()) / len(members)
    return np.argsort(rank)


def _split(data: Data, examples: Examples) -> Indices:
    """Each row's place in `PARTS`. Every class gets a training row, whatever the shares."""
    if not (data.validation >= 0 and data.test >= 0 and data.validation + data.test < 1):
        raise Refusal("The validation and test shares must leave some examples for training.")
    count = len(examples.inputs) - examples.test_rows
    order = _stratified_order(examples.task, examples.targets[:count], np.random.default_rng([data.seed, 1]))
    labels = _classes(examples.task, examples.targets[order])
    firsts = [0] if labels is None else np.unique(labels, return_index=True)[1]
    order, spare = np.concatenate([order[firsts], np.delete(order, firsts)]), count - len(firsts)
    test = 0 if examples.test_rows else min(round(count * data.test), spare)
    validation = min(round(count * data.validation), spare - test)
    parts = np.full(len(examples.inputs), 2)
    parts[order] = np.repeat([0, 1, 2], [count - validation - test, validation, test])
    return parts


def _sampled(data: Data, examples: Examples) -> Sample:
    if isinstance(data.source, NoExamples):
        return Sample(np.zeros(0, np.intp))
    parts = _split(data, examples)
    if isinstance(data.source, Table):
        return Sample(parts)
    return Sample(parts, np.ascontiguousarray(examples.inputs), examples.targets)


def _as_sampled(examples: Examples, sample: Sample) -> Examples:
    if sample.inputs is not None and sample.targets is not None:
        widths = (sample.inputs.shape[1], sample.targets.shape[1])
        if widths != (examples.inputs.shape[1], examples.targets.shape[1]):
            raise ValueError("the examples do not fit the problem")
        examples = replace(examples, inputs=sample.inputs, targets=sample.targets)
    if len(sample.parts) != len(examples.inputs):
        raise ValueError("the split does not fit the examples")
    return examples


def _with_training_order(sample: Sample, examples: Examples, data: Data) -> Sample:
    if data.training_rows is None or sample.training_order is not None:
        return sample
    training = np.flatnonzero(sample.parts == 0)
    random = np.random.default_rng([data.seed, 3])
    order = _stratified_order(examples.task, examples.targets[training], random)
    return sample._replace(training_order=training[order])


def _edited(data: Data, examples: Examples, sample: Sample) -> tuple[Examples, Indices, Indices]:
    """Add and remove points after the split, so that an edit moves no other point to another part.

    Returns the examples, the part of each, and the row numbers that they had before any were removed.
    """
    inputs, targets, parts, unused = examples.inputs, examples.targets, sample.parts, list(data.removed)
    if data.training_rows is not None and sample.training_order is not None:
        if data.training_rows < 1:
            raise Refusal("At least one example must be left for training.")
        unused += sample.training_order[data.training_rows :].tolist()
    if data.added:
        if {(len(p.inputs), len(p.targets)) for p in data.added} != {(inputs.shape[1], targets.shape[1])}:
            raise Refusal("An added point does not fit the inputs and targets of these data.")
        inputs = np.vstack([inputs[:], [point.inputs for point in data.added]])
        targets = np.vstack([targets, [point.targets for point in data.added]])
        parts = np.concatenate([parts, np.zeros(len(data.added), np.intp)])
    kept = np.flatnonzero(~np.isin(np.arange(len(parts)), unused))
    return replace(examples, inputs=subset(inputs, kept), targets=targets[kept]), parts[kept], kept
