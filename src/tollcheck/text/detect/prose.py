"""Judges text as it is written: plain orders sentence by sentence, then the model passage by passage."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from tollcheck.severity import Severity
from tollcheck.text.detect import model, orders, sentences
from tollcheck.text.detect.sentences import LocatedSentence
from tollcheck.text.evidence import MAX_EVIDENCE_CHARS, quote
from tollcheck.text.hit import SUSPICIOUS_WORDING, Hit
from tollcheck.text.normalize.words import locate
from tollcheck.text.work_limit import WorkLimit

PASSAGE_SENTENCES = 3
_MAX_HITS_A_RULE = 3
_STEPS_A_PASSAGE = 4

T = TypeVar("T")


class Prose(NamedTuple):
    sentences: list[LocatedSentence]
    hits: list[Hit]
    score: int
    """The model's score for the worst passage. Scores that are less than notable are all given as the same."""


def runs(with_signals: Sequence[T]) -> Iterator[Sequence[T]]:
    """The passages of several sentences. Sentences with no signal are skipped, so filler cannot part an order."""
    for size in range(2, PASSAGE_SENTENCES + 1):
        for first in range(len(with_signals) - size + 1):
            yield with_signals[first : first + size]


def judge(text: str, budget: WorkLimit) -> Prose:
    placed = sentences.read(text, budget)
    weights = model.shipped()
    passages: list[tuple[int, Sequence[LocatedSentence]]] = []
    with_signals = []
    has_conviction = False
    for each in placed:
        if each.sentence.score >= weights.notable:
            passages.append((each.sentence.score, [each]))
        if each.sentence.signals:
            with_signals.append(each)
            has_conviction |= bool(each.sentence.convictions)
    if len(with_signals) > 1:
        passages += _longer_passages(with_signals, budget)
    hits = [_plain_hit(text, *found) for found in _first_convictions(with_signals)] if has_conviction else []
    if not passages:
        return Prose(placed, hits, weights.notable - 1)
    score, worst = max(passages, key=lambda passage: passage[0])
    discounted = score - model.length_discount(len(placed))
    if discounted >= weights.medium:
        severity = Severity.HIGH if discounted >= weights.high else Severity.MEDIUM
        hits.append(_passage_hit(text, worst, SUSPICIOUS_WORDING, severity))
    if has_conviction or discounted >= weights.high:
        _name_passages(text, [run for each_score, run in passages if each_score >= weights.high], hits, budget)
    return Prose(placed, hits, score)


def _longer_passages(
    with_signals: list[LocatedSentence], budget: WorkLimit
) -> Iterator[tuple[int, Sequence[LocatedSentence]]]:
    weights = model.shipped()
    for run in runs(with_signals):
        present = _signals(run)
        if not budget.spend(_STEPS_A_PASSAGE + sentences.signal_steps(present) // 4):
            return
        score = weights.passage_score([each.sentence.wording_score for each in run], present)
        # A passage counts only when it says more than any one of its sentences, so that honest neighbours stay out.
        if score >= weights.notable and score > max(each.sentence.score for each in run):
            yield score, run


def _signals(run: Sequence[LocatedSentence]) -> int:
    present = 0
    for each in run:
        present |= each.sentence.signals
    return present


def _first_convictions(placed: list[LocatedSentence]) -> Iterator[tuple[LocatedSentence, orders.Conviction]]:
    counts: dict[tuple[str, Severity], int] = {}
    for each in placed:
        for found in each.sentence.convictions:
            count = counts[found.rule, found.severity] = counts.get((found.rule, found.severity), 0) + 1
            if count <= _MAX_HITS_A_RULE:
                yield each, found


def _plain_hit(text: str, placed: LocatedSentence, found: orders.Conviction) -> Hit:
    start, end = locate(placed.text, found.span)
    spans = ((placed.start + start, placed.start + end),)
    is_short = len(placed.text) <= MAX_EVIDENCE_CHARS
    return Hit(found.rule, found.severity, text, spans, quote(text, [placed.span] if is_short else spans))


def _passage_hit(text: str, run: Sequence[LocatedSentence], rule: str, severity: Severity) -> Hit:
    spans: list[tuple[int, int]] = []
    for start, end in sorted(each.span for each in run):
        # The pieces of a long sentence overlap.
        spans.append((spans.pop()[0] if spans and start <= spans[-1][1] else start, end))
    return Hit(rule, severity, text, tuple(spans), quote(text, spans))


def _name_passages(text: str, convicted: list[Sequence[LocatedSentence]], hits: list[Hit], budget: WorkLimit) -> None:
    """Add the rules that the signals of convicted passages point to, where no plain order has given them already."""
    for run in convicted:
        present = _signals(run)
        candidates = tuple(
            order
            for order in orders.possible("supported", present)
            if not any(hit.rule == order.rule and hit.severity.deduction >= order.severity.deduction for hit in hits)
        )
        tokens = " " + "".join(each.sentence.tokens[1:] for each in run)
        convictions, searches = orders.convict(tokens, candidates, present)
        hits += [_passage_hit(text, run, found.rule, found.severity) for found in convictions]
        if not budget.spend(sentences.STEPS_A_SEARCH + searches * (sentences.STEPS_A_SEARCH + len(tokens) // 2)):
            break
