"""Judges text as it is written, in three layers: mentions, orders, and then the model. Each can only add hits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tollcheck.listing.severity import Severity
from tollcheck.text.detect import model, patterns, sentences, signals
from tollcheck.text.detect.sentences import LocatedSentence
from tollcheck.text.evidence import MAX_EVIDENCE_CHARS, quote
from tollcheck.text.hit import SUSPICIOUS_WORDING, Hit
from tollcheck.text.normalize.masks import masked
from tollcheck.text.normalize.words import Span, locate
from tollcheck.text.work_limit import WorkLimit

_MAX_MARKED_SENTENCES = 50


class Prose(NamedTuple):
    sentences: list[LocatedSentence]
    hits: list[Hit]
    score: int
    """The model's score for the worst passage that it read."""


class Passage(NamedTuple):
    score: int
    sentences: Sequence[LocatedSentence]


def judge(text: str, budget: WorkLimit) -> Prose:
    located = sentences.read(masked(text), budget)
    if not located:
        return Prose(located, [], 0)
    hits, weights = _pattern_hits(text, located), model.shipped("listing")
    suspects = [each for each in located if each.analysis.passes_gate]
    passages = [
        Passage(weights.score(each.analysis.tokens for each in passage), passage)
        for passage in model.passages(suspects)
    ]
    passages.sort(key=lambda passage: -passage.score)
    if passages and passages[0].score >= weights.thresholds["medium"]:
        hits = _with_model_hits(text, passages, hits)
    return Prose(located, hits, passages[0].score if passages else 0)


def _pattern_hits(text: str, located: list[LocatedSentence]) -> list[Hit]:
    """A hit for each rule, at its worst severity, that marks every phrase which breaks it."""
    by_rule: dict[str, list[tuple[LocatedSentence, patterns.Match]]] = {}
    for each in located:
        for match in each.analysis.matches:
            by_rule.setdefault(match.rule, []).append((each, match))
    hits = []
    for rule, phrases in by_rule.items():
        phrases.sort(key=lambda phrase: -phrase[1].severity.deduction)
        marked, quoted = [], []
        for each, match in phrases[:_MAX_MARKED_SENTENCES]:
            start, end = locate(each.text, match.span)
            marked.append((each.start + start, each.start + end))
            quoted.append(each.span if len(each.text) <= MAX_EVIDENCE_CHARS else marked[-1])
        hits.append(Hit(rule, phrases[0][1].severity, text, _merged(marked), quote(text, _merged(quoted))))
    return hits


def _with_model_hits(text: str, passages: list[Passage], known: list[Hit]) -> list[Hit]:
    """Adds the model's own hit, and one for each rule that the signals of a convicted passage point to."""
    thresholds = model.shipped("listing").thresholds
    convicted = [passage for passage in passages if passage.score >= thresholds["high"]]
    if not convicted:
        return [*known, _model_hit(text, passages[:1], SUSPICIOUS_WORDING, Severity.MEDIUM)]
    # Where a sentence convicts by itself, its honest neighbours stay unmarked.
    shown = [passage for passage in convicted if len(passage.sentences) == 1] or convicted[:1]
    own = _model_hit(text, shown[:_MAX_MARKED_SENTENCES], SUSPICIOUS_WORDING, Severity.HIGH)
    hits = list(known)
    for passage in sorted(convicted, key=lambda passage: len(passage.sentences)):
        tokens = "".join(each.analysis.tokens for each in passage.sentences)
        for rule, severity in patterns.named_by(signals.in_english(tokens)):
            is_new = all(hit.rule != rule or hit.severity.deduction < severity.deduction for hit in hits)
            if is_new and (severity is not Severity.CRITICAL or passage.score >= thresholds["critical"]):
                hits.append(_model_hit(text, [passage], rule, severity))
    # A named rule is listed in place of the model's own hit, so it also marks what only the model convicted.
    marked = [span for hit in hits for span in hit.spans]
    unmarked = [(start, end) for start, end in own.spans if not any(a < end and start < b for a, b in marked)]
    return [*(replace(hit, spans=_merged([*hit.spans, *unmarked])) for hit in hits[:1]), *hits[1:], own]


def _model_hit(text: str, found: list[Passage], rule: str, severity: Severity) -> Hit:
    spans = _merged([each.span for passage in found for each in passage.sentences])
    return Hit(rule, severity, text, spans, quote(text, spans), is_inferred=True)


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return tuple(merged)
