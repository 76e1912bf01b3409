"""One table of sellers, against every way of paying."""

import pytest

from tests.guard import routes
from tests.guard.sellers import SELLERS
from tests.guard.typescript.node import needs_node

# docs/guard.md names what each cannot see.
BLIND_SPOTS = {
    routes.by_requests: (),
    routes.by_httpx: (),
    routes.by_protect: (),
    routes.by_mcp: ("redirects",),
    routes.by_payment: ("redirects",),
    routes.by_gate: ("redirects", "replies"),
    routes.by_decide: ("redirects", "replies", "memory"),
    routes.by_typescript_fetch: (),
    routes.by_typescript_axios: (),
    routes.by_typescript_site: ("redirects", "replies", "memory"),
}


def takes(route, options):
    """A route refuses the options that it could not keep to."""
    if route is routes.by_typescript_site:
        return options.keys() <= {"max_usd", "require_listed", "accept"}
    return not (route is routes.by_protect and "replies" in options)


CASES = [
    pytest.param(
        route, seller, id=f"{route.__name__}-{seller.name}", marks=needs_node if "typescript" in route.__name__ else ()
    )
    for route, unseen in BLIND_SPOTS.items()
    for seller in SELLERS
    if seller.needs not in unseen and takes(route, seller.options)
]


@pytest.mark.parametrize(("route", "seller"), CASES)
def test_every_route_gives_the_same_decision(route, seller, market, tmp_path, certificates, monkeypatch):
    monkeypatch.setenv("TOLLCHECK_CA_FILE", str(certificates / "authority.pem"))
    seller.check(route, market, tmp_path)
