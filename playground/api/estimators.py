"""scikit-learn's estimators. `playground` imports this module only when one is asked for."""

from typing import Any, Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from playground.api.keywords import naming_keywords, recipe_from, require_among, switch
from playground.api.project import Project, engine_of
from playground.arrays import Array
from playground.data.tables.in_memory import table_from
from playground.data.tables.layout import column_names
from playground.data.tables.table import Table
from playground.messages import Refusal
from playground.topics.recipe import Recipe, require_not_diverged, started

_INPUT_CHECKS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _Estimator(BaseEstimator):  # type: ignore[misc]
    project_: Project

    def __init__(
        self,
        hidden: int | tuple[int, ...] | None = None,
        *,
        activation: str = Recipe.activation,
        dropout: float = Recipe.dropout,
        norm: str | None = None,
        residual: bool = False,
        optimizer: str = Recipe.optimizer,
        rate: float | None = None,
        schedule: str | None = None,
        clip: float | None = None,
        precision: str = Recipe.precision,
        batch: int = Recipe.batch,
        epochs: int = Recipe.epochs,
        decay: float = Recipe.decay,
        validation: float | None = None,
        early_stopping: bool = False,
        evidence: bool = False,
        raw: bool = False,
        image: tuple[int, int] | None = None,
        seed: int | None = None,
        random_state: Any = None,
        progress: bool = False,
    ) -> None:
        self.hidden, self.activation, self.image = hidden, activation, image
        self.dropout, self.norm, self.residual = dropout, norm, residual
        self.schedule, self.clip, self.precision = schedule, clip, precision
        self.optimizer, self.rate, self.batch, self.epochs = optimizer, rate, batch, epochs
        self.decay, self.validation, self.raw = decay, validation, raw
        self.early_stopping, self.evidence = early_stopping, evidence
        self.seed, self.random_state, self.progress = seed, random_state, progress

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _recipe(self, task: str) -> Recipe:
        options = self.get_params(deep=False) | {"task": task}
        switch("progress", options.pop("progress"))
        if (state := options.pop("random_state")) is not None:
            if self.seed is not None:
                raise Refusal("seed and random_state are the same thing, so give only one of them.")
            is_number = isinstance(state, int | np.integer)
            options["seed"] = state if is_number else check_random_state(state).randint(2**31 - 1)
        recipe = recipe_from(options)
        recipe.check()
        return recipe

    def _train(self, recipe: Recipe, table: Table) -> None:
        given = [*getattr(self, "feature_names_in_", ())]
        names = column_names(given + [column.name for column in table.columns[len(given) :]])
        columns = (replace(column, name=name) for column, name in zip(table.columns, names, strict=True))
        start = Project(started(recipe, table.with_columns(columns)), recipe.early_stopping, recipe.evidence)
        project = start.train(recipe.epochs, progress=self.progress)
        require_not_diverged(engine_of(project))
        self.project_ = project

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self, "project_")
        return validate_data(self, X, reset=False, **_INPUT_CHECKS)


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A network for two or more classes. Its parameters are those of `new_project`.

    With `evidence=True` the probabilities are moderated by the posterior. After `fit`, `project_` is the
    trained project.
    """

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, **_INPUT_CHECKS)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        # The labels are put in afterwards, since the table reader would take "NA" for a gap and "a" for "A".
        labels = [
            str(label).removesuffix(".0") if y.dtype.kind == "f" else str(label) for label in self.classes_
        ]
        with naming_keywords(is_file=False):
            table = table_from(X, codes, recipe := self._recipe("multiclass"))
            *inputs, target = table.columns
            if y.dtype.kind in "iuf" and np.abs(self.classes_).max() < 10**15:
                target, order = target.with_cells(y.astype(float)), list(range(len(labels)))
            else:
                target = target.with_cells(np.full(len(y), np.nan), labels, codes)
                order = [target.words.index(label) for label in labels]
            self._train(recipe, table.with_columns([*inputs, target]))
        self._columns = order
        return self

    def predict_proba(self, X: Any) -> Array:
        """`(examples, classes)`, in the order of `classes_`."""
        rows = self._rows(X)
        found = self.project_.predict(rows)
        return (np.hstack([1 - found, found]) if found.shape[1] == 1 else found)[:, self._columns]

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """A network for one or more real targets. Its parameters are those of `new_project`.

    `task="mixture"`, or a number of `components`, makes it a mixture density network. After `fit`, `project_`
    is the trained project.
    """

    def __init__(
        self,
        hidden: int | tuple[int, ...] | None = None,
        *,
        task: str | None = None,
        components: int | None = None,
        activation: str = Recipe.activation,
        dropout: float = Recipe.dropout,
        norm: str | None = None,
        residual: bool = False,
        optimizer: str = Recipe.optimizer,
        rate: float | None = None,
        schedule: str | None = None,
        clip: float | None = None,
        precision: str = Recipe.precision,
        batch: int = Recipe.batch,
        epochs: int = Recipe.epochs,
        decay: float = Recipe.decay,
        validation: float | None = None,
        early_stopping: bool = False,
        evidence: bool = False,
        raw: bool = False,
        image: tuple[int, int] | None = None,
        seed: int | None = None,
        random_state: Any = None,
        progress: bool = False,
    ) -> None:
        super().__init__(
            hidden,
            activation=activation,
            dropout=dropout,
            norm=norm,
            residual=residual,
            optimizer=optimizer,
            rate=rate,
            schedule=schedule,
            clip=clip,
            precision=precision,
            batch=batch,
            epochs=epochs,
            decay=decay,
            validation=validation,
            early_stopping=early_stopping,
            evidence=evidence,
            raw=raw,
            image=image,
            seed=seed,
            random_state=random_state,
            progress=progress,
        )
        self.task, self.components = task, components

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, multi_output=True, y_numeric=True, **_INPUT_CHECKS)
        task = self.task or ("regression" if self.components is None else "mixture")
        require_among("task", task, ("regression", "mixture"))
        with naming_keywords(is_file=False):
            recipe = self._recipe(task)
            self._train(recipe, table_from(X, y.astype(float), recipe))
        self._is_flat = y.ndim == 1
        return self

    def _like_y(self, columns: Array) -> Array:
        return columns[:, 0] if self._is_flat else columns

    def predict(self, X: Any, return_std: bool = False) -> Array | tuple[Array, Array]:
        """The mean. `return_std` adds its spread, which needs `evidence=True` or a mixture density."""
        rows = self._rows(X)
        mean = self._like_y(self.project_.predict(rows))
        return (mean, self._like_y(self.project_.spread(rows))) if return_std else mean
