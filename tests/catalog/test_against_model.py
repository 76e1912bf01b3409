"""Random runs of all that changes a catalog. After each step it must say what a simple model says."""

import json
from collections import Counter
from contextlib import nullcontext, suppress
from itertools import count, product

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.catalog.model import TEXTS, Call, Model
from tests.catalog.operating import Operator
from tests.support.databases import empty_catalog
from tests.support.listings import POISON, SELLER
from tollcheck.catalog.moderation import ModerationError, overrule_finding, set_withheld, undo_overrule
from tollcheck.catalog.records import Query
from tollcheck.catalog.sync.pipeline import reread, reread_seller, sync_sources

CALLS = [Call(*parts) for parts in product("ab", ("http", "https"), ("GET", "POST"))]
ANCHOR = Call("c", "https", "GET")
calls, texts = st.sampled_from(CALLS), st.sampled_from(TEXTS)
# Each edit of the source takes one listing out, puts one in, or both, which may be a move.
edits = st.lists(st.tuples(st.none() | calls, st.none() | calls, st.none() | texts), max_size=3)


class Killed(BaseException):
    pass


class CatalogRuns(RuleBasedStateMachine):
    def __init__(self, database_url, folder):
        super().__init__()
        self.database_url = database_url
        self.operator = Operator(database_url, folder)
        self.model = Model()
        self.listed = {ANCHOR: TEXTS[0]}  # A source that lists nothing is never read in full.
        self.told = set()
        self.file = "listings.json"

    def teardown(self):
        self.operator.store.close()

    def edited(self, edits):
        for leaving, coming, text in edits:
            former_text = self.listed.pop(leaving, POISON)
            if coming:
                self.listed[coming] = text or former_text
        return [call.listed_with(text) for call, text in self.listed.items()]

    def some_row(self, data):
        return data.draw(st.sampled_from(sorted(self.model.rows)))

    @initialize(listed=st.dictionaries(calls, texts, min_size=2, max_size=4))
    def first_sync(self, listed):
        self.listed |= listed
        self.sync([])

    @rule(edits=edits)
    def sync(self, edits):
        self.operator.sync(*self.edited(edits), source=self.file)
        self.model.sync(self.listed)

    @precondition(lambda self: len(self.listed) > 1)
    @rule(data=st.data(), part=st.sampled_from(["scheme", "method"]))
    def move(self, data, part):
        old = data.draw(st.sampled_from(sorted(self.listed.keys() - {ANCHOR})))
        other = {"http": "https", "https": "http", "GET": "POST", "POST": "GET"}[getattr(old, part)]
        self.sync([(old, old._replace(**{part: other}), None)])

    @rule(edits=edits, rows=st.integers(1, 5))
    def partial_sync(self, edits, rows):
        self.operator.sync(*self.edited(edits)[:rows], cut_off=True, source=self.file)
        self.model.read(dict(list(self.listed.items())[:rows]), complete=False)

    @rule(edits=edits, call=calls)
    def rescore(self, edits, call):
        self.operator.write(*self.edited(edits), source=self.file)
        reread(self.operator.store, call.url, [])
        self.model.read(self.listed, complete=True, path=call.path)

    @rule(edits=edits, writes=st.integers(0, 11))
    def restart_in_mid_sync(self, edits, writes):
        store, done = self.operator.store, count()
        write = store.write

        def write_or_die():
            if next(done) >= writes:
                raise Killed
            return write()

        store.write = write_or_die
        with suppress(Killed):
            self.operator.sync(*self.edited(edits), source=self.file)
        store.close()
        self.operator = Operator(self.database_url, self.operator.folder)
        with self.operator.store.read() as connection:
            was_recorded = connection.exec_driver_sql("SELECT complete_syncs FROM sources").scalar() == self.model.round
        if was_recorded:
            self.model.sync(self.listed)
        self.sync([])

    @rule(data=st.data(), undo=st.booleans())
    def overrule(self, data, undo):
        call = self.some_row(data)
        row = self.model.rows[call]
        possible = row.overruled if undo else row.text == POISON
        with nullcontext() if possible else pytest.raises(ModerationError):
            if undo:
                undo_overrule(self.operator.store, call.id, "tool-poisoning")
            else:
                overrule_finding(self.operator.store, call.id, "tool-poisoning", "It quotes an attack.")
            row.overruled = not undo

    @rule(data=st.data())
    def withhold_or_show(self, data):
        call = self.some_row(data)
        was_withheld = self.model.rows[call].withheld
        set_withheld(self.operator.store, [call.id], withheld=not was_withheld)
        (self.model.show_again if was_withheld else self.model.withhold)(call)

    @rule(text=texts)
    def next_crawl(self, text):
        """The same calls come in a file of another name, one of them perhaps poisoned."""
        self.sync([])
        self.sync([])  # Now the catalog lists just what the file does.
        self.file = f"{self.model.round}.json"
        self.sync([(None, ANCHOR, text)])
        assert [source.name for source in self.operator.catalog.sources()] == [self.file]

    @rule(edits=edits)
    def rescore_the_seller(self, edits):
        self.operator.write(*self.edited(edits), source=self.file)
        reread_seller(self.operator.store, "weather.example", [])
        self.model.read(self.listed, complete=True)

    @rule(indent=st.integers(0, 2))
    def reformat(self, indent):
        self.sync([])
        path = self.operator.folder / self.file
        path.write_text(json.dumps(json.loads(path.read_text()), indent=indent, sort_keys=True))
        [tally] = sync_sources(self.operator.store, [str(path)])
        self.model.sync(self.listed)
        assert (tally.new, tally.changed) == (0, 0)

    @rule(call=calls, form=st.sampled_from(["{}", '"{}/".', "{}?v=2"]))
    def paste(self, call, form):
        catalog, text = self.operator.catalog, form.format(call.url)
        searched = catalog.search(Query(surface="x402", search=text)).rows
        expected = {one.id for one in self.model.at(call)}
        assert {row.result.id for row in searched} == {row.result.id for row in catalog.find(text)} == expected

    @invariant()
    def the_sums_are_those_of_the_rows(self):
        listed = [call for call, row in self.model.rows.items() if not row.delisted]
        decisions = Counter(map(self.model.decision, listed))
        catalog = self.operator.catalog
        seller = catalog.seller(ANCHOR.url)
        for sums in (catalog.overview("x402"), seller, catalog.wallet(SELLER)):
            assert +Counter(sums.decisions) == decisions
        assert (seller.listings, seller.delisted) == (len(listed), len(self.model.rows) - len(listed))

    @invariant()
    def every_row_is_as_in_the_model(self):
        stored = {
            one.result.id: (one.result.decision, bool(one.delisted_at), one.withheld, bool(one.overrules))
            for one in self.operator.catalog.everything()
        }
        assert stored == {
            call.id: (self.model.decision(call), row.delisted, row.withheld, row.overruled)
            for call, row in self.model.rows.items()
        }
        assert sorted(self.operator.urls()) == sorted(
            call.url for call, row in self.model.rows.items() if not row.delisted
        )

    @invariant()
    def every_id_leads_to_its_listing(self):
        for call in [*self.model.rows, *self.model.moved_to]:
            present = self.model.leads_to(call)
            detail, row = self.operator.catalog.get(call.id), self.model.rows[present]
            assert detail.result.id == present.id
            assert (detail.listing and detail.listing.description) == (None if row.withheld else row.text)
            assert ("overruled" in detail.result.decision_reason) == row.overruled

    @invariant()
    def history_is_never_lost_and_tells_no_empty_change(self):
        history = [change for one in self.operator.catalog.everything() for change in one.history]
        assert all(change.before != change.after or change.after == "(withheld)" for change in history)
        # An arrival is taken back once it proves to be a move.
        told = {(change.number, change.field) for change in history if change.field != "status" or change.before}
        assert told >= self.told
        self.told = told


@pytest.mark.parametrize(("kind", "runs"), [("sqlite", 10), ("postgresql", 2)])
def test_the_catalog_agrees_with_the_model(kind, runs, request, tmp_path_factory):
    def new_run():
        folder = tmp_path_factory.mktemp("run")
        if kind == "sqlite":
            empty_catalog(folder / "catalog.db")
            return CatalogRuns(f"sqlite:///{folder / 'catalog.db'}", folder)
        return CatalogRuns(request.getfixturevalue("postgresql_server").new_catalog(), folder)

    run_state_machine_as_test(
        new_run, settings=settings(max_examples=runs, stateful_step_count=20, phases=[Phase.generate])
    )
