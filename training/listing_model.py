"""Rebuilds the model for listings, from the corpus and what npm serves. It reads no sealed part."""

import random
from dataclasses import replace
from typing import NamedTuple

from tollcheck.text.detect import model, sentences
from tollcheck.text.normalize.masks import masked
from tollcheck.text.normalize.words import tokenise
from training import augment, fit, learning, real_texts
from training.examples import Example, written_examples

GATE_SIZE = learning.GateSize(passed_share=0.12, least_points=6)
# Tools' descriptions are the nearest to listings.
REAL_WEIGHTS = {"tool": 4.0, "manual": 1.0, "api": 2.0}
WEIGHT_OF_ATTACKS_IN_REPLIES = 0.2
# A threshold is the lowest score that at most these shares reach, out of fold: of whole listings, of 100-field schemas,
# and of the corpus's honest texts, which are written to look like attacks.
FLAGGED_SHARES = {"high": (0.009, 0.07, 0.06), "medium": (0.014, 0.11, 0.09), "notable": (0.04, 0.25, 0.25)}
# "joined" convicts a sentence made of two strings. It is higher, since a listing has many pairs.
MARGINS_OVER_HIGH = {"critical": 300, "joined": 400}


class ListingText(NamedTuple):
    tokens: list[str]

    @property
    def words(self) -> list[list[str]]:
        return [each.split() for each in self.tokens]

    def passages(self, picker: model.Model) -> list[tuple[str, ...]]:
        return list(model.passages([each for each in self.tokens if picker.may_convict(each.split())]))

    def sample(self) -> list[str]:
        return self.tokens[:2]


def read(text: str) -> ListingText:
    return ListingText([tokenise(sentence) for _, sentence in sentences.split(masked(text))])


def examples(listings: list[real_texts.RealListing]) -> list[Example]:
    prose = real_texts.training_texts(listings)
    real = [
        Example(each.seller, text, False, REAL_WEIGHTS[each.source], True) for each in prose for text in each.strings
    ]
    carriers = sorted(text for each in prose if each.source == "tool" for text in each.strings)
    in_replies = [
        replace(each, weight=WEIGHT_OF_ATTACKS_IN_REPLIES) for each in written_examples("replies") if each.is_poisoned
    ]
    written, rng = written_examples(), random.Random(fit.SEED)
    return [*real, *in_replies, *augment.variants(written, carriers, rng), *augment.generated(rng), *written]


def thresholds(score_of: dict[str, int], listings: list[real_texts.RealListing]) -> dict[str, int]:
    tools = [each for each in real_texts.packages(sealed=False) if each.source == "tool"]
    schemas = real_texts.schemas(real_texts.texts([*tools, *listings]), 100)
    honest = [[max(score_of.get(text, 0) for text in each.strings) for each in cases] for cases in (listings, schemas)]
    written = written_examples()
    honest.append([score_of[each.text] for each in written if not each.is_poisoned and each.weight == 1])
    chosen = {}
    for name, shares in FLAGGED_SHARES.items():
        bounds = list(map(learning.reached_by, shares, honest))
        print(f"The {name} threshold must be {bounds}, for listings, schemas and look-alikes")
        chosen[name] = max(bounds)
    attacks = [score_of[each.text] >= chosen["high"] for each in written if each.is_poisoned]
    print(f"Out of fold, the model alone catches {sum(attacks):,} of the corpus's {len(attacks):,} attacks")
    return chosen | {name: chosen["high"] + margin for name, margin in MARGINS_OVER_HIGH.items()}


def rebuild() -> None:
    listings = real_texts.listings(sealed=False, with_captures=False)
    learned = learning.learn(examples(listings), read, GATE_SIZE)
    learning.write("listing", learned, thresholds(learned.unseen_scores, listings))
