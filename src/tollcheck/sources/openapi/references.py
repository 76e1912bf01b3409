"""Follows an OpenAPI file's local `$ref`s. A remote one is only text."""

import json
import re
from collections import Counter, defaultdict
from typing import Any
from urllib.parse import unquote

from tollcheck.listing.pointers import resolve
from tollcheck.sources.bounds import MAX_COPIED_CHARS, MAX_OPENAPI_EXPANSION_CHARS, OverLimit
from tollcheck.sources.openapi.excerpts import compact, excerpt, kinds_of_finding

_LOCAL_REFERENCE = re.compile(r'"\$ref":"(#/(?:[^"\\]++|\\.)*+)"')
_MAX_EXCERPTS_A_KIND = 20


class References:
    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document
        self._chars = 0
        self.targets: dict[str, str] = {}
        """The JSON of each part that a row leads to."""
        self._further: dict[str, list[str]] = {}

    def target(self, reference: object) -> Any:
        """None where it is remote, or leads nowhere."""
        try:
            is_local = isinstance(reference, str) and reference.startswith("#/")
            return resolve(self._document, unquote(str(reference)[1:])) if is_local else None
        except (LookupError, ValueError):
            return None

    def counted(self, text: str) -> str:
        """Parts may overlap, or be taken in by many rows, so all that is written out counts against one limit."""
        self._chars += len(text)
        if self._chars > MAX_OPENAPI_EXPANSION_CHARS:
            raise OverLimit(f"its $refs expand to more than the limit of {MAX_OPENAPI_EXPANSION_CHARS >> 20} MiB")
        return text

    def reached_by(self, rows: list[str]) -> list[dict[str, str]]:
        """For each row, the JSON of the parts that it leads to: whole in a small file, and else their excerpts."""
        starts = list(map(_references_in, rows))
        waiting = [reference for references in starts for reference in references]
        for reference in waiting:
            if reference not in self.targets:
                self.targets[reference] = self.counted(compact(self.target(reference)))
                self._further[reference] = _references_in(self.targets[reference])
                waiting += self._further[reference]
        return self._copies(starts) or self._excerpts(starts)

    def _copies(self, starts: list[list[str]]) -> list[dict[str, str]] | None:
        copies, room = [], MAX_COPIED_CHARS
        for references in starts:
            reached, waiting = {}, list(references)
            for reference in waiting:
                if reference not in reached:
                    reached[reference] = self.targets[reference]
                    waiting += self._further[reference]
                    if (room := room - len(reference) - len(reached[reference])) < 0:
                        return None
            copies.append(reached)
        return copies

    def _excerpts(self, starts: list[list[str]]) -> list[dict[str, str]]:
        """Walks back from each part that has a finding to the rows, which stand in the graph as their numbers."""
        users: defaultdict[str | int, list[str | int]] = defaultdict(list)
        edges: list[tuple[str | int, list[str]]] = [*self._further.items(), *enumerate(starts)]
        for user, references in edges:
            for reference in references:
                users[reference].append(user)
        reached: list[dict[str, str]] = [{} for _ in starts]
        counts: defaultdict[object, Counter[str | int]] = defaultdict(Counter)
        for reference, part in excerpt({name: self.target(name) for name in self.targets}).items():
            text, count = compact(part), counts[kinds_of_finding({reference: part})]
            waiting: list[str | int] = [reference]
            seen = set(waiting)
            for node in waiting:
                # Whatever leads to a node that has enough of this kind has enough too.
                if count[node] < _MAX_EXCERPTS_A_KIND:
                    count[node] += 1
                    waiting += [user for user in users[node] if user not in seen]
                    seen.update(users[node])
                    if isinstance(node, int):
                        reached[node][reference] = self.counted(text)
        return reached


def _references_in(text: str) -> list[str]:
    found = dict.fromkeys(_LOCAL_REFERENCE.findall(text))
    return [json.loads(f'"{reference}"') if "\\" in reference else reference for reference in found]
