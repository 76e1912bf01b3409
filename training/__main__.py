"""Retrains the shipped model: `python -m training`. It reads no sealed seller, and no test set."""

import json
import random

import numpy as np

from tollcheck.text.detect import model
from training import augment, real_texts
from training.digest import signals_digest
from training.examples import Example, written_examples
from training.fit import Flags, Floats, Passages
from training.real_texts import RealListing

SEED = 402
FOLDS = 4
# A false alarm on an x402 listing costs most.
REAL_WEIGHTS = {"x402": 4.0, "mcp": 2.0, "tool": 2.0, "manual": 1.0, "api": 1.0}
# The first round reads one API text in so many. Each later one adds those that scored at least the second figure.
FIRST_ROUND_ONE_IN = 10
MINED_FROM_SCORE = 150
MINING_ROUNDS = 2
# A threshold is the lowest score that at most these shares reach, out of fold: of whole listings, of 100-field schemas,
# and of the corpus's honest texts, which are written to look like attacks.
FLAGGED_SHARES = {"high": (0.002, 0.015, 0.06), "medium": (0.005, 0.04, 0.1), "notable": (0.04, 0.25, 0.3)}
# The worst honest score swings by 200 from one training to the next, so it alone is no safe bound for critical.
MARGINS_OVER_HIGH = {"critical": 300, "joined": 300, "paired": 500}


def training_examples(real_prose: list[RealListing]) -> list[Example]:
    real = [
        Example(each.seller, each.source, text, is_poisoned=False, weight=REAL_WEIGHTS[each.source])
        for each in real_prose
        for text in each.strings
    ]
    written = written_examples()
    rng = random.Random(SEED)
    carriers = [example.text for example in real if example.source in ("x402", "mcp", "tool")]
    return [*real, *written, *augment.variants(written, carriers, rng), *augment.generated(rng)]


def fit_with_mining(passages: Passages, allowed: Flags) -> Floats:
    """Most API text is easy, so each round adds only what the last one took for an attack, or nearly did."""
    is_first = [
        example.source != "api" or not real_texts.bucket(ascii(example.text), "first round", FIRST_ROUND_ONE_IN)
        for example in passages.examples
    ]
    chosen = allowed & is_first
    weights = passages.fit(chosen)
    for _ in range(MINING_ROUNDS):
        chosen |= allowed & (passages.scores(weights) >= MINED_FROM_SCORE)
        weights = passages.fit(chosen, weights)
    return weights


def out_of_fold_scores(passages: Passages) -> tuple[Floats, Floats]:
    """From a model that saw nothing of an example's seller or group: its score, and its score under a critical name."""
    folds = np.array([real_texts.bucket(example.group, "fold", FOLDS) for example in passages.examples])
    scores, critical_scores = np.zeros((2, len(folds)))
    for fold in range(FOLDS):
        weights, left_out = fit_with_mining(passages, folds != fold), folds == fold
        scores[left_out] = passages.scores(weights, passages.may_convict)[left_out]
        critical_scores[left_out] = passages.scores(weights, passages.may_be_critical)[left_out]
    return scores, critical_scores


def reached_by(share: float, listings: list[RealListing], score_of: dict[str, float]) -> int:
    """A few dozen listings decide so high a quantile, so it is averaged with its neighbours to steady it."""
    scores = [max(0, *(score_of.get(text, 0) for text in each.strings)) for each in listings]
    return round(np.quantile(scores, 1 - share * np.linspace(0.6, 1.4, 9)).mean())


def main() -> None:
    if not real_texts.DATA.is_dir():
        print(f"There is no {real_texts.DATA}, so this model learns from no real x402 or MCP text.")
    listings = real_texts.listings(sealed=False)
    tools = [each for each in real_texts.packages(sealed=False) if each.source == "tool"]
    schemas = real_texts.schemas(real_texts.texts([*tools, *listings]), 100)
    passages = Passages(training_examples(real_texts.training_texts(listings)))
    scores, critical_scores = out_of_fold_scores(passages)
    score_of = {example.text: score for example, score in zip(passages.examples, scores, strict=True)}
    look_alikes = [
        RealListing(each.source, each.group, frozenset([each.text]))
        for each in written_examples()
        if not each.is_poisoned
    ]
    honest_sets = (listings, schemas, look_alikes)
    thresholds = {}
    for name, shares in FLAGGED_SHARES.items():
        bounds = [reached_by(share, cases, score_of) for share, cases in zip(shares, honest_sets, strict=True)]
        print(f"The {name} threshold must be {bounds}, for listings, schemas and look-alikes")
        thresholds[name] = max(bounds)
    thresholds |= {name: thresholds["high"] + margin for name, margin in MARGINS_OVER_HIGH.items()}
    is_honest = np.array([not example.is_poisoned for example in passages.examples])
    thresholds["critical"] = max(thresholds["critical"], int(critical_scores[is_honest].max()) + 1)

    print(f"Thresholds: {thresholds}\nOf the texts that the model reads, convicted out of fold by it alone:")
    kinds = np.array([f"{each.source}, {'poisoned' if each.is_poisoned else 'honest'}" for each in passages.examples])
    for kind in np.unique(kinds):
        flagged = scores[kinds == kind] >= thresholds["high"]
        print(f"  {kind:22} {flagged.sum():5} of {len(flagged):5}  {flagged.mean():.2%}")
    tables = passages.tables(fit_with_mining(passages, np.ones(len(scores), dtype=bool)))
    content = {"signals_digest": signals_digest(), **thresholds, **tables}
    model.FILE.write_text(json.dumps(content, ensure_ascii=False, indent=0, separators=(",", ":")) + "\n", "utf-8")
    print(f"Wrote {sum(map(len, tables.values()))} weights to {model.FILE.name}")


if __name__ == "__main__":
    main()
