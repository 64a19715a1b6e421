"""weighin as scikit-learn estimators. Needs the `sklearn` extra."""

from weighin.api.estimators import InputSelector, NetworkClassifier, NetworkRegressor

__all__ = ["InputSelector", "NetworkClassifier", "NetworkRegressor"]
