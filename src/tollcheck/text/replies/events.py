"""Joins the pieces of text in server-sent events and JSON lines, as the program that receives them will.

No format is known by name: strings belong together when they stand at the same place in their events.
"""

import json
import re
from collections import defaultdict
from typing import Any

_MAX_EVENT_CHARS = 256 * 1024
_MAX_SPREAD_CHARS = 2048
_MAX_LEVELS = 32
MAX_PLACES = 1024
_MAX_REPEATED_PIECE_CHARS = 3
_EVENT_LINE = re.compile(r'\n[\x1e\ufeff]?((?:data:|[{"]|\[[{"]).*)')
_parse = json.JSONDecoder(strict=False).raw_decode

Place = tuple[Any, ...]


class EventJoiner:
    def __init__(self) -> None:
        self._line = ""
        self._unfinished_data = ""
        self._first_event: list[Any] | None = None
        self._last_piece: dict[Place, str] = {}
        self._lone_piece: dict[Place, str] = {}

    @property
    def has_events(self) -> bool:
        return self._first_event is not None

    def feed(self, text: str) -> dict[Place, str]:
        """The text that is new at each place."""
        lines, _, self._line = (self._line + text).replace("\r", "\n").rpartition("\n")
        events = [event for line in _EVENT_LINE.findall("\n" + lines) if (event := self._event(line)) is not None]
        if len(self._line) > _MAX_EVENT_CHARS:
            self._line = "…"
        elif self._first_event is not None and self._line.endswith("}") and (last := _json_in(self._line)) is not None:
            # Its reader need not wait for the line break.
            events.append(last)
            self._line = ""
        return self._joined(events) if events else {}

    def _event(self, line: str) -> Any:
        if not line.startswith("data:"):
            return _json_in(line)
        data = line.partition(":")[2].removeprefix(" ")
        event = _json_in(data)
        if event is None and self._unfinished_data:
            # An event's JSON may be spread over several data lines.
            event = _json_in(self._unfinished_data + data)
        if event is not None:
            self._unfinished_data = ""
            return event
        if (self._unfinished_data or data.startswith("{")) and len(self._unfinished_data) < _MAX_SPREAD_CHARS:
            self._unfinished_data += data
        else:
            self._unfinished_data = ""
        # Senders of plain text differ on whether the space after the colon, or the line's end, parts two words.
        return {"plain": data, "with its space": line.partition(":")[2], "as a line": data + "\n"}

    def _joined(self, events: list[Any]) -> dict[Place, str]:
        # One JSON document on one line has nothing to join, and is the commonest reply.
        if self._first_event is None and len(events) == 1:
            self._first_event = events
            return {}
        pieces: defaultdict[Place, list[str]] = defaultdict(list)
        _collect((self._first_event or []) + events, (), pieces)
        self._first_event = []
        joined = {place: text for place, strings in pieces.items() if (text := self._new_text(place, strings))}
        while len(self._last_piece) > MAX_PLACES:
            oldest = next(iter(self._last_piece))
            del self._last_piece[oldest]
            self._lone_piece.pop(oldest, None)
        return joined

    def _new_text(self, place: Place, strings: list[str]) -> str:
        """Leaves out an id or a model's name that every event repeats, and holds a piece until it has a second."""
        last = self._last_piece.pop(place, "")
        self._last_piece[place] = strings[-1]
        before = [last, *strings]
        new = [
            one
            for one, prior in zip(strings, before, strict=False)
            if one != prior or len(one) <= _MAX_REPEATED_PIECE_CHARS
        ]
        if not last and len(new) == 1:
            self._lone_piece[place] = new[0]
            return ""
        return self._lone_piece.pop(place, "") + "".join(new) if new else ""


def _json_in(line: str) -> Any:
    data = line.removeprefix("data:").lstrip(" ")
    try:
        return _parse(data)[0] if data.startswith(("{", "[", '"')) and data.rstrip(" ,")[-1] in '}]"' else None
    except (ValueError, RecursionError):
        return None


def _collect(values: list[Any], place: Place, pieces: defaultdict[Place, list[str]]) -> None:
    """Walks all events at once, level by level. An `index` parts answers that are streamed side by side."""
    children: defaultdict[Any, list[Any]] = defaultdict(list)
    for value in values:
        kind = type(value)
        if kind is str:
            if value:
                pieces[place].append(value)
        elif kind is dict:
            index = value.get("index")
            for key, child in value.items():
                if child:
                    children[(key, index) if index and type(index) is int else key].append(child)
        elif kind is list:
            children[None] += value
    if len(place) < _MAX_LEVELS:
        for key, group in children.items():
            _collect(group, (*place, key), pieces)
