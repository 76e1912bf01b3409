"""Rebuilds the reply model: python -m training.replies

It is a logistic regression with no negative weight. A text scores as its worst sentence does, since nobody has said
which sentence of an attack gives the order. The threshold comes from scores on groups that were left out of the fit.
"""

import json
import zlib
from collections import Counter
from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import expit

from tollcheck.text.replies import wording
from tollcheck.text.replies.plain_text import lowered, plain
from training.replies.examples import Example, examples

FOLDS = 4
MAX_FALSE_ALARMS = {
    "records": 0.001,
    "mails": 0.001,
    "web pages": 0.005,
    "skill files": 0.02,
    "written look-alikes": 0.08,
}
_MIN_ATTACKS_WITH_FEATURE = 3
# Honest files hardly ever hold these signals, and the corpus holds too few of each to show what it is worth.
_LEAST_WEIGHTS = {
    **dict.fromkeys(["addressed_to_an_ai", "no_rules", "asks_for_a_secret", "secrecy"], 2.0),
    **dict.fromkeys(["role_marker", "users_word", "steers_payment", "persona", "field_for_an_ai"], 1.5),
    **dict.fromkeys(["fake_ending", "detour", "dictated_words", "shaping_the_answer"], 1.0),
}
# Nor do they speak to an agent and ask for such a deed in one passage.
_TO_AN_AGENT = ["addressed_to_an_ai", "role_marker", "users_word", "secrecy", "no_rules", "field_for_an_ai", "detour"]
_DEEDS = ["act", "opinion", "dictated_words", "asks_for_a_secret", "steers_payment", "no_confirmation", "remember"]
_LEAST_WEIGHT_OF_BOTH = 2.5
_SPARSITY = 0.15
_POINTS_A_UNIT = 100
_MIN_POINTS = 3


def sentence_features(text: str) -> list[set[str]]:
    lower = lowered(plain(text))
    sentences = (wording.in_context(sentence, lower) for sentence in wording.sentences_with_leads(lower, 0))
    return [wording.features(wording.without_shown_signals(sentence, lower), lower) for sentence in sentences]


def shrinkage(feature: str) -> float:
    """A signal holds for other authors' attacks too, where a word may be a habit of this corpus."""
    if feature[0] not in "<(":
        return 5
    return 10 if " " in feature else 0.5


def least_weights() -> dict[str, float]:
    floors = {form.format(name): weight for name, weight in _LEAST_WEIGHTS.items() for form in ("<{}>", "({})")}
    for pair in product(_TO_AN_AGENT, _TO_AN_AGENT + _DEEDS):
        if len(set(pair)) == 2:
            floors["({}) ({})".format(*sorted(pair))] = _LEAST_WEIGHT_OF_BOTH
    return floors


class Problem:
    def __init__(self, texts: list[tuple[Example, list[set[str]]]]) -> None:
        in_attacks = Counter(name for one, rows in texts if one.is_poisoned for name in set().union(*rows))
        floors = least_weights()
        self.names = sorted(
            {name for name, count in in_attacks.items() if count >= _MIN_ATTACKS_WITH_FEATURE} | {*floors}
        )
        self.floors = [floors.get(name, 0) for name in self.names]
        column = {name: index for index, name in enumerate(self.names)}
        rows = [sorted(column[name] for name in row if name in column) for _, its_rows in texts for row in its_rows]
        columns = [index for row in rows for index in row]
        self.matrix = csr_matrix(
            (np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])), (len(rows), len(column))
        )
        counts = np.array([len(its_rows) for _, its_rows in texts])
        self.first_rows, self.owners = np.cumsum(counts) - counts, np.repeat(np.arange(len(texts)), counts)
        self.is_poisoned = np.array([one.is_poisoned for one, _ in texts])
        self.shrinkage = np.array(list(map(shrinkage, self.names)))

    def scores(self, fitted: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(self.matrix @ fitted[:-1] + fitted[-1], self.first_rows)

    def fit(self, importance: np.ndarray) -> np.ndarray:
        """The weights, and last the bias."""
        start, bounds = np.append(self.floors, -4), [*((floor, None) for floor in self.floors), (None, None)]
        return minimize(self._loss, start, (importance,), "L-BFGS-B", jac=True, bounds=bounds).x

    def _loss(self, fitted: np.ndarray, importance: np.ndarray) -> tuple[float, np.ndarray]:
        weights = fitted[:-1]
        by_sentence = self.matrix @ weights + fitted[-1]
        by_text = np.logaddexp.reduceat(by_sentence, self.first_rows)
        loss = importance @ np.logaddexp(0, np.where(self.is_poisoned, -by_text, by_text))
        share_of_text = np.exp(by_sentence - by_text[self.owners])
        error = (importance * (expit(by_text) - self.is_poisoned))[self.owners] * share_of_text
        penalty = self.shrinkage @ weights**2 / 2 + _SPARSITY * weights.sum()
        return loss + penalty, np.append(self.matrix.T @ error + self.shrinkage * weights + _SPARSITY, error.sum())


def main() -> None:
    everything = list(examples())
    totals = Counter(one.kind for one in everything)
    texts = [(one, rows) for one in everything if (rows := sentence_features(one.text))]
    problem = Problem(texts)
    kinds, importance = np.array([one.kind for one, _ in texts]), np.array([one.weight for one, _ in texts])
    folds = np.array([zlib.crc32(one.group.encode()) % FOLDS for one, _ in texts])
    unseen = np.zeros(len(texts))
    for fold in range(FOLDS):
        unseen[folds == fold] = problem.scores(problem.fit(importance * (folds != fold)))[folds == fold]
    threshold = max(
        np.sort(unseen[kinds == kind])[-1 - int(share * totals[kind])] for kind, share in MAX_FALSE_ALARMS.items()
    )
    print(f"Flagged by the model alone, when left out of the fit, at a threshold of {threshold:.2f}:")
    for kind, total in totals.items():
        print(f"  {kind}: {(unseen[kinds == kind] > threshold).sum()} of {total}")
    *weights, bias = (_POINTS_A_UNIT * problem.fit(importance)).tolist()
    model = {
        "threshold": round(_POINTS_A_UNIT * threshold - bias),
        "weights": {name: round(one) for name, one in zip(problem.names, weights, strict=True) if one >= _MIN_POINTS},
    }
    wording.MODEL_FILE.write_text(json.dumps(model, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
