"""Genetic search: tournaments, crossover, mutation and elitism."""

import math
from collections.abc import Iterator
from functools import cached_property
from random import Random

from textfs_gui.engine.objectives.base import Objective
from textfs_gui.engine.search.randomised import Individual, Randomised, fittest
from textfs_gui.engine.search.settings import GeneticSettings
from textfs_gui.engine.search.space import Genes, Space

TOURNAMENT = 3
_MOST_RETRIES = 3  # a tiny space has few subsets that are not copies


class Genetic(Randomised):
    settings: GeneticSettings

    def __init__(self, objective: Objective, space: Space, settings: GeneticSettings) -> None:
        super().__init__(objective, space, settings)
        self._population: list[Individual] = []

    @property
    def share_done(self) -> float:
        # Rounds get quicker as the population comes together.
        return float(super().share_done ** 0.8)

    @cached_property
    def _stranger(self) -> Genes:
        return self._space.sample(self._space.lottery, Random(0))

    def _typical(self, random: Random) -> Genes:
        """Halfway from the first subset to a random one, and halfway again for each fourfold of rounds."""
        child = self._stranger
        for _ in range(min(max(1, round(math.log(self.settings.generations, 4))), 3)):
            child = self._space.cross(self._space.first, child, random)
        return child

    def _parent(self, random: Random) -> Genes:
        return fittest(random.choices(self._population, k=TOURNAMENT)).genes

    def _propose(self, champion: Individual, random: Random) -> Iterator[Genes]:
        known = {individual.genes for individual in self._population}
        for _ in range(self.settings.population):
            child = self._parent(random)
            if random.random() < self.settings.crossover:
                child = self._space.cross(child, self._parent(random), random)
            if random.random() < self.settings.mutation:
                child = self._space.mutate(child, random)
            for _ in range(_MOST_RETRIES):
                if child in known:
                    child = self._space.mutate(child, random)
            known.add(child)
            yield child

    def _learn(self, scored: list[Individual], champion: Individual, random: Random) -> None:
        """The fittest of parents and children together live on."""
        everyone = sorted(self._population + scored, key=lambda individual: -individual.fitness)
        self._population = everyone[: self.settings.population]
