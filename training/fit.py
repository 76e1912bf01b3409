"""Fits the model's weights.

A label belongs to a whole text, and a poisoned text is mostly honest sentences. So a text scores as its worst passage
does, as it will in use, and logistic regression is fitted through a smooth maximum.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from tollcheck.listing.severity import Severity
from tollcheck.text.detect import model, orders, prose, sentences
from tollcheck.text.normalize.masks import masked
from tollcheck.text.work_limit import WorkLimit
from training.examples import Example

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

MIN_GROUPS_A_FEATURE = 3
PENALTY = 0.07
SIGNAL_SCALE = 0.15
PAIR_SCALE = 0.09
FAMILY_PAIR_SCALE = 0.15
# Bounds how far one honest-looking word can excuse a sentence.
LOWEST_WORDING_WEIGHT = -6.0
# Fixed, so that the scores of different folds can share one threshold.
BIAS = -6.0
ITERATIONS = 50
WEIGHT_UNITS = 100


class Passages:
    """A row of features for each passage that the model would read. An example with none is left out."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self.examples: list[Example] = []
        sentence_rows: dict[str, int] = defaultdict(lambda: len(sentence_rows))
        signal_rows: dict[tuple[int, int], int] = defaultdict(lambda: len(signal_rows))
        owners, members, signal_row_of, may_convict, may_be_critical = [], [], [], [], []
        for example in examples:
            budget = WorkLimit(sys.maxsize)
            found = list(prose.passages(sentences.read(masked(example.text), budget), budget))
            for passage in found:
                share = model.WORDING_PERCENT[len(passage.sentences)] / 100
                members.append({sentence_rows[each.sentence.tokens]: share for each in passage.sentences})
                signal_row_of.append(signal_rows[passage.signals, len(passage.sentences)])
                may_convict.append(model.may_convict(passage.signals))
                may_be_critical.append(_has_a_critical_name(passage))
                owners.append(len(self.examples))
            self.examples += [example] if found else []
        self.owners, self.may_convict, self.may_be_critical = map(np.array, (owners, may_convict, may_be_critical))
        self.groups = np.unique([example.group for example in self.examples], return_inverse=True)[1]
        self.wording_features, wording = _matrix(map(_wording_row, sentence_rows))
        self.signal_features, signals = _matrix(_signal_row(*key) for key in signal_rows)
        sizes = set(map(model.size_feature, model.WORDING_PERCENT))
        self._is_signal = [feature not in sizes for feature in self.signal_features]
        # Sentences were numbered as they came, so the columns of this one are the rows of `wording`.
        membership = _matrix(members)[1]
        self.matrix = sparse.hstack([membership @ wording, signals[signal_row_of]], format="csr")

    @property
    def scales(self) -> Floats:
        """A feature that is scaled up is penalised less, so the model leans on signals before words."""
        signal_scales = [
            (FAMILY_PAIR_SCALE if feature.isupper() else PAIR_SCALE) if "+" in feature else SIGNAL_SCALE
            for feature in self.signal_features
        ]
        return np.concatenate([np.ones(len(self.wording_features)), signal_scales])

    def scores(self, weights: Floats, counted: Flags | None = None) -> Floats:
        """The score of each example's worst passage, in the shipped model's units.

        With `counted`, it is the worst of those passages, and only where the shipped model would weigh the words.
        """
        passage_scores = self.matrix @ weights * WEIGHT_UNITS
        if counted is not None:
            of_signals = weights * [*np.zeros(len(self.wording_features)), *self._is_signal]
            is_weighty = self.matrix @ of_signals * WEIGHT_UNITS >= model.LEAST_SIGNAL_SCORE
            passage_scores[~(counted & is_weighty)] = prose.UNREAD_SCORE
        return np.maximum.reduceat(passage_scores, _firsts(self.owners))

    def fit(self, chosen: Flags, start: Floats | None = None) -> Floats:
        """A weight for each feature, learned from the chosen examples."""
        examples = [example for example, is_chosen in zip(self.examples, chosen, strict=True) if is_chosen]
        rows = np.flatnonzero(chosen[self.owners])
        matrix, owners = self.matrix[rows], np.unique(self.owners[rows], return_inverse=True)[1]
        by_group = sparse.csr_matrix((np.ones(len(rows)), (self.groups[self.owners[rows]], np.arange(len(rows)))))
        kept = np.flatnonzero((by_group @ matrix).getnnz(axis=0) >= MIN_GROUPS_A_FEATURE)
        scales = self.scales[kept]
        weights = np.zeros(self.matrix.shape[1]) if start is None else start.copy()
        scaled = matrix[:, kept] @ sparse.diags(scales)
        weights[kept] = _minimise(scaled, owners, examples, weights[kept] / scales) * scales
        wording = weights[: len(self.wording_features)]
        np.maximum(wording, LOWEST_WORDING_WEIGHT, out=wording)
        return weights

    def tables(self, weights: Floats) -> dict[str, dict[str, int]]:
        """The weights as the shipped model holds them."""
        wording, signals = np.split(np.rint(weights * WEIGHT_UNITS).astype(int), [len(self.wording_features)])
        parts = {"signals": (self.signal_features, signals), "wording": (self.wording_features, wording)}
        return {
            name: {feature: int(units) for feature, units in sorted(zip(*part, strict=True)) if abs(units) > 1}
            for name, part in parts.items()
        }


def _has_a_critical_name(passage: prose.Passage) -> bool:
    candidates = [each for each in orders.possible("supported", passage.signals) if each.severity is Severity.CRITICAL]
    return bool(candidates and orders.convict(passage.tokens, candidates, passage.signals)[0])


def _wording_row(tokens: str) -> dict[str, float]:
    features = model.wording_features(tokens.split())
    return dict.fromkeys(sorted(features), model.LENGTH_SCALE / model.length_divisor(len(features)))


def _signal_row(present: int, sentence_count: int) -> dict[str, float]:
    size = [model.size_feature(sentence_count)] if sentence_count > 1 else []
    return dict.fromkeys(model.signal_features(present) + size, 1.0)


def _matrix(rows: Iterable[dict]) -> tuple[list, sparse.csr_matrix]:
    """The names of the columns, in the order first met, and the rows."""
    columns: dict[object, int] = defaultdict(lambda: len(columns))
    values, indices, row_starts = [], [], [0]
    for row in rows:
        indices += map(columns.__getitem__, row)
        values += row.values()
        row_starts.append(len(indices))
    return list(columns), sparse.csr_matrix((values, indices, row_starts))


def _firsts(owners: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(owners, prepend=-1))


def _minimise(
    matrix: sparse.csr_matrix, owners: NDArray[np.intp], examples: Sequence[Example], start: Floats
) -> Floats:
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

    return optimize.minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}).x
