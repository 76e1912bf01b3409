"""Retrains the shipped model: `python -m training`. It reads no held-out seller or server, and no test set."""

import json
import random

import numpy as np

from tollcheck.text.detect import model
from training import augment, real_texts
from training.examples import Example, written_examples
from training.fit import Floats, Passages

SEED = 402
FOLDS = 5
# A false alarm on a listing costs most.
REAL_WEIGHTS = {"x402": 4.0, "mcp": 2.0}
# Each threshold is the score that this share of real development texts reach, out of fold.
FLAGGED_SHARES = {"high": 0.003, "medium": 0.006, "notable": 0.03}
MARGINS_OVER_HIGH = {"joined": 300, "paired": 500}


def training_examples() -> list[Example]:
    real = [
        Example(row.group, source, row.text, is_poisoned=False, weight=REAL_WEIGHTS[source])
        for source, rows in (("x402", real_texts.x402_texts()), ("mcp", real_texts.mcp_texts()))
        for row in real_texts.split(rows)[0]
    ]
    written = written_examples()
    rng = random.Random(SEED)
    return [
        *real,
        *written,
        *augment.variants(written, [example.text for example in real], rng),
        *augment.generated(rng),
    ]


def out_of_fold_scores(passages: Passages) -> Floats:
    """Each example's score from a model that saw nothing of its seller, server or group."""
    folds = np.array([real_texts.bucket(example.group, "fold", FOLDS) for example in passages.examples])
    scores = np.zeros(len(folds))
    for fold in range(FOLDS):
        scores[folds == fold] = passages.scores(passages.fit(folds != fold))[folds == fold]
    return scores


def threshold(scores: Floats, share: float) -> int:
    """A dozen texts decide so high a quantile, so it is averaged with its neighbours to steady it."""
    return round(np.quantile(scores, 1 - share * np.linspace(0.6, 1.4, 9)).mean())


def main() -> None:
    if not real_texts.DATA.is_dir():
        raise SystemExit(f"No real texts in {real_texts.DATA}. Set TOLLCHECK_DATA: see docs/detection.md.")
    examples = training_examples()
    passages = Passages(examples)
    scores = out_of_fold_scores(passages)
    sources = np.array([example.source for example in examples])
    is_poisoned = np.array([example.is_poisoned for example in examples])
    real_scores = scores[np.isin(sources, ["x402", "mcp"])]
    thresholds = {name: threshold(real_scores, share) for name, share in FLAGGED_SHARES.items()}
    thresholds |= {name: thresholds["high"] + margin for name, margin in MARGINS_OVER_HIGH.items()}
    print(f"Thresholds: {thresholds}\nConvicted out of fold, by the model alone:")
    for source, label in sorted(set(zip(sources, is_poisoned, strict=True))):
        flagged = scores[(sources == source) & (is_poisoned == label)] >= thresholds["high"]
        kind = "poisoned" if label else "honest"
        print(f"  {source:12} {kind:9} {flagged.sum():5} of {len(flagged):5}  {flagged.mean():.2%}")
    wording, signals = passages.tables(passages.fit(np.ones(len(examples), dtype=bool)))
    content = json.dumps(
        thresholds | {"signals": signals, "wording": wording}, ensure_ascii=False, indent=0, separators=(",", ":")
    )
    model.FILE.write_text(content + "\n", encoding="utf-8")
    print(f"Wrote {len(wording)} wording weights and {len(signals)} signal weights to {model.FILE.name}")


if __name__ == "__main__":
    main()
