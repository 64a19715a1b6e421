"""Every measure, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.measures import curves, losses, perturbation, shapley, slopes, weights
from weighin.measures.probe import Probe
from weighin.model.model import Model, Predictor, Target
from weighin.network.network import Network
from weighin.tasks import one_blas_thread


@dataclass(frozen=True)
class Measure:
    """`compute` takes a model, values, observed targets and a seed, and gives inputs x outputs.

    A `signed` measure says which way an input acts, so it is NaN for a category and ranks by its size.
    """

    family: Literal["weights", "derivatives", "perturbation", "others"]
    compute: Callable[..., Floats]
    signed: bool = False
    needs_values: bool = True
    needs_observed: bool = False
    one_hidden_layer: bool = False
    stepped: bool = False


def _of_weights(formula: Callable[[Network], Floats], signed: bool, one_hidden_layer: bool) -> Measure:
    return Measure(
        "weights",
        lambda model, *_: weights.mean_over_networks(formula, model),
        signed,
        needs_values=False,
        one_hidden_layer=one_hidden_layer,
    )


def _probing(function: Callable[[Probe], Floats]) -> Callable[..., Floats]:
    return lambda model, values, *_, **settings: function(Probe(model, values), **settings)


def _of_loss(function: Callable[[Probe, Floats, int], Floats], rough: bool) -> Callable[..., Floats]:
    def compute(model: Predictor, values: Floats, observed: Floats | None, seed: int) -> Floats:
        probe = Probe(model, values, rough=rough)
        return function(probe, probe.predicted if observed is None else _truth(model.target, observed), seed)

    return compute


def _truth(target: Target, observed: Floats) -> Floats:
    observed = np.asarray(observed, dtype=float).reshape(len(observed), -1)
    if target.classes:
        return np.where(np.isnan(observed), np.nan, target.encode(observed))
    return np.broadcast_to(observed, (len(observed), len(target.names)))


MEASURES: dict[str, Measure] = {
    "garson": _of_weights(weights.garson, signed=False, one_hidden_layer=False),
    "garson_direction": _of_weights(weights.garson_direction, signed=True, one_hidden_layer=True),
    "garson_goh": _of_weights(weights.garson_goh, signed=False, one_hidden_layer=True),
    "garson_signed": _of_weights(weights.garson_signed, signed=True, one_hidden_layer=True),
    "milne": _of_weights(weights.milne, signed=True, one_hidden_layer=True),
    "olden": _of_weights(weights.olden, signed=True, one_hidden_layer=False),
    "tchaban": Measure("weights", lambda model, values, *_: weights.tchaban(model, values)),
    "pad": Measure("derivatives", _probing(slopes.pad)),
    "ruck": Measure("derivatives", _probing(slopes.ruck)),
    "gradient_mean": Measure("derivatives", _probing(slopes.gradient_mean), signed=True),
    "gradient_sd": Measure("derivatives", _probing(slopes.gradient_sd)),
    "gradient_rms": Measure("derivatives", _probing(slopes.gradient_rms)),
    "miv": Measure("perturbation", _probing(perturbation.miv), signed=True, stepped=True),
    "miv_sd": Measure("perturbation", _probing(perturbation.miv_sd), signed=True, stepped=True),
    "perturbation": Measure("perturbation", _probing(perturbation.perturbation), stepped=True),
    "noise": Measure("perturbation", _of_loss(losses.noise, rough=True), needs_observed=True),
    "lek": Measure("perturbation", lambda model, values, *_: curves.lek(model, values)),
    "mean_substitution": Measure("perturbation", _of_loss(losses.mean_substitution, rough=False)),
    "permutation": Measure("perturbation", _of_loss(losses.permutation, rough=True)),
    "shap": Measure(
        "others", lambda model, values, _, seed: shapley.mean_absolute_shapley(model, values, seed)
    ),
}


def measure(
    name: str,
    model: Predictor,
    values: Floats | None = None,
    observed: Floats | None = None,
    seed: int = 0,
    *,
    step: float | None = None,
) -> Floats:
    """Inputs x outputs. `observed` is rows x target names, with a class as its position.

    Several networks give their mean for a weight measure, and are otherwise measured as the one model that
    they make up. Without `observed`, errors are taken against the model's own predictions. One column of
    `observed` for a model with several is compared with each, for a caller that wants only that output.
    `step` replaces the 0.1 of `miv` and `miv_sd`, or the 0.2 of `perturbation`.
    """
    chosen = _named(name)
    if reason := _obstacle(chosen, model, values is not None, observed is not None):
        raise InputError(f"{name} {reason}")
    settings = {"step": step} if chosen.stepped and step is not None else {}
    with one_blas_thread():
        scores = chosen.compute(model, values, observed, seed, **settings)
    if chosen.signed:
        scores[[bool(one.levels) for one in model.encoding.inputs]] = np.nan
    return scores


def available(model: Predictor, *, values: bool = True, observed: bool = True) -> list[str]:
    """The measures that this model has, with or without rows and their targets."""
    deep = isinstance(model, Model) and any(len(network.weights) > 2 for network in model.networks)
    return [
        name
        for name, one in MEASURES.items()
        if not _obstacle(one, model, values, observed) and not (deep and one.one_hidden_layer)
    ]


def pool_outputs(name: str, scores: Floats) -> Floats:
    """One score for each input: the mean over the outputs.

    Several outputs of a signed measure give the mean size, since what raises one class lowers another.
    """
    several = _named(name).signed and scores.shape[1] > 1
    pooled: Floats = (np.abs(scores) if several else scores).mean(axis=1)
    return pooled


def _named(name: str) -> Measure:
    if name not in MEASURES:
        raise InputError(f"Unknown measure {name!r}. Choose from effect, {', '.join(MEASURES)}.")
    return MEASURES[name]


def _obstacle(chosen: Measure, model: Predictor, values: bool, observed: bool) -> str:
    if chosen.family == "weights" and not isinstance(model, Model):
        reason = getattr(model, "no_weights", "")
        return f"reads a network's weights, and this model only predicts. {reason}".rstrip()
    if chosen.needs_values and not values:
        return "needs rows of data: pass X, or --data FILE."
    if chosen.needs_observed and not observed:
        return "needs the observed targets: pass y, or -t COLUMN."
    return ""
