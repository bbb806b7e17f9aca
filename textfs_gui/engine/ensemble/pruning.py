"""Choosing among the base models' probability columns, with the searches that elsewhere choose among terms.

Candidate `model × columns + column` is one column of one model.
"""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from textfs_gui.engine.core.arrays import Bools, Floats, Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.core.metrics import LOG_LOSS, Scorer, score_counts
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.ensemble.blas import single_threaded_blas
from textfs_gui.engine.ensemble.blend import Blend, Evidence, solve
from textfs_gui.engine.ensemble.models import Linear
from textfs_gui.engine.ensemble.predictor import Member
from textfs_gui.engine.ensemble.settings import EnsembleSettings, Pruning
from textfs_gui.engine.objectives.base import Objective, Scores, Subsets, in_pieces
from textfs_gui.engine.objectives.lanes import WIDTH, exponentiate
from textfs_gui.engine.search.annealing import Annealing
from textfs_gui.engine.search.ants import Ants
from textfs_gui.engine.search.genetic import Genetic
from textfs_gui.engine.search.randomised import Randomised
from textfs_gui.engine.search.settings import AnnealingSettings, AntSettings, GeneticSettings, SwarmSettings
from textfs_gui.engine.search.space import Genes, Lottery, Space
from textfs_gui.engine.search.swarm import Swarm

# What a subset's fitness loses: for each unit of log loss, which is steadier than any count of mistakes;
_LOSS_PRICE = 0.5
# for each model that is slow to predict;
_SLOW_PRICE = 0.003
# for as many quick models, and as many terms, as the full stack has, since savings count as shares of it;
_QUICK_PRICE, _TERMS_PRICE = 0.009, 0.03
# and for leaving out all the columns of one model but keeping it, so that columns go only for a real gain.
_GAP_PRICE = 0.01
_COLUMN_MOVES = 0.2


@kernel
def _judge(
    scorer: Scorer, odds: Floats, labels: Ints, bounds: Ints, inputs: Ints, weights: Floats
) -> tuple[Floats, float]:
    """Each part's score under its own weights (parts × columns × inputs), and the log loss over all."""
    columns, scores, total_loss = len(odds), np.empty(len(weights)), 0.0
    for part in range(len(weights)):
        own = labels[bounds[part] : bounds[part + 1]]
        count, classes = len(own), max(columns, 2)
        work = np.zeros(count + WIDTH, np.float32)
        best, guess = np.zeros(count, np.float32), np.zeros(count, np.int32)
        total, right = np.zeros(count, np.float32), np.zeros(count, np.float32)
        for label in range(classes):
            column, side = min(label, columns - 1), 1 if columns == 1 and label == 0 else -1
            work[:] = 0
            for place, model in enumerate(inputs):
                weight = np.float32(side * weights[part, column, place])
                values = odds[column, model, bounds[part] : bounds[part + 1]]
                for row in range(count):
                    work[row] += weight * values[row]
            for row in range(count):
                work[row] = min(work[row], np.float32(30))
            exponentiate(work, count)
            for row in range(count):
                chance = np.float32(1) / (np.float32(1) + work[row])
                total[row] += chance
                right[row] = chance if own[row] == label else right[row]
                guess[row] = label if chance > best[row] else guess[row]
                best[row] = max(best[row], chance)
        tallies, loss = np.zeros((3, classes), np.int64), 0.0
        for row in range(count):
            tallies[0, own[row]] += guess[row] == own[row]
            tallies[1, guess[row]] += 1
            tallies[2, own[row]] += 1
            loss -= np.log(right[row] / total[row])
        total_loss += loss
        by_loss = scorer.measure == LOG_LOSS
        scores[part] = -loss / count if by_loss else score_counts(scorer, tallies[0], tallies[1], tallies[2])
    return scores, total_loss / len(labels)


class ColumnObjective(Objective):
    """Cross-validates the logistic ensemble model of some columns over the parts.

    Each fit is one Newton step from the `full` model, so it needs only sums that are made once.
    """

    def __init__(self, evidence: Evidence, full: Blend, scorer: Scorer, progress: Progress) -> None:
        self._evidence, self._scorer = evidence, scorer
        self.columns, self.models = evidence.odds.shape[0], evidence.odds.shape[1] - 1
        self.size = self.columns * self.models
        with single_threaded_blas():
            curvature, target, _ = evidence.expand(full.weights, progress)
        self._curvature, self._target = curvature.sum(axis=0) - curvature, target.sum(axis=0) - target
        self._known: dict[bytes, tuple[Floats, float]] = {}

    def used(self, subset: Ints) -> tuple[Ints, Bools]:
        """The models that have a column left, and for columns × those models whether it is."""
        used = np.zeros((self.models, self.columns), bool)
        used.ravel()[subset] = True
        models = np.flatnonzero(used.any(axis=1))
        return models, used[models].T

    def judge(self, subset: Ints) -> tuple[Floats, float]:
        """Each part's score, higher being better, and the log loss."""
        key = subset.tobytes()
        if key not in self._known:
            (models, used), evidence = self.used(subset), self._evidence
            inputs, used = (
                np.append(models, self.models),
                np.column_stack([used, np.ones(self.columns, bool)]),
            )
            weights = solve(self._curvature[..., inputs[:, None], inputs], self._target[..., inputs], used)
            self._known[key] = _judge(
                self._scorer, evidence.odds, evidence.labels, evidence.bounds, inputs, weights.copy(order="C")
            )
        return self._known[key]

    def cost(self, subset: Ints) -> float:
        return float((len(subset) + 4 * self.columns) * len(self._evidence.labels))

    def subsets(self, batch: Subsets, progress: Progress, *, with_loss: bool = False) -> Scores:
        subsets = [batch[index] for index in range(len(batch))]
        new = list({each.tobytes(): each for each in subsets if each.tobytes() not in self._known}.values())
        # Threads would spend small fits' time waiting for the GIL.
        costs = np.array([cost if (cost := self.cost(each)) > 1e6 else 1 for each in new])
        with single_threaded_blas():
            in_pieces(lambda piece: list(map(self.judge, new[piece])), costs, progress)
        folds, losses = zip(*map(self.judge, subsets), strict=True)
        return Scores(np.array(folds), np.array(losses))


class ModelSpace(Space):
    """From one to `most` models. Most moves take whole models, since only a model without columns goes."""

    def __init__(
        self, ranked: Ints, columns: int, most: int, prices: Floats, loss: Callable[[Ints], float]
    ) -> None:
        """`ranked` has the models best first. `loss` gives the log loss of a subset."""
        self._columns, self._most, self._prices, self._loss = columns, min(most, len(ranked)), prices, loss
        self._whole = [frozenset(range(at * columns, (at + 1) * columns)) for at in range(len(ranked))]
        weights = 1 / (np.argsort(ranked) + len(ranked) / 2)
        super().__init__(np.repeat(weights, columns), self._whole[ranked[0]])

    def _models(self, genes: Genes) -> list[int]:
        return [model for model, whole in enumerate(self._whole) if not whole.isdisjoint(genes)]

    def _joined(self, models: list[int]) -> Genes:
        return frozenset().union(*(self._whole[model] for model in models))

    def sample(self, lottery: Lottery, random: Random) -> Genes:
        drawn = lottery.draw(random.randint((self._most + 1) // 2, self._most), frozenset(), random)
        return self._joined(self._models(drawn))

    def mutate(self, genes: Genes, random: Random) -> Genes:
        models = self._models(genes)
        one = random.choice(models)
        if self._columns > 1 and random.random() < _COLUMN_MOVES:
            return genes ^ {one * self._columns + random.randrange(self._columns)} or genes
        added = self._joined(self._models(self.lottery.draw(1, self._joined(models), random)))
        moves = [genes - self._whole[one] | added] * 2
        moves += [genes | added] * (len(models) < self._most) + [genes - self._whole[one]]
        return random.choice([move for move in moves if move] or [genes])

    def cross(self, mother: Genes, father: Genes, random: Random) -> Genes:
        hers, his = set(self._models(mother)), set(self._models(father))
        others = [model for model in sorted(hers ^ his) if random.getrandbits(1)]
        random.shuffle(others)
        parts = (
            self._whole[model]
            & random.choice([each for each in (mother, father) if each & self._whole[model]])
            for model in [*sorted(hers & his), *others][: self._most]
        )
        return frozenset().union(*parts) or mother

    def choose(self, candidates: Ints, log_odds: Floats) -> Genes:
        # A model follows its first column: a mean over many would leave nothing to chance.
        models, first = np.unique(candidates // self._columns, return_index=True)
        order = np.argsort(-log_odds[first], kind="stable")
        count = np.clip(np.count_nonzero(log_odds[first] > 0), 1, self._most)
        return self._joined(models[order[:count]].tolist())

    def penalty(self, genes: Genes) -> float:
        models = self._models(genes)
        gaps = len(models) - len(genes) / self._columns
        loss = self._loss(np.array(sorted(genes), np.int64))
        return float(self._prices[models].sum() + _GAP_PRICE * gaps + _LOSS_PRICE * loss)


def pruning_search(
    objective: ColumnObjective, ranked: Ints, members: Sequence[Member], settings: EnsembleSettings, seed: int
) -> Randomised:
    """`ranked` has the places of the members, best first."""
    most = settings.most_models or max(len(ranked) // 4, 2)
    terms = np.array([len(member.weigh.columns) for member in members])
    quick = [isinstance(member.model, Linear) for member in members]
    prices = np.where(quick, _QUICK_PRICE / len(members), _SLOW_PRICE) + _TERMS_PRICE * terms / terms.sum()
    space = ModelSpace(ranked, objective.columns, most, prices, lambda subset: objective.judge(subset)[1])
    shared = {"generations": settings.generations, "population": settings.population, "search_seed": seed}
    match settings.pruning:
        case Pruning.GENETIC:
            return Genetic(objective, space, GeneticSettings.checked(**shared))
        case Pruning.ANNEALING:
            cooling = 0.01 ** (1 / settings.generations)
            return Annealing(objective, space, AnnealingSettings.checked(**shared, cooling=cooling))
        case Pruning.SWARM:
            return Swarm(objective, space, SwarmSettings.checked(**shared))
        case Pruning.ANTS:
            return Ants(objective, space, AntSettings.checked(**shared))
