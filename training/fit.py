"""Fits a model's weights by logistic regression.

A label belongs to a whole text, and nobody has said which of its words give the order. So a text scores as its worst
run of words does, as it will in use, and is fitted through a smooth form of that maximum.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import expit

from tollcheck.text.detect import model

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indexes = NDArray[np.intp]

# Fixed, so that the scores of different fits can share one threshold.
BIAS = -4.0
MIN_TEXTS_WITH_FEATURE = 2
SEED = 402
BATCH_TEXTS = 256
LEARNING_RATE = 0.15
SHARPNESS = 3
# Leaving features out at random stops the model from leaning on any one word.
DROPPED_SHARE = 0.4
# Most real text is plainly harmless. It is sampled this rarely, and the rest as often as its score deserves.
LEAST_SAMPLED_SHARE = 0.05
FEATURES_A_WORD = 3

Sentence = tuple[list[tuple[str, str, str]], list[int]]
"""The names of each word's features, and where runs start. An empty name counts for nothing."""


def as_the_model_reads(passage: Iterable[str]) -> Sentence:
    """A pair's name has one space in it, and a wider pair's has two."""
    words, starts = [], []
    for own_words, own_starts in map(model.features, passage):
        words += [(model.NEXT_SENTENCE, "", "")] * bool(words)
        starts += [len(words) + start for start in own_starts]
        words += [(new, f"{last} {word}", earlier and f"{earlier}  {word}") for new, word, last, earlier in own_words]
    return words, starts


def as_the_gate_reads(words: Iterable[str]) -> Sentence:
    """There is too little honest text in other scripts to judge them, so their words pass no gate."""
    return [(word, "", "") for word in sorted(set(words)) if word.isascii()], [0]


class Texts:
    """Texts as flat arrays. A text has sentences, a sentence has words and runs of them, and a word has features."""

    def __init__(self, texts: Iterable[Iterable[Sentence]]) -> None:
        columns: dict[str, int] = defaultdict(lambda: len(columns), {"": 0})
        features: list[int] = []
        word_counts, sentence_counts, starts, start_counts = [], [], [], []
        for text in texts:
            sentences = [each for each in text if each[0]] or [as_the_gate_reads([""])]
            sentence_counts.append(len(sentences))
            for words, own_starts in sentences:
                features += map(columns.__getitem__, chain.from_iterable(words))
                word_counts.append(len(words))
                starts += own_starts
                start_counts.append(len(own_starts))
        self.names, self.features = list(columns), np.array(features, dtype=np.int32).reshape(-1, FEATURES_A_WORD)
        self.sentences_from, self.words_from, self.starts_from = map(
            _offsets, (sentence_counts, word_counts, start_counts)
        )
        self.starts = np.array(starts)
        self.is_gate = not self.features[:, 1].any()

    def __len__(self) -> int:
        return len(self.sentences_from) - 1

    def scores(self, weights: Floats) -> Floats:
        batches = (_Batch(self, part) for part in np.array_split(np.arange(len(self)), len(self) // 5000 + 1))
        return np.concatenate(
            [np.maximum.reduceat(one.run_scores(weights[one.features]), one.first_runs) for one in batches]
        )

    def common_features(self, chosen: Flags) -> Flags:
        words, owners = _members(self.words_from[self.sentences_from], np.flatnonzero(chosen))
        counts = csr_matrix(
            (np.ones(FEATURES_A_WORD * len(words)), (owners.repeat(FEATURES_A_WORD), self.features[words].ravel()))
        )
        counts.resize(counts.shape[0], len(self.names))
        is_common = counts.getnnz(axis=0) >= MIN_TEXTS_WITH_FEATURE
        return is_common & list(map(bool, self.names))


class _Batch:
    def __init__(self, texts: Texts, chosen: Indexes) -> None:
        sentences, text_of = _members(texts.sentences_from, chosen)
        self.features = texts.features[_members(texts.words_from, sentences)[0]]
        bounds = _offsets(np.diff(texts.words_from)[sentences])
        if texts.is_gate:
            self.run_owners, self.firsts, self.ends, self.shares = text_of, bounds[:-1], bounds[1:], 1
        else:
            starts, owners = _members(texts.starts_from, sentences)
            firsts = bounds[owners] + texts.starts[starts]
            lengths = np.minimum(bounds[owners + 1] - firsts, model.MAX_RUN_WORDS)
            self.run_owners, self.firsts = np.repeat(text_of[owners], lengths), np.repeat(firsts, lengths)
            steps = np.arange(len(self.firsts)) - np.repeat(_offsets(lengths)[:-1], lengths)
            self.ends, self.shares = self.firsts + steps + 1, np.array(model.RUN_PERCENTS)[steps] / 100
        self.first_runs = np.flatnonzero(np.diff(self.run_owners, prepend=-1))

    def run_scores(self, points: Floats) -> Floats:
        totals = np.append(0, points.sum(axis=1).cumsum())
        return (totals[self.ends] - totals[self.firsts]) * self.shares

    def by_word(self, by_run: Floats) -> Floats:
        """What each word adds to a weighted sum of the runs' scores."""
        edges = (np.bincount(at, by_run * self.shares, len(self.features) + 1) for at in (self.firsts, self.ends))
        return np.subtract(*edges).cumsum()[:-1]


def fit(texts: Texts, is_poisoned: Flags, importance: Floats, is_real: Flags, epochs: int) -> Floats:
    """By AdaGrad. A text of no importance is left out. The last epochs are averaged, which steadies the weights."""
    rng, is_kept = np.random.default_rng(SEED), texts.common_features(importance > 0)
    weights, squares = np.zeros(len(texts.names)), np.ones(len(texts.names))
    shown_share = 1 if texts.is_gate else 1 - DROPPED_SHARE
    sampled = np.where(is_real, 2 * LEAST_SAMPLED_SHARE, 1)
    of_epochs = []
    for epoch in range(epochs):
        if epoch % 4 == 2:
            deserved = 8 * expit(texts.scores(weights) + BIAS)
            sampled = np.where(is_real, np.clip(deserved, LEAST_SAMPLED_SHARE, 1), 1)
        order = rng.permutation(np.flatnonzero((rng.random(len(texts)) < sampled) & (importance > 0)))
        for chosen in np.array_split(order, len(order) // BATCH_TEXTS + 1):
            batch = _Batch(texts, chosen)
            counted = is_kept[batch.features] * (rng.random(batch.features.shape) < shown_share) / shown_share
            of_runs = batch.run_scores(weights[batch.features] * counted)
            run_shares = _soft_maximum(of_runs, batch.run_owners, batch.first_runs)
            errors = expit(np.bincount(batch.run_owners, run_shares * of_runs) + BIAS) - is_poisoned[chosen]
            by_text = errors * importance[chosen] / sampled[chosen]
            by_feature = batch.by_word(run_shares * by_text[batch.run_owners])[:, None] * counted
            used, places = np.unique(batch.features, return_inverse=True)
            gradient = np.bincount(places.ravel(), by_feature.ravel())
            squares[used] += gradient**2
            stepped = weights[used] - LEARNING_RATE * gradient / np.sqrt(squares[used])
            weights[used] = np.maximum(stepped, 0) if texts.is_gate else stepped
        of_epochs.append(weights.copy())
    return np.mean(of_epochs[epochs * 2 // 3 :], axis=0)


def _soft_maximum(scores: Floats, owners: Indexes, firsts: Indexes) -> Floats:
    """The share that each score has in its owner's."""
    shares = np.exp(SHARPNESS * (scores - np.maximum.reduceat(scores, firsts)[owners]))
    return shares / np.add.reduceat(shares, firsts)[owners]


def _offsets(counts: Sequence[int] | Indexes) -> Indexes:
    return np.append(0, np.cumsum(counts))


def _members(offsets: Indexes, chosen: Indexes) -> tuple[Indexes, Indexes]:
    """The members of the chosen owners, and the place of each one's owner among those."""
    counts = offsets[chosen + 1] - offsets[chosen]
    owners = np.repeat(np.arange(len(chosen)), counts)
    return np.arange(counts.sum()) + (offsets[chosen] - _offsets(counts)[:-1])[owners], owners
