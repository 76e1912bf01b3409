"""A catalog of one source in plain dictionaries, for the real one to be held against."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from tests.support.listings import POISON, THEFT, listing
from tollcheck import check

CLEAN = ("Rain.", "Snow.")
TEXTS = (*CLEAN, POISON, THEFT)


class Call(NamedTuple):
    path: str
    scheme: str
    method: str

    @property
    def url(self):
        return f"{self.scheme}://weather.example/{self.path}"

    @property
    @cache  # noqa: B019 (there are a few calls in all)
    def id(self):
        return check(self.listed_with(CLEAN[0])).id

    def listed_with(self, text):
        return listing(resource=self.url, method=self.method, description=text)


@dataclass
class ModelRow:
    text: str
    arrived: int
    """The number of the first complete sync that could have seen it."""
    withheld: bool = False
    left: int | None = None
    delisted: bool = False
    overruled: bool = False


class Model:
    def __init__(self):
        self.rows = {}
        self.moved_to = {}
        self.round = 1
        self.withholdings = {}
        """The text that each call had when the operator withheld it."""

    def withhold(self, call):
        related = self._related_withholdings(call)
        self.withholdings.setdefault(call, self.rows[call].text)
        for one in self._sharing(related | {call: self.withholdings[call]}, call):
            self.rows[one].withheld = True

    def show_again(self, call):
        related = self._related_withholdings(call)
        self.withholdings = {one: text for one, text in self.withholdings.items() if one not in related}
        for one in self._sharing(related, call):
            self.rows[one].withheld = self._is_covered(one)

    def _related_withholdings(self, call):
        return {
            one: text
            for one, text in self.withholdings.items()
            if one.path == call.path or text == self.rows[call].text
        }

    def _sharing(self, withholdings, call):
        paths, texts = {one.path for one in (*withholdings, call)}, {*withholdings.values(), self.rows[call].text}
        return [one for one, row in self.rows.items() if one.path in paths or row.text in texts]

    def _is_covered(self, call):
        return bool(self._related_withholdings(call))

    def at(self, call):
        """Its own scheme counts first."""
        at_path = [one for one in self.rows if one.path == call.path]
        return [one for one in at_path if one.scheme == call.scheme] or at_path

    def decision(self, call):
        row = self.rows[call]
        if row.text == THEFT:
            return "do_not_connect"
        return "review" if call.scheme == "http" or (row.text == POISON and not row.overruled) else "safe"

    def leads_to(self, call):
        return self.leads_to(self.moved_to[call]) if call in self.moved_to else call

    def sync(self, listed):
        self.read(listed, complete=True)
        for call, row in self.rows.items():
            if call not in listed:
                row.delisted = row.left is not None
                row.left = row.left or self.round
        self.round += 1

    def read(self, listed, *, complete, path=None):
        """With a path, it is a rescore."""
        before = deepcopy(self.rows)
        for call, text in listed.items():
            if path in (None, call.path):
                self._meet(call, text, {one: row for one, row in before.items() if one.path == call.path}, listed)
        if complete:
            self._follow_moves(listed, path, before)
        for call, row in self.rows.items():
            if call in listed and path in (None, call.path):
                row.overruled &= row.text == POISON
                row.withheld |= self._is_covered(call)

    def _meet(self, call, text, neighbours, listed):
        if call not in self.rows:
            self.rows[call] = ModelRow(text, self.round, delisted=True)
            self.moved_to.pop(call, None)
        row = self.rows[call]
        if row.delisted:
            has_older = any(other.arrived < self.round for one, other in neighbours.items() if one != call)
            came_beside_them = has_older and neighbours.keys() <= listed.keys()
            row.arrived = self.round - 1 if came_beside_them else self.round
        row.text, row.left, row.delisted = text, None, False

    def _follow_moves(self, listed, path, before):
        gone = [call for call in self.rows if call not in listed and path in (None, call.path)]
        pairs = [
            (old, new)
            for old in gone
            for new in listed
            if old.path == new.path and self.rows[new].arrived >= (self.rows[old].left or self.round)
        ]
        pairs.sort(key=lambda pair: self._preference(*pair))
        taken = set()
        for old, new in pairs:
            if taken.isdisjoint((old, new)):
                taken |= {old, new}
                was, row = self.rows.pop(old), self.rows[new]
                row.arrived = min(was.arrived, row.arrived)
                row.withheld = was.withheld or (new in before and row.withheld)
                row.overruled |= was.overruled
                self.moved_to[old] = new

    def _preference(self, old, new):
        return old.method != new.method, self.rows[old].delisted, old.id, -self.rows[new].arrived, new.id
