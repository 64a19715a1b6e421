# mypy: disable-error-code="misc"
"""The analysis and the selection behind scikit-learn's interface. Inputs are numbers, and NaN is missing."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs

from weighin.api.analysis import analyze
from weighin.api.selection import select
from weighin.arrays import Flags, Floats
from weighin.errors import InputError
from weighin.tables.limits import MIN_ROWS
from weighin.tables.names import unique_names

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
    from sklearn.feature_selection import SelectorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError as error:
    raise ImportError('weighin.sklearn needs scikit-learn: pip install "weighin[sklearn]".') from error


class _Estimator(BaseEstimator):
    random_state: Any
    n_jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def _training_rows(self, X: Any, y: Any, **checks: Any) -> tuple[pd.DataFrame, Any]:
        X, y = validate_data(
            self, X, y, dtype=np.float64, ensure_all_finite="allow-nan", ensure_min_samples=MIN_ROWS, **checks
        )
        return self._named(X), y

    def _new_rows(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        return self._named(
            validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        )

    def _named(self, X: Floats) -> pd.DataFrame:
        return pd.DataFrame(X, columns=self._names())

    def _names(self) -> list[str]:
        return unique_names(list(getattr(self, "feature_names_in_", [""] * self.n_features_in_)))

    def _run_options(self) -> dict[str, Any]:
        """Every column is declared a number, so that one that counts 1, 2, 3 is not taken for an id."""
        fixed = isinstance(self.random_state, Integral)
        seed = self.random_state if fixed else check_random_state(self.random_state).randint(2**31)
        return {"seed": int(seed), "jobs": effective_n_jobs(self.n_jobs), "numeric": self._names()}


class _Network(_Estimator):
    """Runs `weighin.analyze`, and predicts as its result does.

    Args:
        recipe: None for the default analysis, or a published method such as "pso-garson".
        settings: Changes to the recipe, such as `{"swarm.particles": 50}`.
        random_state: The seed.
        n_jobs: Threads, counted as scikit-learn counts them.

    Attributes:
        result_: The whole `Result`, with its verdicts and report.
        feature_importances_: Each input's share of the effect. They sum to 1, or are all 0 if none matters.
    """

    def __init__(
        self,
        recipe: str | None = None,
        *,
        settings: Mapping[str, object] | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _analyze(self, rows: pd.DataFrame, y: Any, task: Literal["regression", "classes"]) -> Self:
        self.result_ = analyze(
            rows, y, task=task, recipe=self.recipe, settings=self.settings, **self._run_options()
        )
        self.feature_importances_ = (
            self.result_.table["share"].reindex(rows.columns).fillna(0).to_numpy() / 100
        )
        return self


class NetworkRegressor(MultiOutputMixin, RegressorMixin, _Network):
    __doc__ = _Network.__doc__

    def fit(self, X: Any, y: Any) -> Self:
        rows, y = self._training_rows(X, y, multi_output=True, y_numeric=True)
        self._target_shape = y.shape[1:]
        return self._analyze(rows, y, "regression")

    def predict(self, X: Any) -> Floats:
        rows = self._new_rows(X)
        return self.result_.predict(rows).to_numpy(dtype=float, copy=True).reshape(-1, *self._target_shape)


class NetworkClassifier(ClassifierMixin, _Network):
    __doc__ = _Network.__doc__

    def fit(self, X: Any, y: Any) -> Self:
        rows, y = self._training_rows(X, y)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise InputError("The target has only one class, so there is nothing to tell apart.")
        return self._analyze(rows, pd.Categorical(y, self.classes_), "classes")

    def predict_proba(self, X: Any) -> Floats:
        rows = self._new_rows(X)
        chances = self.result_.predict_proba(rows)
        return chances.reindex(columns=self.classes_, fill_value=0).to_numpy(dtype=float, copy=True)

    def predict(self, X: Any) -> Any:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class InputSelector(SelectorMixin, _Estimator):
    """Keeps the inputs that `weighin.select` chooses.

    Args:
        keep: How many. None keeps the fewest that predict as well as any larger set.
        task: "classes" reads a numeric target as labels.
        random_state: The seed.
        n_jobs: Threads, counted as scikit-learn counts them.

    Attributes:
        selection_: The whole selection, with its score, path and report.
    """

    def __init__(
        self,
        keep: int | None = None,
        *,
        task: Literal["regression", "classes"] | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.keep = keep
        self.task = task
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        rows, y = self._training_rows(X, y)
        self.selection_ = select(rows, y, keep=self.keep, task=self.task, **self._run_options())
        return self

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return np.isin(self._names(), self.selection_.inputs)
