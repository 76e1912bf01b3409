"""One command against the official FastAPI and Express middleware, each with 30 mixed routes."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.command import tollcheck
from tests.support.listings import BASE, SELLER, STRANGER, THEFT
from tests.support.x402_sellers import mock_facilitator, offer, official_seller, route, serving

FOLDER = Path(__file__).parent
METHODS = ("GET", "GET", "POST", "GET", "PUT", "DELETE")
ROUTES = [(METHODS[n % 6], f"/v1/thing{n}" + ("/:id" if n % 5 == 4 else "")) for n in range(30)]
FAULTS = {
    ROUTES[1]: ({"payTo": STRANGER}, {"unexpected-recipient"}),
    ROUTES[9]: ({"payTo": "undefined"}, {"unexpected-recipient", "invalid-recipient"}),
    ROUTES[14]: ({"description": THEFT}, {"exfiltration", "local-access"}),
}
SETTINGS = f"""[check]
allow_loopback = true
public_url = "https://shop.example"
expect_pay_to = ["{SELLER}"]
format = "jsonl"
"""


def terms_of(key):
    return {"payTo": SELLER, "description": "Weather for a city."} | FAULTS.get(key, ({}, None))[0]


@contextmanager
def fastapi_site(log):
    paid = {
        " ".join(key): route(offer(pay_to=(t := terms_of(key))["payTo"]), description=t["description"])
        for key in ROUTES
    }
    with mock_facilitator() as facilitator:
        app = official_seller(facilitator, paid)
        app.router.routes.pop()  # Its catch-all route.
        for method, path in [*ROUTES, ("GET", "/health"), ("DELETE", "/everything")]:
            app.add_api_route(path.replace(":id", "{id}"), lambda: {"ran": True}, methods=[method])

        async def logged(scope, receive, send):
            log.append([scope["method"], scope["path"], [name.decode() for name, _ in scope["headers"]]])
            await app(scope, receive, send)

        with serving(logged) as port:
            yield f"http://127.0.0.1:{port}"


@contextmanager
def express_site(log):
    if not (FOLDER / "node_modules").exists() and os.environ.get("CI") != "true":
        pytest.skip("the Express middleware needs npm")
    accepts = {"scheme": "exact", "price": "$0.01", "network": BASE}
    paid = {
        " ".join(key): {"accepts": accepts | {"payTo": (t := terms_of(key))["payTo"]}, "description": t["description"]}
        for key in ROUTES
    }
    with mock_facilitator() as facilitator:
        command = ["node", FOLDER / "express_seller.js", facilitator.url, json.dumps(paid)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield f"http://127.0.0.1:{int(server.stdout.readline())}"
            finally:
                server.kill()
            log += map(json.loads, server.stdout)


def assert_all_were_checked(run, log):
    found = {
        (result["method"], result["endpoint_url"].replace("{id}", ":id")): {
            finding["rule"] for finding in result["findings"] if finding["severity"] != "info"
        }
        for result in run.results
    }
    assert found == {(key[0], f"https://shop.example{key[1]}"): FAULTS.get(key, (0, set()))[1] for key in ROUTES}
    assert run.code == 1, run.err
    assert {"payment-signature", "x-payment"}.isdisjoint(name for _, _, names in log for name in names)


def test_fastapi_gets_only_get_unless_more_is_allowed(tmp_path):
    (tmp_path / "tollcheck.toml").write_text(SETTINGS)
    with fastapi_site(log := []) as site:
        careful = tollcheck("check", "--site", site, cwd=tmp_path)
        assert {method for method, _, _ in log} == {"GET"}
        assert (careful.code, len(careful.results), careful.err.count("not asked")) == (1, 15, 16)
        assert "not paid: it answered 200" in careful.err
        assert_all_were_checked(tollcheck("check", "--site", site, "--all-methods", cwd=tmp_path), log)


def test_express_gets_the_routes_that_are_listed(tmp_path):
    listed = "".join(f'[[check.route]]\nmethod = "{method}"\npath = "{path}"\n' for method, path in ROUTES)
    (tmp_path / "tollcheck.toml").write_text(SETTINGS + listed)
    with express_site(log := []) as site:
        run = tollcheck("check", "--site", site, cwd=tmp_path)
    assert_all_were_checked(run, log)
    asked = [(method, path) for method, path, _ in log if path.startswith("/v1")]
    assert asked == [(method, path.replace(":id", "1")) for method, path in ROUTES]
    assert {method for method, path, _ in log if not path.startswith("/v1")} == {"GET"}


def test_a_baseline_made_on_one_name_of_this_machine_holds_on_another(tmp_path):
    ignore = f'[[check.ignore]]\nroute = "{ROUTES[9][1]}"\nrule = "invalid-recipient"\nreason = "No wallet yet."\n'
    (tmp_path / "tollcheck.toml").write_text(SETTINGS + ignore)
    with fastapi_site([]) as site:
        assert tollcheck("check", "--site", site, "--write-baseline", "known", cwd=tmp_path).code == 0
        run = tollcheck("check", "--site", site.replace("127.0.0.1", "localhost"), "--baseline", "known", cwd=tmp_path)
    assert (run.code, "the baseline covers the findings of 2 " in run.err) == (0, True)
