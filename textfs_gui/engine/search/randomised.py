"""What the searches that improve whole subsets, round after round, have in common."""

from abc import abstractmethod
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from random import Random

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Point
from textfs_gui.engine.objectives.base import Objective, Subsets
from textfs_gui.engine.search.base import NOTHING, Search, pace, point_at
from textfs_gui.engine.search.settings import RandomisedSettings
from textfs_gui.engine.search.space import Genes, Space

# The loss's part in a fitness: enough to give F1's plateaus a slope, too little to outweigh any real gain.
LOSS_WEIGHT = 1e-7
_TRIAL_COST = 2e8


@dataclass(frozen=True, eq=False)
class Individual:
    genes: Genes
    folds: Floats
    score: float
    fitness: float


def fittest(individuals: list[Individual]) -> Individual:
    return max(individuals, key=lambda individual: individual.fitness)


class Randomised(Search):
    """A round proposes subsets, scores them together, and learns from them."""

    axis = "generation"
    settings: RandomisedSettings

    def __init__(self, objective: Objective, space: Space, settings: RandomisedSettings) -> None:
        super().__init__(settings)
        self._objective, self._space = objective, space
        self.champion: Individual | None = None

    def _first_proposals(self, random: Random) -> Iterator[Genes]:
        yield self._space.first
        for _ in range(self.settings.population - 1):
            yield self._space.sample(self._space.lottery, random)

    @abstractmethod
    def _propose(self, champion: Individual, random: Random) -> Iterator[Genes]:
        """The subsets to score in any round but the first. Must not change what a repeat would propose."""

    @abstractmethod
    def _learn(self, scored: list[Individual], champion: Individual, random: Random) -> None: ...

    def _point(self, scored: list[Individual], champion: Individual) -> Point:
        scores = np.array([individual.score for individual in scored])
        return Point(self.rounds, champion.score, float(scores.std()), float(scores.mean()))

    def _score(self, proposing: Iterator[Genes], progress: Progress) -> list[Individual]:
        """The last thing in a round that can be stopped."""
        proposals, subsets = [], []
        for genes in proposing:
            progress.check()
            proposals.append(genes)
            subsets.append(self._sorted(genes))
        batch = Subsets(np.concatenate(subsets), np.cumsum([0, *map(len, subsets)]))
        objective = self._objective.near(batch, progress)
        scores = objective.subsets(batch, progress, with_loss=True)
        self._objective = objective
        fitness = scores.mean - LOSS_WEIGHT * (0 if scores.loss is None else scores.loss)
        rows = zip(proposals, scores.folds, scores.mean.tolist(), fitness.tolist(), strict=True)
        return [
            Individual(genes, folds, score, fit - self._space.penalty(genes))
            for genes, folds, score, fit in rows
        ]

    def advance(self, progress: Progress) -> None:
        random = Random(f"{self.settings.search_seed} {self.rounds}")
        proposals = self._propose(self.champion, random) if self.champion else self._first_proposals(random)
        scored = self._score(proposals, progress)
        self.champion = champion = fittest([self.champion, *scored] if self.champion else scored)
        self._learn(scored, champion, random)
        self._count_round(len(scored), champion.score - self._space.penalty(champion.genes))
        self.history.append(self._point(scored, champion))

    @property
    def share_done(self) -> float:
        return min(self.rounds / self.settings.generations, 1.0)

    @property
    def stage(self) -> str:
        return f"round {self.rounds:,} of {self.settings.generations:,}"

    def _typical(self, random: Random) -> Genes:
        """A subset that is about as much work to propose and score as those of a middling round."""
        return self._space.cross(self._space.first, self._space.sample(self._space.lottery, random), random)

    def forecast(self, progress: Progress) -> tuple[int, float]:
        affordable = int(_TRIAL_COST / self._objective.cost(self._sorted(self._space.first)))
        count = min(self.settings.population, max(affordable, 4), 50)
        random, twin = Random(0), copy(self)  # scoring moves its objective
        seconds = pace(lambda: twin._score((twin._typical(random) for _ in range(count)), progress))
        evaluations = self.settings.generations * self.settings.population
        return evaluations, seconds / count * evaluations

    @staticmethod
    def _sorted(genes: Genes) -> Ints:
        members = np.fromiter(genes, np.int64, len(genes))
        members.sort()
        return members

    def best(self) -> Ints:
        return self._sorted(self.champion.genes) if self.champion else NOTHING

    def by_size(self) -> list[Point]:
        return [point_at(len(self.champion.genes), self.champion.folds)] if self.champion else []

    def subset(self, size: int) -> Ints:
        return self.best()
