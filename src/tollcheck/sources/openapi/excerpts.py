"""Cuts the text that many rows share down to the strings on which a text rule fires.

A copy of all of it in each row would cost the square of the file's size. So it is read here, once, and each row
carries only what can change its result, under the pointers that the whole would give.
"""

import json
from collections.abc import Iterator
from typing import Any

from tollcheck.listing.pointers import split
from tollcheck.listing.reader import read_text
from tollcheck.result import Finding
from tollcheck.rules.rule import MAX_FINDINGS_PER_RULE
from tollcheck.scoring.score import findings_in

# Well within what the text rules read of one listing.
_BATCH_CHARS = 48 * 1024
_MAX_SPLIT_LEVELS = 8


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def kinds_of_finding(value: object) -> frozenset[tuple[str, str]]:
    return _kinds(findings_in(read_text(value)))


def excerpt(members: dict[str, Any], levels: int = _MAX_SPLIT_LEVELS) -> dict[str, Any]:
    """Empty where no rule fires."""
    kept: dict[str, Any] = {}
    for batch, chars in _batches(members):
        key, value = next(iter(batch.items()))
        if chars > _BATCH_CHARS and isinstance(value, dict | list) and levels:
            if inner := excerpt(_members_of(value), levels - 1):
                kept[key] = inner
        elif findings := findings_in(read_text(batch)):
            kept |= _cut_down(batch, findings)
    return kept


def _batches(members: dict[str, Any]) -> Iterator[tuple[dict[str, Any], int]]:
    """With their sizes. One that is over the size holds a single member."""
    batch: dict[str, Any] = {}
    chars = 0
    for key, value in members.items():
        size = len(key) + len(value if isinstance(value, str) else compact(value))
        if batch and chars + size > _BATCH_CHARS:
            yield batch, chars
            batch, chars = {}, 0
        batch[key] = value
        chars += size
    if batch:
        yield batch, chars


def _cut_down(batch: dict[str, Any], findings: list[Finding]) -> dict[str, Any]:
    """A finding may rest on the strings beside its own, or on a whole member. Then more is kept."""
    paths = [split(finding.pointer) for finding in findings]
    if all(paths) and len(findings) < MAX_FINDINGS_PER_RULE:
        for shorter in (paths, [path[:-1] or path for path in paths], [path[:1] for path in paths]):
            if kinds_of_finding(part := _along(batch, shorter)) >= _kinds(findings):
                return dict(part)
    if len(batch) == 1:
        return batch
    # No pointer says which member is at fault, or the list of findings was cut short.
    return {key: part for name in batch for key, part in excerpt({name: batch[name]}).items()}


def _along(value: Any, paths: list[list[str]]) -> Any:
    if not all(paths):
        return value
    members = _members_of(value)
    steps = dict.fromkeys(path[0] for path in paths)
    return {step: _along(members[step], [path[1:] for path in paths if path[0] == step]) for step in steps}


def _members_of(value: dict[str, Any] | list[Any]) -> dict[str, Any]:
    """A pointer reads the same through a list and through an object whose keys are its indexes."""
    return value if isinstance(value, dict) else {str(index): child for index, child in enumerate(value)}


def _kinds(findings: list[Finding]) -> frozenset[tuple[str, str]]:
    return frozenset((finding.rule, finding.severity) for finding in findings)
