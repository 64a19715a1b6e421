"""One fold's selection, as tasks that each take it a step further. Only training rows steer it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.errors import InputError
from weighin.measures.table import MEASURES, measure, pool_outputs
from weighin.model.model import Model
from weighin.network.network import Network
from weighin.selection.cautious import cautious
from weighin.selection.findings import Request
from weighin.selection.guide import Guide
from weighin.selection.polish import polished
from weighin.selection.problem import ALL_ROWS, Problem
from weighin.selection.sample import Members
from weighin.selection.search import Guides, Search, by_association
from weighin.tasks import generator

_SEARCH_ROWS, _TRAINING_ROWS, _MEASURED_ROWS = 5000, 20_000, 1000
_STAND_INS = 6
# The first numbers of the generators' paths, apart from those of the default analysis and the recipes.
_START, _FORWARD, _BACKWARD, _FIT, _FINAL, _STAND_IN = range(201, 207)


@dataclass(frozen=True, eq=False)
class Tried:
    """The `members` kept for one size, given those `proposed`, and their outputs on the held-out rows."""

    proposed: Members
    members: Members
    outputs: Floats


@dataclass(frozen=True, eq=False)
class Track:
    """`full_outputs` come from the network on all inputs, for the held-out rows."""

    fold: int
    forced: Members
    ranking: tuple[int, ...]
    full_outputs: Floats
    guides: Guides = field(default_factory=dict)
    tried: Mapping[int, Tried] = field(default_factory=dict)

    def top(self, size: int) -> Members:
        return tuple(sorted(self.ranking[:size]))


def start(fold: int, problem: Problem, request: Request) -> Track:
    """Rank the inputs by a network on all of them. Those that it ignores follow by plain association."""
    rng = generator(request.seed, _START, fold + 1)
    network = problem.sample(problem.training_rows(fold, _TRAINING_ROWS)).fit_all(rng)
    rows = problem.training_rows(fold, _MEASURED_ROWS)
    sizes = _measured(Model(problem.encoding, (network,), problem.target), problem, rows, request)
    forced = tuple(sorted(map(problem.encoding.names.index, request.forced)))
    ranking = sorted(by_association(problem.sample(rows)), key=lambda at: (at not in forced, -sizes[at]))
    return Track(fold, forced, tuple(ranking), network.predict(problem.held_out(fold)))


def forward(track: Track, problem: Problem, request: Request, size: int) -> Track:
    search = _search(track, problem, request, _FORWARD, size)
    return replace(track, guides=search.forward(track.guides, track.top(size)))


def backward(track: Track, problem: Problem, request: Request) -> Track:
    search = _search(track, problem, request, _BACKWARD)
    guides = dict(search.backward(track.guides))
    if request.keep:
        guides[request.keep] = polished(search, guides[request.keep])
    return replace(track, guides=cautious(search, guides))


def fit(track: Track, problem: Problem, request: Request, sizes: range) -> Track:
    """Train a proper network for each size whose set is new.

    A guide is too small for a very wavy target. The top of the ranking then fits far better, and is kept.
    That is looked for at the size that was asked for first, and at the others only if it may be so.
    """
    sample, tried = problem.sample(problem.training_rows(track.fold, _TRAINING_ROWS)), dict(track.tried)
    held_out, doubtful = problem.held_out(track.fold), True
    for size in sorted(sizes, key=lambda size: size != request.keep):
        members = proposed = track.guides[size].members if track.guides else track.top(size)
        if size in tried and tried[size].proposed == proposed:
            continue
        rivalled = doubtful and track.top(size) != proposed
        if track.fold == ALL_ROWS and not rivalled:
            tried[size] = Tried(proposed, members, np.empty(0))
            continue
        rng = generator(request.seed, _FIT, track.fold + 1, size)
        network, evidence = sample.fit(members, rng)
        bar = evidence + 5 + sample.rows / 20
        # The log evidence for classes is never above 0.
        if rivalled and not (sample.classes and bar > 0):
            rival, rival_evidence = sample.fit(track.top(size), rng)
            if rival_evidence > bar:
                members, network = track.top(size), rival
        if size == request.keep:
            doubtful = members != proposed
        tried[size] = Tried(proposed, members, network.predict(held_out[:, sample.columns_of(members)]))
    return replace(track, tried=tried)


def final_network(number: int, problem: Problem, request: Request, members: Members) -> Network:
    sample = problem.sample(problem.training_rows(ALL_ROWS, _TRAINING_ROWS))
    return sample.fit(members, generator(request.seed, _FINAL, number))[0]


def stand_ins(member: int, track: Track, problem: Problem, request: Request, members: Members) -> Members:
    search, guide = _search(track, problem, request, _STAND_IN, member), track.guides.get(len(members))
    if guide is None or guide.members != members:
        guide = Guide.fresh(search.sample, members, search.rng)
    return tuple(search.stand_ins(guide.trained(), member, _STAND_INS))


def _search(track: Track, problem: Problem, request: Request, *path: int) -> Search:
    sample = problem.sample(problem.training_rows(track.fold, _SEARCH_ROWS))
    return Search(sample, track.forced, generator(request.seed, *path, track.fold + 1))


def _measured(model: Model, problem: Problem, rows: Ints, request: Request) -> Floats:
    """The size of a measure for each input. Permuting against the model's own outputs ranks as `effect`."""
    named = request.by not in (None, "effect")
    name = request.by if request.by and named else "permutation"
    observed = problem.observed[rows] if named else None
    scores = pool_outputs(name, measure(name, model, problem.values[rows], observed, request.seed))
    if any(np.isnan(score) and one.levels for score, one in zip(scores, model.encoding.inputs, strict=True)):
        raise InputError(f"{name} has no value for a category, so it cannot rank these inputs. Try effect.")
    return np.nan_to_num(np.abs(scores) if MEASURES[name].signed else scores)
