"""Random runs of a shop's prices and wallets, an impostor and a shrinking source, against what each should tell."""

from decimal import Decimal

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.catalog.operating import Operator
from tests.support.databases import empty_catalog
from tests.support.listings import SELLER, STRANGER, URL, listing, option
from tests.support.site import on_polygon
from tollcheck.catalog.sync.pipeline import sync_sources

WALLETS = [SELLER, STRANGER, "0x" + "3" * 40]
LOOK_ALIKE = "0x1111" + "ab" * 16 + "1111"
# None is a dollar, so that no price alone changes the answer.
AMOUNTS = [1_000, 10_000, 10_001, 900_000]
CROWD = [listing(resource=f"https://crowd.example/{n}", description=f"Fact {n}.") for n in range(99)]
IMPOSTOR = listing(option(payTo=LOOK_ALIKE), resource="https://weathr.example/")


def dollars(amount):
    return str(Decimal(amount) / 10**6)


class ShopRuns(RuleBasedStateMachine):
    def __init__(self, folder):
        super().__init__()
        empty_catalog(folder / "catalog.db")
        self.operator = Operator(f"sqlite:///{folder / 'catalog.db'}", folder)
        self.amounts, self.wallet, self.impostors = (10_000, 10_000), SELLER, []
        self.replacements = {wallet: [] for wallet in WALLETS}
        self.crowd, self.crowd_is_listed, self.absences = CROWD, True, 0
        self.day, self.shrunk_on = 0, None
        self.sync()

    def teardown(self):
        self.operator.store.close()

    def sync(self, *, accept_shrink=False):
        """Gives the changes that the shop's listing gained."""
        earlier = len(self.operator.row().history) if self.operator.urls(limit=1) else 0
        base, polygon = (str(amount) for amount in self.amounts)
        shop = listing(option(amount=base, payTo=self.wallet), on_polygon(amount=polygon, payTo=self.wallet))
        path = self.operator.write(shop, *self.impostors, *self.crowd)
        [tally] = sync_sources(self.operator.store, [str(path)], accept_shrink=accept_shrink)
        assert bool(tally.error) == self.is_partial(accept_shrink)
        history = self.operator.row().history
        return history[: len(history) - earlier]

    def is_partial(self, accept_shrink):
        if self.crowd:
            self.crowd_is_listed, self.absences, self.shrunk_on = True, 0, None
            return False
        self.shrunk_on = self.day if self.shrunk_on is None else self.shrunk_on
        if not (self.absences or accept_shrink or self.day - self.shrunk_on >= 7):
            return True
        self.absences += 1
        self.crowd_is_listed = self.absences < 2
        return False

    @rule(amounts=st.tuples(st.sampled_from(AMOUNTS), st.sampled_from(AMOUNTS)))
    def reprice(self, amounts):
        moves = {(old, new) for old, new in zip(self.amounts, amounts, strict=True) if old != new}
        self.amounts = amounts
        news = self.sync()
        told = {(one.before, one.after) for one in news if one.field == "price"}
        assert told == {(dollars(old), dollars(new)) for old, new in moves}
        assert any(one.worsened and one.field == "price" for one in news) == any(new > 10 * old for old, new in moves)

    @rule(wallet=st.sampled_from(WALLETS))
    def replace_the_wallet(self, wallet):
        if wallet != self.wallet:
            self.replacements[self.wallet].append(wallet)
        self.wallet = wallet
        self.sync()

    @precondition(lambda self: not self.impostors)
    @rule()
    def impostor_arrives(self):
        self.impostors = [IMPOSTOR]
        self.sync()
        row = self.operator.row(IMPOSTOR["resource"])
        assert (row.result.decision, row.imitates) == ("review", "weather.example")
        assert [(one.field, one.worsened) for one in row.history] == [("status", True)]

    @rule(is_there=st.booleans(), accept_shrink=st.booleans(), days=st.sampled_from([0, 4]))
    def crowd_comes_or_goes(self, is_there, accept_shrink, days):
        self.day += days
        self.operator.after_days(self.day)
        self.crowd = CROWD if is_there else []
        self.sync(accept_shrink=accept_shrink)

    @invariant()
    def the_sellers_are_as_in_the_model(self):
        shop, crowd = map(self.operator.catalog.seller, (URL, "crowd.example"))
        assert (shop.lowest_usd, shop.highest_usd) == (dollars(min(self.amounts)), dollars(max(self.amounts)))
        assert ([use.address for use in shop.wallets], shop.imitates) == ([self.wallet], ())
        assert (crowd.listings, crowd.delisted) == ((99, 0) if self.crowd_is_listed else (0, 99))

    @invariant()
    def each_wallets_feed_holds_its_replacements(self):
        for wallet, successors in self.replacements.items():
            feed = [item.change for item in self.operator.catalog.changes(pay_to=wallet, fields=["recipient"])]
            assert [one.after.split()[0] for one in reversed(feed) if wallet in one.before] == successors


def test_the_shop_agrees_with_the_model(tmp_path_factory):
    run_state_machine_as_test(
        lambda: ShopRuns(tmp_path_factory.mktemp("run")),
        settings=settings(max_examples=4, stateful_step_count=15, phases=[Phase.generate]),
    )
