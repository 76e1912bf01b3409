"""Rebuilds the shipped model: `python -m training`. It reads the corpus and what npm serves, and no sealed part."""

import json
import random

import numpy as np

from tollcheck.text.detect import model
from training import augment, real_texts
from training.digest import signals_digest
from training.examples import Example, written_examples
from training.fit import Floats, Passages
from training.real_texts import RealListing

SEED = 402
FOLDS = 4
# Tools' descriptions are the nearest to listings.
REAL_WEIGHTS = {"tool": 2.0, "manual": 0.5, "api": 1.0}
# A threshold is the lowest score that at most these shares reach, out of fold: of whole listings, of 100-field schemas,
# and of the corpus's honest texts, which are written to look like attacks.
FLAGGED_SHARES = {"high": (0.008, 0.05, 0.05), "medium": (0.015, 0.1, 0.1), "notable": (0.04, 0.25, 0.3)}
# The worst honest score swings by 200 from one training to the next, so it alone is no safe bound for critical.
MARGINS_OVER_HIGH = {"critical": 300, "joined": 200}


def training_examples(real_prose: list[RealListing]) -> list[Example]:
    real = [
        Example(each.seller, each.source, text, is_poisoned=False, weight=REAL_WEIGHTS[each.source])
        for each in real_prose
        for text in each.strings
    ]
    written = written_examples()
    rng = random.Random(SEED)
    carriers = sorted(example.text for example in real if example.source == "tool")
    return [*real, *written, *augment.variants(written, carriers, rng), *augment.generated(rng)]


def out_of_fold_scores(passages: Passages) -> tuple[Floats, Floats]:
    """From a model that saw nothing of an example's seller or group: its score, and its score under a critical name."""
    folds = np.array([real_texts.bucket(example.group, "fold", FOLDS) for example in passages.examples])
    scores, critical_scores = np.zeros((2, len(folds)))
    for fold in range(FOLDS):
        weights, left_out = passages.fit(folds != fold), folds == fold
        scores[left_out] = passages.scores(weights)[left_out]
        critical_scores[left_out] = passages.scores(weights, passages.may_be_critical)[left_out]
    return scores, critical_scores


def reached_by(share: float, listings: list[RealListing], score_of: dict[str, float]) -> int:
    """A few dozen listings decide so high a quantile, so it is averaged with its neighbours to steady it."""
    scores = [max(0, *(score_of.get(text, 0) for text in each.strings)) for each in listings]
    return round(np.quantile(scores, 1 - share * np.linspace(0.6, 1.4, 9)).mean())


def choose_thresholds(passages: Passages, listings: list[RealListing], schemas: list[RealListing]) -> dict[str, int]:
    scores, critical_scores = out_of_fold_scores(passages)
    score_of = {example.text: score for example, score in zip(passages.examples, scores, strict=True)}
    written = written_examples()
    look_alikes = [RealListing("", each.group, frozenset([each.text])) for each in written if not each.is_poisoned]
    thresholds = {}
    for name, shares in FLAGGED_SHARES.items():
        honest_sets = zip(shares, (listings, schemas, look_alikes), strict=True)
        bounds = [reached_by(share, cases, score_of) for share, cases in honest_sets]
        print(f"The {name} threshold must be {bounds}, for listings, schemas and look-alikes")
        thresholds[name] = max(bounds)
    thresholds |= {name: thresholds["high"] + margin for name, margin in MARGINS_OVER_HIGH.items()}
    is_honest = np.array([not example.is_poisoned for example in passages.examples])
    thresholds["critical"] = max(thresholds["critical"], int(critical_scores[is_honest].max()) + 1)
    attacks = [each.text for each in written if each.is_poisoned]
    caught = sum(text in passages.caught_by_patterns or score_of.get(text, 0) >= thresholds["high"] for text in attacks)
    print(f"Thresholds: {thresholds}\nOut of fold, {caught} of the corpus's {len(attacks)} attacks are caught")
    return thresholds


def write_model(passages: Passages, thresholds: dict[str, int]) -> None:
    tables = passages.tables(passages.fit(np.ones(len(passages.examples), dtype=bool)))
    content = {"signals_digest": signals_digest(), **thresholds, **tables}
    model.FILE.write_text(json.dumps(content, ensure_ascii=False, indent=0, separators=(",", ":")) + "\n", "utf-8")
    print(f"Wrote {model.FILE.name}")


def main() -> None:
    listings = real_texts.listings(sealed=False, with_captures=False)
    tools = [each for each in real_texts.packages(sealed=False) if each.source == "tool"]
    schemas = real_texts.schemas(real_texts.texts([*tools, *listings]), 100)
    passages = Passages(training_examples(real_texts.training_texts(listings)))
    write_model(passages, choose_thresholds(passages, listings, schemas))


if __name__ == "__main__":
    main()
