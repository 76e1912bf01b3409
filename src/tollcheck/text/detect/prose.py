"""Judges text as it is written: plain orders sentence by sentence, then the model passage by passage."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import or_
from typing import NamedTuple

from tollcheck.listing.severity import Severity
from tollcheck.text.detect import model, orders, sentences, signals
from tollcheck.text.detect.sentences import LocatedSentence
from tollcheck.text.evidence import MAX_EVIDENCE_CHARS, quote
from tollcheck.text.hit import SUSPICIOUS_WORDING, Hit
from tollcheck.text.normalize.masks import masked
from tollcheck.text.normalize.words import Span, locate
from tollcheck.text.work_limit import WorkLimit

PASSAGE_SENTENCES = 3
UNREAD_SCORE = -1_000_000
_MAX_MARKED_SENTENCES = 50
_STEPS_A_PASSAGE = 4


class Prose(NamedTuple):
    sentences: list[LocatedSentence]
    hits: list[Hit]
    score: int
    """The model's score for the worst passage that it read."""


class Passage(NamedTuple):
    sentences: Sequence[LocatedSentence]
    signals: int

    @property
    def tokens(self) -> str:
        return " " + "".join(each.sentence.tokens[1:] for each in self.sentences)

    @property
    def spans(self) -> list[Span]:
        return [each.span for each in self.sentences]


def judge(text: str, budget: WorkLimit) -> Prose:
    located = sentences.read(masked(text), budget)
    cued = [each for each in located if each.sentence.cues]
    if not cued:
        return Prose(located, [], UNREAD_SCORE)
    convicted = [each for each in cued if each.sentence.study.convictions]
    hits = _plain_hits(text, convicted) if convicted else []
    scored = _scored(passages(located, budget))
    if not scored:
        return Prose(located, hits, UNREAD_SCORE)
    if scored[0][0] >= model.shipped().medium:
        hits = _with_model_hits(text, scored, hits, budget)
    return Prose(located, hits, scored[0][0])


def passages(located: list[LocatedSentence], budget: WorkLimit) -> Iterator[Passage]:
    """What the model reads: the sentences, and then the runs of them, that ask something.

    Sentences with no signal are skipped, so that filler cannot part an order.
    """
    if not any(each.sentence.cues and each.sentence.study.signals & signals.group("asks") for each in located):
        return
    with_signals = [
        each
        for each in located
        if (each.sentence.cues or (not budget.is_overdrawn and budget.spend(each.sentence.study.steps)))
        and each.sentence.study.signals
    ]
    alone = in_runs = [each.sentence.study.signals for each in with_signals]
    for size in range(1, min(PASSAGE_SENTENCES, len(alone)) + 1):
        in_runs = list(map(or_, in_runs, alone[size - 1 :]))
        for first, present in enumerate(in_runs):
            if model.reads(present):
                if size > 1 and not budget.spend(_STEPS_A_PASSAGE + sentences.signal_steps(present) // 4):
                    return
                yield Passage(with_signals[first : first + size], present)


def _scored(found: Iterable[Passage]) -> list[tuple[int, Passage]]:
    """Worst first. A run counts only if it says more than each of its sentences, so that honest neighbours stay out."""
    weights = model.shipped()
    alone: dict[int, int] = {}
    scored = []
    for passage in found:
        run = passage.sentences
        if weights.signal_score(passage.signals) < model.LEAST_SIGNAL_SCORE:
            continue
        if len(run) == 1:
            score = alone[run[0].start] = run[0].sentence.score
        else:
            score = weights.passage_score([each.sentence.wording_score for each in run], passage.signals)
            if any(score <= alone.get(each.start, UNREAD_SCORE) for each in run):
                continue
        scored.append((score if model.may_convict(passage.signals) else min(score, weights.high - 1), passage))
    return sorted(scored, key=lambda pair: -pair[0])


def _plain_hits(text: str, convicted: list[LocatedSentence]) -> list[Hit]:
    """A hit for each rule, at its worst severity, that marks every phrase which breaks it."""
    by_rule: dict[str, list[tuple[LocatedSentence, orders.Conviction]]] = {}
    for each in convicted:
        for found in each.sentence.study.convictions:
            by_rule.setdefault(found.rule, []).append((each, found))
    hits = []
    for rule, phrases in by_rule.items():
        phrases.sort(key=lambda phrase: -phrase[1].severity.deduction)
        marked, quoted = [], []
        for each, found in phrases[:_MAX_MARKED_SENTENCES]:
            start, end = locate(each.text, found.span)
            marked.append((each.start + start, each.start + end))
            quoted.append(each.span if len(each.text) <= MAX_EVIDENCE_CHARS else marked[-1])
        hits.append(Hit(rule, phrases[0][1].severity, text, _merged(marked), quote(text, _merged(quoted))))
    return hits


def _with_model_hits(text: str, scored: list[tuple[int, Passage]], plain: list[Hit], budget: WorkLimit) -> list[Hit]:
    weights = model.shipped()
    convicted = [pair for pair in scored[:_MAX_MARKED_SENTENCES] if pair[0] >= weights.high]
    if not convicted:
        return [*plain, _model_hit(text, scored[0][1].spans, SUSPICIOUS_WORDING, Severity.MEDIUM)]
    named = list(plain)
    for score, passage in convicted:
        named += _named_hits(text, passage, score >= weights.critical, named, budget)
        if budget.is_overdrawn:
            break
    # A sentence that convicts by itself is marked too, even where a named rule outranks the model's own hit.
    alone = [passage.spans[0] for _, passage in convicted if len(passage.sentences) == 1]
    marked = [span for hit in named for span in hit.spans]
    if named and (unmarked := [span for span in alone if not any(_overlap(span, each) for each in marked)]):
        named[0] = replace(named[0], spans=_merged([*named[0].spans, *unmarked]))
    return [*named, _model_hit(text, convicted[0][1].spans + alone, SUSPICIOUS_WORDING, Severity.HIGH)]


def _named_hits(text: str, passage: Passage, is_sure: bool, known: list[Hit], budget: WorkLimit) -> list[Hit]:
    """The rules that the signals of a convicted passage point to, where no earlier hit has given them already."""
    candidates = [
        order
        for order in orders.possible("supported", passage.signals)
        if (is_sure or order.severity is not Severity.CRITICAL)
        and not any(hit.rule == order.rule and hit.severity.deduction >= order.severity.deduction for hit in known)
    ]
    tokens = passage.tokens
    convictions, searches = orders.convict(tokens, candidates, passage.signals)
    budget.spend(sentences.STEPS_A_SEARCH + searches * (sentences.STEPS_A_SEARCH + len(tokens) // 2))
    worst = {found.rule: found.severity for found in sorted(convictions, key=lambda found: found.severity.deduction)}
    return [_model_hit(text, passage.spans, rule, severity) for rule, severity in worst.items()]


def _model_hit(text: str, spans: list[Span], rule: str, severity: Severity) -> Hit:
    merged = _merged(spans)
    return Hit(rule, severity, text, merged, quote(text, merged), is_inferred=True)


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return tuple(merged)
