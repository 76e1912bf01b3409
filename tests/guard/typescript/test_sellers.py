"""Part of the table of sellers. The whole of it runs on the decision, which is Python's."""

import pytest

from tests.guard.sellers import sellers_for
from tests.guard.typescript.node import buy, needs_node

pytestmark = needs_node


@pytest.mark.parametrize("seller", sellers_for(sample=True), ids=str)
def test_the_package_gives_the_guards_decision(seller, via, market, tmp_path):
    seller.check(lambda url, options: buy(url, via, **options)["code"], market, tmp_path)
