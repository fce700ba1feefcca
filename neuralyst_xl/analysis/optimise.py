"""The inputs that best meet some goals, within limits, and among the rows that were trained on.

An optimiser exploits a model's errors: it finds where the network is too high. So every setting that is
tried is a weighted mean of a few TRAIN rows (it lies in their convex hull), and must be about as near to a
TRAIN row as those are to each other.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from threadpoolctl import threadpool_limits

from neuralyst_xl.analysis.design_space import Designs, DesignSpace
from neuralyst_xl.analysis.importance import rank_inputs
from neuralyst_xl.analysis.levels import NO_SYMBOL, read_level
from neuralyst_xl.analysis.trials import count_affordable_rows
from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.data import Examples, Frame
from neuralyst_xl.engine.graph import Prediction, group_by_column
from neuralyst_xl.engine.likeness import measure_square_distances
from neuralyst_xl.engine.pipeline import PredictedRows
from neuralyst_xl.engine.splits import sample

_ANSWERS = 3
_POOL_ROWS, _PROMISING_ROWS, _RANKED_ROWS = 1500, 250, 50_000
_CHAINS, _MOVES, _STEPS, _MIXED_ROWS = 12, 64, 72, 8
_NEAR_QUANTILE = 0.95
_LEAST_RADIUS = 0.25  # In standard deviations, for a table whose rows come in near copies.
_DISTANCE_COST = 0.01  # Of two settings that are as good, the one nearer to a row wins.
_AIM_SLACK = 0.05  # An answer that misses an aim by this many standard deviations more is no alternative.
_BREACH_COST, _NOVELTY_COST, _REPEAT_COST = 1e3, 1e6, 1e9  # Each of these costs outweighs those before it.


@dataclass(frozen=True)
class Goal:
    """A target, the chance of one of its symbols, or an input of numbers: high, low, or at `aim`."""

    name: str
    direction: int = 0  # 1 to maximise, and -1 to minimise.
    aim: float = math.nan
    symbol: int = NO_SYMBOL


@dataclass(frozen=True)
class Limit:
    """A number stays from `low` to `high`. A symbol is `symbol`, or with `is_excluded` any other."""

    text: str
    name: str
    low: float = -math.inf
    high: float = math.inf
    symbol: str | None = None
    is_excluded: bool = False


@dataclass(frozen=True)
class Problem:
    goals: Sequence[Goal]
    limits: Sequence[Limit] = ()
    fixed: Mapping[str, float | str] = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    inputs: dict[str, float | str]
    predictions: list[Prediction]  # Each of one row.
    nearest: int  # Among the frame's rows.
    breached: list[Limit]
    is_unusual: bool  # No TRAIN row is like it, because of what is fixed.


def find_best(predicted: PredictedRows, frame: Frame, problem: Problem) -> list[Answer]:
    """A few answers that differ clearly, the best first. If the limits cannot be met, the one nearest."""
    with threadpool_limits(1):  # At this size, threads only wait for each other.
        search = _LocalSearch(predicted, DesignSpace(predicted, frame, problem.fixed), problem)
        best, cost = search.run()
        found = [best]
        while cost < _BREACH_COST and len(found) < _ANSWERS:
            design, cost = search.run(found)
            if cost >= _BREACH_COST or search.measure_miss(design) > search.measure_miss(best) + _AIM_SLACK:
                break
            found.append(design)
        ranked = sorted(found, key=search.measure_shortfall)
        return [search.describe(design) for design in ranked]


class _LocalSearch:
    """A stochastic local search, from several starts at once, over the weights of mixed rows."""

    def __init__(self, predicted: PredictedRows, space: DesignSpace, problem: Problem) -> None:
        self._graph, self._space, self._problem = predicted.graph, space, problem
        self._targets = {target.name: index for index, target in enumerate(space.model.targets)}
        columns = dict(zip(space.number_names, space.rows.numbers.T, strict=True))
        for target, column in zip(
            space.model.targets, predicted.encoded.targets[space.indexes].T, strict=True
        ):
            columns[target.name] = np.array([0.0, 1.0]) if target.is_symbol else column
        self._scales = {name: (float(c.mean()), float(c.std()) or 1.0) for name, c in columns.items()}
        self._random = np.random.default_rng(0)
        self._moves = max(4, count_affordable_rows(self._graph, 20, _CHAINS * _MOVES) // _CHAINS)
        self._pool = space.rows[self._choose_pool()]
        self._places = space.locate(self._pool)
        self._influences = _weigh_columns(predicted, space)
        self._radius, self._allowed = _measure_radius(self._places), 1.0
        if space.fixed and self._measure_novelty(space.settle(self._pool))[0].min() > 1:
            least = self._minimise(lambda designs: self._measure_novelty(designs)[0])[1]
            self._allowed = max(1.0, 1.2 * least)

    def run(self, earlier: Sequence[Designs] = ()) -> tuple[Designs, float]:
        """The best design that is unlike the earlier ones, and its cost."""
        apart = max(1.0, 0.5 * math.hypot(*self._influences.values()))
        weights = np.array([self._influences[name] for name in self._space.list_axes()])
        taken = [self._space.locate(design) for design in earlier]

        def measure_cost(designs: Designs) -> Floats:
            novelty, distance = self._measure_novelty(designs)
            cost = self._measure_objective(designs) + _DISTANCE_COST * distance
            cost += _NOVELTY_COST * _penalise(novelty - self._allowed)
            for place in taken:
                cost += _REPEAT_COST * _penalise(
                    apart - np.linalg.norm((self._space.locate(designs) - place) * weights, axis=1)
                )
            return cost

        return self._minimise(measure_cost)

    def measure_shortfall(self, design: Designs) -> float:
        return float(self._measure_objective(design)[0])

    def measure_miss(self, design: Designs) -> float:
        aims, predictions = (
            [goal for goal in self._problem.goals if not goal.direction],
            self._predict(design),
        )
        return sum(float(self._score_goal(goal, design, predictions)[0]) for goal in aims)

    def describe(self, design: Designs) -> Answer:
        space, predictions, limits = self._space, self._predict(design), self._problem.limits
        breached = [limit for limit in limits if self._measure_breach(limit, design, predictions)[0] > 0]
        nearest = space.indexes[
            measure_square_distances(space.locate(design), space.locate(space.rows)).argmin()
        ]
        is_unusual = bool(self._allowed > 1 and self._measure_novelty(design)[0][0] > 1)
        return Answer(space.describe(design), predictions, int(nearest), breached, is_unusual)

    def _choose_pool(self) -> Indexes:
        """Of a long table: a sample, the best rows, and those that the fixed values change least."""
        space, everything = self._space, np.arange(len(self._space.rows))
        if len(everything) <= _POOL_ROWS + _PROMISING_ROWS:
            return everything
        ranked = sample(everything, count_affordable_rows(self._graph, 1, _RANKED_ROWS))
        settled = space.settle(space.rows[ranked])
        moved = np.linalg.norm(space.locate(settled) - space.locate(space.rows[ranked]), axis=1)
        costs = (self._measure_objective(settled) + moved, moved)
        leaders = (ranked[np.argsort(cost, kind="stable")[:_PROMISING_ROWS]] for cost in costs)
        return np.unique(np.concatenate([sample(everything, _POOL_ROWS), *leaders]))

    def _predict(self, designs: Designs) -> list[Prediction]:
        return self._graph.predict(self._space.encode(designs))

    def _read(self, name: str, symbol: int, designs: Designs, predictions: Sequence[Prediction]) -> Floats:
        if name in self._targets:
            return read_level(predictions[self._targets[name]], symbol)
        return designs.numbers[:, self._space.number_names.index(name)]

    def _score_goal(self, goal: Goal, designs: Designs, predictions: Sequence[Prediction]) -> Floats:
        """Lower is better. In standard deviations, so that several goals count alike."""
        level = self._read(goal.name, goal.symbol, designs, predictions)
        centre, spread = self._scales[goal.name]
        shortfall = goal.direction * (centre - level) if goal.direction else abs(level - goal.aim)
        return shortfall / spread

    def _measure_breach(self, limit: Limit, designs: Designs, predictions: Sequence[Prediction]) -> Floats:
        if limit.symbol is None:
            level = self._read(limit.name, NO_SYMBOL, designs, predictions)
            return np.maximum(limit.low - level, level - limit.high) / self._scales[limit.name][1]
        if limit.name not in self._targets:
            chosen = designs.choices[:, self._space.choice_names.index(limit.name)]
            is_it = chosen == self._space.find_choice(limit.name, limit.symbol)
            return np.where(is_it == limit.is_excluded, 1.0, 0.0)
        index = self._targets[limit.name]
        symbol = self._space.model.targets[index].symbols.index(limit.symbol)
        chance, is_it = read_level(predictions[index], symbol), predictions[index].values == symbol
        return np.where(is_it == limit.is_excluded, 0.1 + (chance if limit.is_excluded else 1 - chance), 0.0)

    def _measure_objective(self, designs: Designs) -> Floats:
        predictions, problem = self._predict(designs), self._problem
        shortfall = sum(self._score_goal(goal, designs, predictions) for goal in problem.goals)
        breaches = (self._measure_breach(limit, designs, predictions).clip(0) for limit in problem.limits)
        return shortfall + _BREACH_COST * _penalise(sum(breaches, np.zeros(len(designs))))

    def _measure_novelty(self, designs: Designs) -> tuple[Floats, Floats]:
        """How unlike the TRAIN rows, where 1 is the limit; and the scaled distance to the nearest."""
        squares = measure_square_distances(self._space.locate(designs), self._places).min(axis=1)
        distance = np.sqrt(squares.clip(0), dtype=np.float64) / self._radius
        return np.maximum(distance, self._space.measure_mahalanobis(designs)), distance

    def _minimise(self, measure_cost: Callable[[Designs], Floats]) -> tuple[Designs, float]:
        ranked = np.argsort(measure_cost(self._space.settle(self._pool)), kind="stable")
        # The best rows, and some that are only good.
        places = np.arange(_CHAINS) + np.linspace(0, 0.5, _CHAINS) ** 3 * len(ranked)
        starts = ranked[places.astype(int) % len(ranked)]
        members = np.tile(starts[:, None], _MIXED_ROWS)
        mixtures = _Mixtures(members, np.eye(_MIXED_ROWS)[np.zeros(_CHAINS, int)], self._pool.choices[starts])
        costs, chains = measure_cost(self._settle(mixtures)), np.arange(_CHAINS)
        for step in range(1, _STEPS + 1):
            moved = self._move(mixtures[np.repeat(chains, self._moves)])
            tried = measure_cost(self._settle(moved)).reshape(_CHAINS, -1)
            joined, costs = mixtures + moved, np.r_[costs, tried.ravel()]
            best = _CHAINS + chains * self._moves + tried.argmin(axis=1)
            kept = np.where(costs[best] < costs[chains], best, chains)
            if not step % (_STEPS // 3):  # The worse half starts again from the better half.
                kept = np.tile(kept[np.argsort(costs[kept], kind="stable")[: _CHAINS // 2]], 2)
            mixtures, costs = joined[kept], costs[kept]
        return self._settle(mixtures[np.argsort(costs, kind="stable")[:1]]), float(costs.min())

    def _settle(self, mixtures: _Mixtures) -> Designs:
        numbers = np.einsum("bm,bmc->bc", mixtures.weights, self._pool.numbers[mixtures.members])
        return self._space.settle(Designs(numbers, mixtures.choices))

    def _move(self, mixtures: _Mixtures) -> _Mixtures:
        """Perturb the weights. Half the time a new row replaces the lightest, and may bring its symbols."""
        random, count = self._random, len(mixtures.members)
        sizes = 10.0 ** random.uniform(-2, 0, (2, count))
        weights = mixtures.weights * np.exp(
            2 * sizes[0, :, None] * random.standard_normal(mixtures.weights.shape)
        )
        weights /= weights.sum(axis=1, keepdims=True)
        donors, renewed = (
            random.integers(len(self._pool), size=count),
            np.flatnonzero(random.random(count) < 0.5),
        )
        members, lightest = mixtures.members.copy(), weights[renewed].argmin(axis=1)
        members[renewed, lightest], weights[renewed, lightest] = donors[renewed], sizes[1, renewed]
        is_taken = random.random(mixtures.choices.shape) < 0.5 * sizes[1, :, None]
        choices = np.where(is_taken, self._pool.choices[donors], mixtures.choices)
        return _Mixtures(members, weights / weights.sum(axis=1, keepdims=True), choices)


@dataclass(frozen=True)
class _Mixtures:
    members: Indexes
    weights: Floats
    choices: Indexes

    def __getitem__(self, which: Indexes) -> _Mixtures:
        return _Mixtures(self.members[which], self.weights[which], self.choices[which])

    def __add__(self, more: _Mixtures) -> _Mixtures:
        members, weights = np.vstack([self.members, more.members]), np.vstack([self.weights, more.weights])
        return _Mixtures(members, weights, np.vstack([self.choices, more.choices]))


def _weigh_columns(predicted: PredictedRows, space: DesignSpace) -> dict[str, float]:
    """From 0 to 1. Two answers that differ only in a column that does nothing are the same answer."""
    encoded, groups = predicted.encoded, group_by_column(space.model.inputs)
    train = sample(Examples(encoded.inputs[space.indexes], encoded.targets[space.indexes]), _POOL_ROWS)
    weights = dict.fromkeys(space.columns, 0.0)
    if free := {name: groups[name] for name in space.columns if name not in space.fixed}:
        for ranking in rank_inputs(predicted.graph, train, free):
            for rank in (rank for rank in ranking if rank.increase > 0):
                weight = min(1.0, 2 * math.sqrt(rank.increase / ranking[0].increase))
                weights[rank.name] = max(weights[rank.name], weight)
    return weights


def _penalise(excess: Floats) -> Floats:
    """A step, so that the least excess costs more than any gain; and a slope to lead back."""
    return np.where(excess > 0, 2 + np.minimum(excess.astype(np.float64), 100), 0.0)


def _measure_radius(places: Floats) -> float:
    """The distance within which most distinct rows have another."""
    distinct = np.unique(places, axis=0)
    if len(distinct) < 2:
        return _LEAST_RADIUS
    squares = measure_square_distances(distinct, distinct)
    np.fill_diagonal(squares, np.inf)
    return max(math.sqrt(max(np.quantile(squares.min(axis=1), _NEAR_QUANTILE), 0.0)), _LEAST_RADIUS)
