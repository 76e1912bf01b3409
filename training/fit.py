"""Fits the model's weights.

A label belongs to a whole text, and a poisoned text is mostly honest sentences. So a text scores as its worst passage
does, as it will in use, and logistic regression is fitted through a smooth maximum.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from tollcheck.text.detect import model, prose, sentences
from tollcheck.text.normalize.words import tokenise
from training.examples import Example

Floats = NDArray[np.float64]

MIN_GROUPS_A_FEATURE = 2
PENALTY = 0.03
SIGNAL_SCALE = 0.3
PAIR_SCALE = 0.05
# Bounds how far one honest-looking word can excuse a sentence.
LOWEST_WORDING_WEIGHT = -8.0
# Fixed, so that the scores of different folds can share one threshold.
BIAS = -6.0
ITERATIONS = 150
WEIGHT_UNITS = 100
SIGNAL_PREFIX = "signal:"


class _Sentence(NamedTuple):
    text: str
    wording: dict[str, float]
    signals: int


@cache
def _sentence(text: str) -> _Sentence:
    tokens = tokenise(text)
    words = tokens.split()
    features = model.wording_features(words)
    english, translated = sentences.signals_of(tokens, words)
    value = model.LENGTH_SCALE / model.length_divisor(len(features))
    return _Sentence(text, dict.fromkeys(sorted(features), value), english | translated)


def _row(run: Sequence[_Sentence]) -> Iterator[tuple[str, float]]:
    """The features of a passage, weighed as `Model.passage_score` weighs them."""
    present = 0
    for sentence in run:
        present |= sentence.signals
        for feature, value in sentence.wording.items():
            yield feature, value * model.WORDING_PERCENT[len(run)] / 100
    for feature in model.signal_features(present) + ([model.size_feature(len(run))] if len(run) > 1 else []):
        yield SIGNAL_PREFIX + feature, _scale(SIGNAL_PREFIX + feature)


def _scale(feature: str) -> float:
    if not feature.startswith(SIGNAL_PREFIX):
        return 1.0
    return PAIR_SCALE if "+" in feature else SIGNAL_SCALE


class Passages:
    """A row of features for each passage of each example."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        columns: dict[str, int] = defaultdict(lambda: len(columns))
        indices: list[int] = []
        values: list[float] = []
        row_starts, owners, discounts = [0], [], []
        self.sentences: list[list[str]] = []
        for owner, example in enumerate(examples):
            distinct = {tokenise(text): text for _, text in sentences.split(example.text)}.values()
            read = [_sentence(text) for text in distinct or [""]]
            discounts.append(model.length_discount(len(read)))
            for run in [*([each] for each in read), *prose.runs([each for each in read if each.signals])]:
                for feature, value in _row(run):
                    indices.append(columns[feature])
                    values.append(value)
                row_starts.append(len(indices))
                owners.append(owner)
                self.sentences.append([each.text for each in run])
        self.discounts = np.array(discounts)
        self.features = list(columns)
        self.owners = np.array(owners)
        self.matrix = sparse.csr_matrix((values, indices, row_starts), shape=(len(owners), len(columns)))

    def scores(self, weights: Floats) -> Floats:
        """The score of each example, in the shipped model's units."""
        return np.maximum.reduceat(self.matrix @ weights, _firsts(self.owners)) * WEIGHT_UNITS - self.discounts

    def fit(self, chosen: NDArray[np.bool_]) -> Floats:
        """A weight for each feature, learned from the chosen examples."""
        examples = [example for example, is_chosen in zip(self.examples, chosen, strict=True) if is_chosen]
        rows = np.flatnonzero(chosen[self.owners])
        owners = np.unique(self.owners[rows], return_inverse=True)[1]
        kept = np.flatnonzero(self._groups_using_each_feature(rows) >= MIN_GROUPS_A_FEATURE)
        is_signal = np.array([self.features[column].startswith(SIGNAL_PREFIX) for column in kept])
        weights = np.zeros(len(self.features))
        weights[kept] = _minimise(
            self.matrix[rows][:, kept], owners, examples, np.where(is_signal, -np.inf, LOWEST_WORDING_WEIGHT)
        )
        return weights

    def _groups_using_each_feature(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        groups = np.unique([example.group for example in self.examples], return_inverse=True)[1][self.owners[rows]]
        membership = sparse.csr_matrix((np.ones(len(rows)), (groups, np.arange(len(rows)))))
        return np.asarray(((membership @ self.matrix[rows]) > 0).sum(axis=0)).ravel()

    def tables(self, weights: Floats) -> tuple[dict[str, int], dict[str, int]]:
        """The wording and signal weights as the shipped model holds them."""
        wording, signals = {}, {}
        for feature, weight in sorted(zip(self.features, weights, strict=True)):
            if units := round(weight * _scale(feature) * WEIGHT_UNITS):
                (signals if feature.startswith(SIGNAL_PREFIX) else wording)[feature.removeprefix(SIGNAL_PREFIX)] = units
        return wording, signals


def _firsts(owners: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(owners, prepend=-1))


def _minimise(matrix: sparse.csr_matrix, owners: NDArray[np.intp], examples: list[Example], lowest: Floats) -> Floats:
    firsts = _firsts(owners)
    signs = np.array([1.0 if example.is_poisoned else -1.0 for example in examples])
    importance = np.array([example.weight for example in examples])

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        passage_scores = matrix @ weights
        highest = np.maximum.reduceat(passage_scores, firsts)
        shares = np.exp(2 * (passage_scores - highest[owners]))
        totals = np.add.reduceat(shares, firsts)
        margins = signs * (highest + np.log(totals) / 2 + BIAS)
        slopes = -signs * importance * special.expit(-margins)
        loss = importance @ np.logaddexp(0, -margins) + PENALTY / 2 * weights @ weights
        gradient = matrix.T @ (shares * (slopes / totals)[owners]) + PENALTY * weights
        return loss, gradient

    bounds = optimize.Bounds(lowest, np.inf)
    start = np.zeros(matrix.shape[1])
    found = optimize.minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": ITERATIONS}
    )
    return np.asarray(found.x)
