"""Part of the table of sellers. The whole of it runs on the decision, which is Python's."""

from itertools import cycle

import pytest

from tests.guard.sellers import sellers_for
from tests.guard.typescript.node import buy, needs_node

pytestmark = needs_node


# The two libraries share all but the sending, so they take turns.
@pytest.mark.parametrize(("seller", "via"), list(zip(sellers_for(sample=True), cycle(["fetch", "axios"]))), ids=str)
def test_the_package_gives_the_guards_decision(seller, via, market, tmp_path):
    seller.check(lambda url, options: buy(url, via, **options)["code"], market, tmp_path)
