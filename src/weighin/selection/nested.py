"""Select on all rows for the answer, and again inside each outer fold for an honest score."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.inference.scores import score
from weighin.model.encoding import value_ranges
from weighin.model.model import Model, Target
from weighin.network.network import Network
from weighin.pipeline.target import for_predicting
from weighin.selection import track as steps
from weighin.selection.findings import Choice, Request, Score, Step
from weighin.selection.problem import ALL_ROWS, Problem
from weighin.selection.sample import Members
from weighin.selection.sizes import Losses, clearly_lower, standard_error
from weighin.selection.track import Track
from weighin.tasks import Runner

MOST_INPUTS = 30
"""Where the search stops when no number is asked for."""

# The search goes this far past the number asked for, so that it has something to remove.
_OVERSHOOT = 2
_FINAL_NETWORKS = 5


def choose(problem: Problem, request: Request, runner: Runner) -> Choice:
    *folds, whole = _tracks(problem, request, runner)
    outputs = _outputs(problem, folds)
    losses = _losses(problem, outputs)
    members = _members(whole, _size(losses, request))
    # A fold's own rows have no say in its size either.
    sizes = [_size(losses.take(problem.folds.fold != one.fold), request) for one in folds]
    nested, picks = (
        np.empty(problem.targets.shape),
        np.zeros((len(folds), len(problem.encoding.inputs)), bool),
    )
    for one, size, picked in zip(folds, sizes, picks, strict=True):
        rows = problem.folds.fold == one.fold
        nested[rows], picked[list(_members(one, size))] = outputs[size][rows], True

    target, full = _finished(problem, nested), _joined(problem, [one.full_outputs for one in folds])
    model, ranges = _model(problem, request, runner, members, target)
    errors, full_errors = (_errors(problem, _finished(problem, one).decode(one)) for one in (nested, full))
    return Choice(
        request=request,
        names=tuple(problem.encoding.names),
        chosen=members,
        stand_ins=tuple(runner.map("stand-ins", steps.stand_ins, members, whole, problem, request, members)),
        picks=picks,
        path=tuple(Step(_members(whole, size), _score(problem, outputs[size])) for size in outputs),
        score=_score(problem, nested),
        full_score=_score(problem, full),
        shortfall=Score(
            float((errors - full_errors).mean()), standard_error(errors - full_errors, problem.folds.block)
        ),
        guess=_score(problem, outputs[0]),
        predictive=bool(members)
        and clearly_lower(_loss(problem, nested), losses.by_size[0], problem.folds.block),
        model=model,
        ranges=ranges,
        observed=problem.observed,
        predicted=target.decode(nested),
    )


def final_model(problem: Problem, request: Request, runner: Runner, members: Members) -> Model:
    """The mean of several networks on some inputs, trained on all rows."""
    networks = runner.map("final fit", steps.final_network, range(_FINAL_NETWORKS), problem, request, members)
    return Model(problem.encoding_of(members), tuple(networks), problem.target)


def _tracks(problem: Problem, request: Request, runner: Runner) -> list[Track]:
    """Each fold's finished selection, and last that on all rows."""
    sizes = _sizes(problem, request)
    folds = [*np.unique(problem.folds.fold).tolist(), ALL_ROWS]
    tracks = runner.map("all inputs", steps.start, folds, problem, request)
    full = _loss(problem, _joined(problem, [one.full_outputs for one in tracks[:-1]]))
    for size in sizes:
        reached = range(sizes.start, size + 1)
        if not request.by:
            tracks = runner.map(f"best {size}", steps.forward, tracks, problem, request, size)
        if request.keep is None:
            tracks = runner.map(f"best {size}", steps.fit, tracks, problem, request, reached)
            if _losses(problem, _outputs(problem, tracks[:-1])).levelled_off(full):
                break
    if not request.by:
        tracks = runner.map("backward", steps.backward, tracks, problem, request)
    return runner.map("fit", steps.fit, tracks, problem, request, reached)


def _sizes(problem: Problem, request: Request) -> range:
    inputs, least = len(problem.encoding.inputs), max(len(request.forced), 1)
    if request.keep is None:
        most = least + min(MOST_INPUTS - 1, len(problem.values) // 4)
    elif request.keep > inputs:
        raise InputError(f"There are only {inputs} to choose from, so {request.keep} cannot be kept.")
    else:
        most = request.keep + _OVERSHOOT
    return range(least, min(most, inputs) + 1)


def _size(losses: Losses, request: Request) -> int:
    if request.keep is not None:
        return request.keep
    return losses.smallest_good() if request.forced or losses.beats_guessing() else 0


def _members(track: Track, size: int) -> Members:
    return track.tried[size].members if size else ()


def _outputs(problem: Problem, folds: Sequence[Track]) -> dict[int, Floats]:
    """Held-out network outputs for each size, rising. With no input, they are the training rows' mean."""
    guesses = [problem.targets[problem.folds.fold != one.fold].mean(axis=0) for one in folds]
    sizes = sorted(folds[0].tried)
    fitted = {size: _joined(problem, [one.tried[size].outputs for one in folds]) for size in sizes}
    return {0: _joined(problem, guesses), **fitted}


def _joined(problem: Problem, parts: Sequence[Floats]) -> Floats:
    whole = np.empty(problem.targets.shape)
    for rows, part in zip(problem.folds.held_out(), parts, strict=True):
        whole[rows] = part
    return whole


def _loss(problem: Problem, outputs: Floats) -> Floats:
    """The squared error in network units. For classes it is Brier's, which a rare class can move too."""
    return np.asarray(((outputs - problem.targets) ** 2).sum(axis=1))


def _losses(problem: Problem, outputs: dict[int, Floats]) -> Losses:
    """Classes that separate fully leave tiny losses, where one wrong row is no difference."""
    by_size = {size: _loss(problem, one) for size, one in outputs.items()}
    return Losses(by_size, problem.folds.block, 2 / len(problem.values) if problem.classes else 1e-6)


def _finished(problem: Problem, outputs: Floats) -> Target:
    scales = zip(problem.target.scales, problem.observed.T, outputs.T, strict=False)
    return replace(problem.target, scales=tuple(for_predicting(*one) for one in scales))


def _errors(problem: Problem, predicted: Floats) -> Floats:
    """A term for each row, whose mean is one less the score."""
    if problem.classes:
        return np.asarray(predicted.argmax(axis=1) != problem.observed[:, 0], dtype=float)
    return np.asarray(((predicted - problem.observed) ** 2 / problem.observed.var(axis=0)).mean(axis=1))


def _score(problem: Problem, outputs: Floats) -> Score:
    predicted = _finished(problem, outputs).decode(outputs)
    error = standard_error(_errors(problem, predicted), problem.folds.block)
    return Score(score(problem.target, problem.observed, predicted), error)


def _model(
    problem: Problem, request: Request, runner: Runner, members: Members, target: Target
) -> tuple[Model, Floats]:
    """The model that is kept, and its inputs' ranges. With no input chosen, it has one that it ignores."""
    if members:
        ranges = value_ranges(problem.values[:, members])
        return replace(final_model(problem, request, runner, members), target=target), ranges
    encoding, means = problem.encoding_of((0,)), problem.targets.mean(axis=0)
    biases, activation = (np.log(means), "softmax") if problem.classes else (means, "linear")
    network = Network([np.zeros((len(encoding.owners), len(means)))], [biases], [activation])
    return Model(encoding, (network,), target), np.array([[-np.inf, np.inf]])
