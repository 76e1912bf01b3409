"""Follows an OpenAPI file's local `$ref`s. A remote one is only text."""

import json
import re
from typing import Any
from urllib.parse import unquote

from tollcheck.listing.parsing import MAX_LISTING_BYTES
from tollcheck.listing.pointers import resolve

_LOCAL_REFERENCE = re.compile(r'"\$ref":("#/(?:[^"\\]++|\\.)*+")')


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class References:
    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document
        self._targets: dict[str, tuple[str, list[str]]] = {}

    def target(self, reference: object) -> Any:
        """None where it is remote, or leads nowhere."""
        try:
            is_local = isinstance(reference, str) and reference.startswith("#/")
            return resolve(self._document, unquote(str(reference)[1:])) if is_local else None
        except (LookupError, ValueError):
            return None

    def reached_from(self, text: str) -> dict[str, str]:
        """The JSON of each part that `text` leads to, once. It stops just past a listing's limit, which flags it."""
        reached: dict[str, str] = {}
        waiting, size = self._references_in(text), 0
        for reference in waiting:
            if reference not in reached and size <= MAX_LISTING_BYTES:
                if reference not in self._targets:
                    target = compact(self.target(reference))
                    self._targets[reference] = target, self._references_in(target)
                reached[reference], further = self._targets[reference]
                size += len(reached[reference])
                waiting += further
        return reached

    def _references_in(self, text: str) -> list[str]:
        return [json.loads(found) for found in dict.fromkeys(_LOCAL_REFERENCE.findall(text))]
