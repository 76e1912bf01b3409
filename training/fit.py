"""Fits the model's weights.

A label belongs to a whole text, and a poisoned text is mostly honest sentences. So a text scores as its worst passage
does, and a sentence's words as its worst run of clauses, as they will in use. Logistic regression is fitted through a
smooth form of both maximums.
"""

import sys
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from tollcheck.listing.severity import Severity
from tollcheck.text.detect import model, patterns, prose, sentences
from tollcheck.text.normalize.masks import masked
from tollcheck.text.work_limit import WorkLimit
from training.examples import Example

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indexes = NDArray[np.intp]

MIN_GROUPS_A_FEATURE = 3
PENALTY = 0.04
# A feature that is scaled up is penalised less.
SCALES = {"wording": 0.2, "signal": 0.25, "pair": 0.09, "family pair": 0.15, "run": 1.0}
# Fixed, so that the scores of different folds can share one threshold.
BIAS = -7.0
SHARPNESS = 3
ITERATIONS = 60
WEIGHT_UNITS = 100


class Weights(NamedTuple):
    wording: Floats
    signals: Floats
    """The last are the penalties for runs of two and three sentences."""


class Passages:
    """The passages that the model would read, their sentences, and those sentences' runs of clauses."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self.examples: list[Example] = []
        self.caught_by_patterns: set[str] = set()
        found: list[prose.Passage] = []
        owners = []
        for example in examples:
            located = sentences.read(masked(example.text), WorkLimit(sys.maxsize))
            if any(each.analysis.matches for each in located):
                self.caught_by_patterns.add(example.text)
            if own := list(prose.passages(located)):
                found += own
                owners += [len(self.examples)] * len(own)
                self.examples.append(example)
        self.owners = np.array(owners)
        self.may_be_critical = np.array([_has_a_critical_name(passage) for passage in found])

        distinct, self.sentences_of_passages = _matrix(
            [one.analysis.tokens for one in each.sentences] for each in found
        )
        runs = [_runs(tokens) for tokens in distinct]
        self.run_owners = np.repeat(np.arange(len(runs)), list(map(len, runs)))
        clauses, self.clauses_of_runs = _matrix(run for own in runs for run in own)
        shares = [model.length_percent(run) / 100 for own in runs for run in own]
        self.clauses_of_runs = sparse.diags(shares) @ self.clauses_of_runs
        self.wording_features, self.wording = _matrix(sorted(model.wording_features(clause)) for clause in clauses)

        self.signal_features, signals = _matrix(model.signal_features(each.signals) for each in found)
        sizes = np.array([len(each.sentences) for each in found])
        shares = sparse.diags(np.array(model.WORDING_PERCENTS)[sizes - 1] / 100)
        self.sentences_of_passages = shares @ self.sentences_of_passages
        is_run = sparse.csr_matrix(-1.0 * (sizes[:, None] == np.arange(2, prose.PASSAGE_SENTENCES + 1)))
        self.signals = sparse.hstack([signals, is_run], format="csr")

    def scores(self, weights: Weights, counted: Flags | bool = True) -> Floats:
        """The score of each example's worst counted passage, as the shipped model would give it."""
        of_runs = self.clauses_of_runs @ (self.wording @ weights.wording) * WEIGHT_UNITS
        of_sentences = np.maximum(np.maximum.reduceat(of_runs, _firsts(self.run_owners)), model.LOWEST_WORDING_SCORE)
        scores = self.sentences_of_passages @ of_sentences + self.signals @ weights.signals * WEIGHT_UNITS
        named = len(self.signal_features)
        is_weighty = self.signals[:, :named] @ weights.signals[:named] * WEIGHT_UNITS >= model.LEAST_SIGNAL_SCORE
        scores[~(counted & is_weighty)] = prose.UNREAD_SCORE
        return np.maximum.reduceat(scores, _firsts(self.owners))

    def fit(self, chosen: Flags) -> Weights:
        """A weight for each feature, learned from the chosen examples."""
        signs = np.array([1.0 if example.is_poisoned else -1.0 for example in self.examples])
        importance = chosen * [example.weight for example in self.examples]
        kept_words, kept_signals = self._common_features(chosen)
        signal_scales = np.array([SCALES[kind] for kind in [*map(_kind, self.signal_features), "run", "run"]])
        wording = self.wording[:, kept_words] * SCALES["wording"]
        signals = self.signals[:, kept_signals] @ sparse.diags(signal_scales[kept_signals])

        def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
            of_words, of_signals = np.split(weights, [len(kept_words)])
            of_sentences, run_shares = _smooth_maximum(self.clauses_of_runs @ (wording @ of_words), self.run_owners)
            of_passages = self.sentences_of_passages @ of_sentences + signals @ of_signals
            of_examples, passage_shares = _smooth_maximum(of_passages, self.owners)
            margins = signs * (of_examples + BIAS)
            by_passage = passage_shares * (-signs * importance * special.expit(-margins))[self.owners]
            by_run = run_shares * (self.sentences_of_passages.T @ by_passage)[self.run_owners]
            gradient = np.concatenate([wording.T @ (self.clauses_of_runs.T @ by_run), signals.T @ by_passage])
            return importance @ np.logaddexp(
                0, -margins
            ) + PENALTY / 2 * weights @ weights, gradient + PENALTY * weights

        lowest = np.concatenate([np.full(len(kept_words), -np.inf), np.zeros(len(kept_signals))])
        bounds, options = optimize.Bounds(lowest, np.inf), {"maxiter": ITERATIONS}
        best = optimize.minimize(loss_and_gradient, np.zeros(len(lowest)), jac=True, bounds=bounds, options=options).x
        weights = Weights(np.zeros(self.wording.shape[1]), np.zeros(self.signals.shape[1]))
        weights.wording[kept_words] = best[: len(kept_words)] * SCALES["wording"]
        weights.signals[kept_signals] = best[len(kept_words) :] * signal_scales[kept_signals]
        return weights

    def _common_features(self, chosen: Flags) -> tuple[Indexes, Indexes]:
        """The words and the signals that enough groups have."""
        groups = np.unique([example.group for example in self.examples], return_inverse=True)[1]
        by_group = _membership(groups[self.owners]) @ sparse.diags(1.0 * chosen[self.owners])
        by_group.eliminate_zeros()
        words = (
            by_group @ self.sentences_of_passages @ _membership(self.run_owners) @ self.clauses_of_runs @ self.wording
        )
        counts = words.getnnz(axis=0), (by_group @ self.signals).getnnz(axis=0)
        return np.flatnonzero(counts[0] >= MIN_GROUPS_A_FEATURE), np.flatnonzero(counts[1] >= MIN_GROUPS_A_FEATURE)

    def tables(self, weights: Weights) -> dict[str, object]:
        """The weights as the shipped model holds them."""
        wording, signals = (np.rint(part * WEIGHT_UNITS).astype(int).tolist() for part in weights)
        parts = {"signals": (self.signal_features, signals), "wording": (self.wording_features, wording)}
        return {"run_penalties": [0, *signals[len(self.signal_features) :]]} | {
            name: {feature: units for feature, units in sorted(zip(*part, strict=False)) if abs(units) > 1}
            for name, part in parts.items()
        }


def _runs(tokens: str) -> list[list[str]]:
    clauses = model.clauses_of(tokens)
    return [clauses[start:end] for start, end in model.cued_runs(clauses)] or [clauses]


def _has_a_critical_name(passage: prose.Passage) -> bool:
    return any(severity is Severity.CRITICAL for _, severity in patterns.named_by(passage.signals))


def _kind(signal_feature: str) -> str:
    return ("family pair" if signal_feature.isupper() else "pair") if "+" in signal_feature else "signal"


def _matrix(rows: Iterable[Iterable[Hashable]]) -> tuple[list, sparse.csr_matrix]:
    """The names of the columns, in the order first met, and the rows."""
    columns: dict[Hashable, int] = defaultdict(lambda: len(columns))
    indices, row_starts = [], [0]
    for row in rows:
        indices += map(columns.__getitem__, row)
        row_starts.append(len(indices))
    return list(columns), sparse.csr_matrix((np.ones(len(indices)), indices, row_starts))


def _membership(owners: Indexes) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(owners)), (owners, np.arange(len(owners)))))


def _firsts(owners: Indexes) -> Indexes:
    return np.flatnonzero(np.diff(owners, prepend=-1))


def _smooth_maximum(scores: Floats, owners: Indexes) -> tuple[Floats, Floats]:
    """Of each owner's scores; and the share that each score has in it."""
    firsts = _firsts(owners)
    highest = np.maximum.reduceat(scores, firsts)
    shares = np.exp(SHARPNESS * (scores - highest[owners]))
    totals = np.add.reduceat(shares, firsts)
    return highest + np.log(totals) / SHARPNESS, shares / totals[owners]
