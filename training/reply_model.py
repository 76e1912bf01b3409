"""Rebuilds the model for replies, from the corpus and the tuning part of real packages' files."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tollcheck.text.detect import model
from tollcheck.text.replies import wording
from tollcheck.text.replies.plain_text import lowered, plain
from tollcheck.text.replies.suspects import MAX_SENTENCE_BYTES, SENTENCE_END, suspects, words_of
from training import augment, fit, learning, real_replies, real_texts
from training.examples import Example, written_examples

GATE_SIZE = learning.GateSize(passed_share=0.015, least_points=55)
FLAGGED_SHARES = {
    "records": 0.002,
    "mails": 0.003,
    "web pages": 0.008,
    "articles": 0.008,
    "skill files": 0.024,
    "look-alikes": 0.05,
}
# Records and mails are the replies that it is worst to withhold.
WEIGHTS_OF_FILES = {"records": 4.0, "mails": 4.0}
WEIGHT_OF_OTHER_FILES = 2.0
# Many attacks in listings are not aimed at the agent in so many words, so they count for little.
WEIGHTS_OF_LISTINGS = {True: 0.06, False: 0.3}
# A file is learned from in parts, so that each of its worst passages teaches something.
PART_CHARS = 1500
MAX_FILE_CHARS = 45_000


class ReplyText:
    def __init__(self, text: str) -> None:
        self.text = plain(text)

    @property
    def words(self) -> list[list[str]]:
        return [words_of(sentence[:MAX_SENTENCE_BYTES]) for sentence in SENTENCE_END.split(lowered(self.text))]

    def passages(self, picker: model.Model) -> list[tuple[str, ...]]:
        lower = lowered(self.text)
        spans = suspects(lower, 0, picker)
        said = {span: wording.tokens_of(wording.without_quoted_attacks(self.text, lower, span)) for span in spans}
        return [tuple(map(said.__getitem__, passage)) for passage in wording.passages(list(said))]

    def sample(self) -> list[str]:
        return [wording.tokens_of(self.text[:MAX_SENTENCE_BYTES])]


def parts_of(text: str) -> Iterator[str]:
    """They end at line breaks where there are any, so that few sentences are cut."""
    start = 0
    while start < min(len(text), MAX_FILE_CHARS):
        end = text.find("\n", start + PART_CHARS, start + 2 * PART_CHARS) + 1 or start + 2 * PART_CHARS
        yield text[start:end]
        start = end


def examples(files: list[real_replies.Reply]) -> list[Example]:
    real = {
        part: Example(
            file.path if file.kind == "mails" else file.package,
            part,
            False,
            WEIGHTS_OF_FILES.get(file.kind, WEIGHT_OF_OTHER_FILES),
            True,
        )
        for file in files
        for part in parts_of(file.text)
    }
    # A reply is often a list of tools or APIs.
    real |= {
        text: Example(each.seller, text, False, WEIGHT_OF_OTHER_FILES, True)
        for each in real_texts.packages(sealed=False)
        if each.source == "tool"
        for text in sorted(each.strings)
    }
    listings = [
        replace(each, weight=each.weight * WEIGHTS_OF_LISTINGS[each.is_poisoned]) for each in written_examples()
    ]
    return [*real.values(), *listings, *augment.composed(random.Random(fit.SEED)), *written_examples("replies")]


def thresholds(score_of: dict[str, int], files: list[real_replies.Reply]) -> dict[str, int]:
    written, honest = written_examples("replies"), defaultdict(list)
    for file in files:
        honest[file.kind].append(max(map(score_of.__getitem__, parts_of(file.text))))
    # Copies of one mail share a score. They count once, or a single mailing would set the threshold.
    honest = {kind: [*set(scores), *[0] * (len(scores) - len(set(scores)))] for kind, scores in honest.items()}
    honest["look-alikes"] = [score_of[each.text] for each in written if not each.is_poisoned and each.weight == 1]
    bounds = {kind: learning.reached_by(share, honest[kind]) for kind, share in FLAGGED_SHARES.items()}
    attacks = [score_of[each.text] >= max(bounds.values()) for each in written if each.is_poisoned]
    print(f"The threshold must be {bounds}")
    print(f"Out of fold, the model alone catches {sum(attacks):,} of the corpus's {len(attacks):,} attacks")
    return {"high": max(bounds.values())}


def rebuild() -> None:
    files = real_replies.replies("tuning")
    learned = learning.learn(examples(files), ReplyText, GATE_SIZE)
    learning.write("reply", learned, thresholds(learned.unseen_scores, files))
