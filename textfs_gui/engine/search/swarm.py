"""Binary particle swarm: each particle is pulled towards its own best subset and the swarm's."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.objectives.base import Objective
from textfs_gui.engine.search.randomised import Individual, Randomised, fittest
from textfs_gui.engine.search.settings import SwarmSettings
from textfs_gui.engine.search.space import Genes, Space

_PULL = 6.0  # in log-odds
_STAY = 3.0  # the log-odds that a term at rest keeps its state


@dataclass(frozen=True, eq=False)
class _Flight:
    """Velocities are kept only for terms in play, so a round's cost does not grow with the vocabulary."""

    genes: Genes
    terms: Ints
    velocities: Floats


class Swarm(Randomised):
    settings: SwarmSettings

    def __init__(self, objective: Objective, space: Space, settings: SwarmSettings) -> None:
        super().__init__(objective, space, settings)
        self._flights: list[_Flight] = []
        self._proposed: list[_Flight] = []
        self._bests: list[Individual] = []

    def _fly(
        self, flight: _Flight, own: Genes, shared: Genes, random: Random, noise: np.random.Generator
    ) -> _Flight:
        terms = self._sorted(flight.genes | own | shared)
        now, mine, ours = np.zeros((3, len(terms)))
        for members, genes in ((now, flight.genes), (mine, own), (ours, shared)):
            members[terms.searchsorted(np.fromiter(genes, np.int64, len(genes)))] = 1
        places = flight.terms.searchsorted(terms).clip(max=len(flight.terms) - 1)
        velocities = self.settings.inertia * flight.velocities[places] * (flight.terms[places] == terms)
        pulls = _PULL * noise.random((2, len(terms)))
        velocities += pulls[0] * (mine - now) + pulls[1] * (ours - now)
        genes = self._space.choose(
            terms, _STAY * (2 * now - 1) + velocities + noise.logistic(size=len(terms))
        )
        # Turbulence: without it, no term could come into play.
        return _Flight(self._space.mutate(genes, random), terms, velocities)

    def _propose(self, champion: Individual, random: Random) -> Iterator[Genes]:
        noise = np.random.default_rng(random.getrandbits(64))
        self._proposed = []
        for flight, best in zip(self._flights, self._bests, strict=True):
            self._proposed.append(self._fly(flight, best.genes, champion.genes, random, noise))
            yield self._proposed[-1].genes

    def _learn(self, scored: list[Individual], champion: Individual, random: Random) -> None:
        if self.rounds:
            self._flights = self._proposed
            self._bests = [fittest(list(pair)) for pair in zip(self._bests, scored, strict=True)]
        else:
            self._flights = [_Flight(one.genes, np.zeros(1, np.int64), np.zeros(1)) for one in scored]
            self._bests = scored
