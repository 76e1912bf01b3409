"""Learns a model in two steps: the gate that picks sentences, and then the weights that score them."""

import json
import random
from collections.abc import Callable
from dataclasses import asdict, replace
from itertools import compress
from typing import NamedTuple, Protocol

import numpy as np

from tollcheck.text.detect import model
from training import fit
from training.examples import Example
from training.real_texts import bucket
from training.tokens_digest import tokens_digest

FOLDS = 4
POINTS_A_UNIT = 100
# Smaller weights are dropped. They are two thirds of all, and change almost no answer.
MIN_POINTS = 21
GATE_EPOCHS = 10
EPOCHS = 24
# The gate may let honest text through, but should stop no attack.
GATE_WEIGHT_OF_ATTACKS = 3
# Real text that the gate stops is never scored, but a sample of it teaches which words are ordinary.
KEPT_SHARE_OF_STOPPED = 0.1


class Reading(Protocol):
    """A text as one surface reads it."""

    @property
    def words(self) -> list[list[str]]:
        """Of each sentence, for the gate."""

    def passages(self, picker: model.Model) -> list[tuple[str, ...]]:
        """The tokens of each passage that the sentences which pass its gate make."""

    def sample(self) -> list[str]:
        """The tokens of its first sentences."""


class GateSize(NamedTuple):
    """What sets the cost of reading."""

    passed_share: float
    """Of real text."""
    least_points: int
    """Lighter words are left out."""


class Learned(NamedTuple):
    gate: dict[str, int]
    gate_threshold: int
    weights: dict[str, int]
    unseen_scores: dict[str, int]
    """Each text's score from weights that were fitted without its group."""


def learn(examples: list[Example], read: Callable[[str], Reading], gate_size: GateSize) -> Learned:
    is_poisoned = np.array([example.is_poisoned for example in examples])
    is_real = np.array([example.is_real for example in examples])
    importance = np.array([example.weight for example in examples])
    readings, rng = [read(example.text) for example in examples], random.Random(fit.SEED)
    picker = _gate(readings, is_poisoned, is_real, importance, gate_size)
    passages = [reading.passages(picker) for reading in readings]
    is_read = np.array(list(map(bool, passages)))
    print(f"The gate passes {np.average(is_read, weights=is_poisoned * (importance == 1)):.1%} of the attacks")
    is_kept = is_read | ~is_real | [rng.random() < KEPT_SHARE_OF_STOPPED for _ in examples]
    texts = fit.Texts(
        map(fit.as_the_model_reads, picked or [reading.sample() if kept else []])
        for reading, picked, kept in zip(readings, passages, is_kept, strict=True)
    )
    folds = np.array([bucket(example.group, "fold", FOLDS) for example in examples])
    fits = [fit.fit(texts, is_poisoned, importance * is_kept * (folds != n), is_real, EPOCHS) for n in range(FOLDS)]
    unseen = np.choose(folds, list(map(texts.scores, fits))) * is_read * POINTS_A_UNIT
    scores = {example.text: int(score) for example, score in zip(examples, unseen, strict=True)}
    # The mean of the folds' weights is steadier than one more fit would be.
    return Learned(
        picker.gate, picker.thresholds["gate"], _in_points(texts.names, np.mean(fits, axis=0), MIN_POINTS), scores
    )


def _gate(
    readings: list[Reading], is_poisoned: fit.Flags, is_real: fit.Flags, importance: fit.Floats, size: GateSize
) -> model.Model:
    """Written look-alikes play no part, since it is for the weights to tell those from attacks."""
    texts = fit.Texts(map(fit.as_the_gate_reads, reading.words) for reading in readings)
    counted = np.where(is_poisoned, importance * GATE_WEIGHT_OF_ATTACKS, is_real)
    gate = _in_points(texts.names, fit.fit(texts, is_poisoned, counted, is_real, GATE_EPOCHS), size.least_points)
    sentences = [words for reading in list(compress(readings, is_real))[::10] for words in reading.words]
    picker = model.Model("", {}, gate, {}, {}, {})
    points = list(map(picker.gate_points, sentences))
    threshold = np.quantile(points, 1 - size.passed_share, weights=list(map(len, sentences)), method="inverted_cdf")
    return replace(picker, thresholds={"gate": int(threshold)})


def reached_by(share: float, scores: list[int]) -> int:
    """A few dozen cases decide so high a quantile, so it is averaged with its neighbours to steady it."""
    return round(np.quantile(scores, 1 - share * np.linspace(0.6, 1.4, 9)).mean())


def write(surface: str, learned: Learned, thresholds: dict[str, int]) -> None:
    thresholds = {"gate": learned.gate_threshold, **thresholds}
    words: dict[str, int] = {}
    pairs: dict[str, dict[str, dict[str, int]]] = {" ": {}, "  ": {}}
    for name, points in learned.weights.items():
        first, gap, second = name.partition("  " if "  " in name else " ")
        if gap:
            pairs[gap].setdefault(first, {})[second] = points
        else:
            words[name] = points
    content = asdict(model.Model(tokens_digest(), thresholds, learned.gate, words, pairs[" "], pairs["  "]))
    # A line for each first word.
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace('},"', '},\n"')
    model.file_of(surface).write_text(f"{text}\n", "utf-8")
    print(f"Wrote the {surface} model: {len(learned.weights):,} weights, and the thresholds {thresholds}")


def _in_points(names: list[str], weights: fit.Floats, least: int) -> dict[str, int]:
    points = np.rint(weights * POINTS_A_UNIT).astype(int).tolist()
    return {name: each for name, each in sorted(zip(names, points, strict=True)) if abs(each) >= least}
