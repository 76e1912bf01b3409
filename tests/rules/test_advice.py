"""What the official SDK refuses gets advice, and what it accepts gets none."""

import base64
import copy
import json

import pytest
from eth_account import Account
from x402 import x402ClientSync
from x402.extensions.bazaar import declare_discovery_extension, extract_discovery_info
from x402.extensions.bazaar.facilitator import validate_discovery_extension_spec
from x402.http import x402HTTPClientSync
from x402.mechanisms.evm import EthAccountSigner
from x402.mechanisms.evm.batch_settlement.client import BatchSettlementEvmScheme
from x402.mechanisms.evm.exact import register_exact_evm_client
from x402.mechanisms.evm.upto.client import UptoEvmScheme

import tollcheck
from tests.support.listings import BASE, STRANGER, URL, listing, option, payment_required, rules_of
from tests.support.tls_servers import encoded
from tollcheck.listing.payment_required import terms_in_reply
from tollcheck.listing.pointers import resolve
from tollcheck.listing.reader import read_listing
from tollcheck.rules.registry import GROUPS
from tollcheck.scoring.score import score

ADVICE = {rule.id for rule in GROUPS["Advice"]}
GONE = object()
V2 = payment_required()
V1 = {"x402Version": 1, "accepts": [option(amount=None, maxAmountRequired="10000", network="base", resource=URL)]}
DOMAIN = {"name": "USD Coin", "version": "2"}


def changed(item, changes):
    item = copy.deepcopy(item)
    for pointer, value in changes.items():
        parent, _, key = pointer.rpartition("/")
        if value is GONE:
            del resolve(item, parent)[key]
        else:
            resolve(item, parent)[key] = copy.deepcopy(value)
    return item


def advice_on(header, body=""):
    read = read_listing(terms_in_reply([("PAYMENT-REQUIRED", header)] if header else [], body), url=URL)
    found = [one for one in score(read).findings if one.rule in ADVICE]
    for one in found:
        resolve(read.item, one.pointer)
    return {one.rule for one in found}


@pytest.fixture(scope="module")
def is_paid():
    client, signer = x402ClientSync(), EthAccountSigner(Account.create())
    register_exact_evm_client(client, signer)
    client.register("eip155:*", UptoEvmScheme(signer))
    client.register("eip155:*", BatchSettlementEvmScheme(signer))
    client.set_spend_controls(False)

    def is_paid(header, body=""):
        try:
            terms = x402HTTPClientSync(client).get_payment_required_response(lambda name: header, body.encode())
            return bool(client.create_payment_payload(terms))
        except Exception:
            return False

    return is_paid


@pytest.mark.parametrize(
    ("terms", "changes", "rule"),
    [
        (V2, {}, None),
        (V1, {}, None),
        (V2, {"/error": None, "/resource/tags": ["a"], "/resource/mimeType": "", "/unheardOf": 1}, None),
        (V2, {"/x402Version": 2.0, "/accepts/0/maxTimeoutSeconds": 60.0}, None),
        (V2, {"/accepts/0/extra": {"assetTransferMethod": "permit2"}}, None),
        (V2, {"/accepts/0/extra/paymentFlow": "upfront"}, None),
        (V2, {"/accepts/0/scheme": "upto", "/accepts/0/extra": {"facilitatorAddress": STRANGER}}, None),
        (V2, {"/accepts/0/scheme": "batch-settlement", "/accepts/0/extra/receiverAuthorizer": STRANGER}, None),
        (V2, {"/x402Version": 1}, "malformed-402"),
        (V1, {"/x402Version": 2}, "malformed-402"),
        (V2, {"/error": {"code": 402}}, "malformed-402"),
        (V2, {"/resource": URL}, "malformed-402"),
        (V2, {"/resource/url": GONE}, "malformed-402"),
        (V2, {"/resource/tags": "weather"}, "malformed-402"),
        (V2, {"/extensions": []}, "malformed-402"),
        (V2, {"/accepts/0/amount": 10000}, "malformed-402"),
        (V2, {"/accepts/0/scheme": GONE}, "malformed-402"),
        (V2, {"/accepts/0/asset": GONE}, "malformed-402"),
        (V2, {"/accepts/0/maxTimeoutSeconds": GONE}, "malformed-402"),
        (V2, {"/accepts/0/maxTimeoutSeconds": 0.5}, "malformed-402"),
        (V2, {"/accepts/0/extra": None}, "malformed-402"),
        (V1, {"/accepts/0/resource": GONE}, "malformed-402"),
        (V1, {"/accepts/0/outputSchema": "json"}, "malformed-402"),
        (V1, {"/accepts/0/network": BASE}, "malformed-402"),
        (V2, {"/accepts/0/network": "base"}, "network-spelling"),
        (V1, {"/accepts/0/network": "base-mainnet"}, "network-spelling"),
        (V2, {"/accepts/0/network": GONE}, "network-spelling"),
        (V2, {"/accepts/0/asset": STRANGER, "/accepts/0/extra": {}}, "signing-name"),
        (V2, {"/accepts/0/scheme": "upto"}, "missing-extra"),
        (V2, {"/accepts/0/scheme": "batch-settlement"}, "missing-extra"),
        (V2, {"/accepts/0/extra/paymentFlow": "later"}, "missing-extra"),
    ],
)
def test_advice_agrees_with_the_client(is_paid, terms, changes, rule):
    header = encoded(changed(terms, changes))
    assert is_paid(header) is (rule is None)
    assert rule in advice_on(header) if rule else not advice_on(header)


def test_the_way_that_terms_are_sent_agrees_with_the_client(is_paid):
    text = next(one for n in range(3) if len(one := json.dumps(V2 | {"error": "???>>>" + "x" * n})) % 3)
    standard = base64.b64encode(text.encode()).decode()
    for header, body, rules in [
        (standard, "", set()),
        (None, json.dumps(V1), set()),
        (None, text, {"terms-in-body"}),
        (text, "", {"unencoded-header"}),
        (standard.rstrip("="), "", {"unencoded-header"}),
        (base64.urlsafe_b64encode(text.encode()).decode(), "", {"unencoded-header"}),
    ]:
        assert (advice_on(header, body), is_paid(header, body)) == (rules, not rules)


@pytest.mark.parametrize("extra", [{"name": "USD Coin"}, DOMAIN | {"version": "1"}, DOMAIN | {"name": "USDC"}])
def test_a_domain_for_which_the_signature_would_be_void(extra):
    assert advice_on(encoded(payment_required(option(extra=extra)))) == {"signing-name"}


@pytest.mark.parametrize("version", [3, "2", GONE])
def test_a_version_for_which_the_typescript_client_has_no_scheme(version):
    assert advice_on(encoded(changed(V2, {"/x402Version": version}))) == {"malformed-402"}


def test_a_v1_name_on_which_the_clients_disagree():
    assert advice_on(None, json.dumps(changed(V1, {"/accepts/0/network": "story"}))) == {"network-spelling"}


def test_a_header_over_16_kb():
    assert advice_on(encoded(V2 | {"error": "Pay. " * 3000})) == {"large-header"}


UNIT = {"properties": {"unit": {"enum": ["c", "f"]}, "city": {"pattern": "^[A-Z]"}}, "required": ["unit"]}
GET = declare_discovery_extension(input={"unit": "c", "city": "Oslo"}, input_schema=UNIT)["bazaar"]
GET["info"]["input"]["method"] = "GET"
POST = declare_discovery_extension(input={"unit": "c"}, input_schema=UNIT, body_type="json")["bazaar"]
POST["info"]["input"]["method"] = "POST"
TOOL = {"info": {"input": {"type": "mcp", "toolName": "rain", "inputSchema": UNIT}}, "schema": {"type": "object"}}
FIELDS = "/schema/properties/input/properties/queryParams/properties"


def as_listed(terms):
    return extract_discovery_info(terms, terms["accepts"][0])


@pytest.mark.parametrize(
    ("block", "changes", "is_valid"),
    [
        (GET, {}, True),
        (POST, {}, True),
        (TOOL, {}, True),
        (GET, {f"{FIELDS}/city": {"pattern": "^(?=O)"}}, True),
        (GET, {f"{FIELDS}/city": {"format": "email"}}, True),
        (GET, {f"{FIELDS}/city": {"$ref": "#/$defs/city"}, "/schema/$defs": {"city": {}}}, True),
        (GET, {"/schema/$schema": "http://json-schema.org/draft-07/schema#"}, True),
        (GET, {"/info": GONE}, False),
        (GET, {"/schema": GONE}, False),
        (GET, {"/info/input": "unit"}, False),
        (GET, {"/info/output": "json"}, False),
        (GET, {"/info/input/type": GONE}, False),
        (GET, {"/info/input/method": GONE}, False),
        (GET, {"/info/input/method": "get"}, False),
        (GET, {"/info/input/bodyType": "json"}, False),
        (GET, {"/info/input/queryParams/unit": GONE}, False),
        (GET, {"/info/input/queryParams/unit": "kelvin"}, False),
        (GET, {"/info/input/queryParams/city": "oslo"}, False),
        (GET, {f"{FIELDS}/city": {"type": "str"}}, False),
        (GET, {f"{FIELDS}/city": {"required": True}}, False),
        (GET, {f"{FIELDS}/city": {"$ref": "https://schemas.example/city"}}, False),
        (POST, {"/info/input/bodyType": GONE}, False),
        (POST, {"/info/input/bodyType": "xml"}, False),
        (POST, {"/info/input/body": {}}, False),
        (TOOL, {"/info/input/toolName": ""}, False),
        (TOOL, {"/info/input/inputSchema": GONE}, False),
        (TOOL, {"/info/input/transport": "stdio"}, False),
    ],
)
def test_advice_agrees_with_the_bazaars_validator(block, changes, is_valid):
    block = changed(block, changes)
    terms = V2 | {"extensions": {"bazaar": block}}
    assert (bool(as_listed(terms)) and validate_discovery_extension_spec(block).valid) is is_valid
    assert advice_on(encoded(terms)) == (set() if is_valid else {"invalid-bazaar-block"})


@pytest.mark.parametrize(
    ("pointer", "attribute", "kept", "dropped"),
    [
        ("/resource/serviceName", "service_name", "x" * 32, ["x" * 33, "Météo", ""]),
        ("/resource/tags", "tags", [*"abcde"], [[*"abcdef"], ["x" * 33]]),
        ("/resource/iconUrl", "icon_url", f"{URL}.png", ["/a.png", "http://localhost/a", "https://a:b@a.example/"]),
        ("/extensions/bazaar/routeTemplate", "route_template", "/users/:id", ["/users/{id}", "users", "/%2e%2e/a"]),
    ],
)
def test_advice_names_what_the_bazaar_drops(pointer, attribute, kept, dropped):
    for value in (kept, *dropped):
        terms = changed(V2 | {"extensions": {"bazaar": GET}}, {pointer: value})
        assert (getattr(as_listed(terms), attribute) == value) is (value is kept)
        assert advice_on(encoded(terms)) == (set() if value is kept else {"dropped-metadata"})


@pytest.mark.parametrize(
    ("schema", "value", "is_judged"),
    [
        ({"pattern": "^(a+)+$"}, "a" * 60 + "!", True),
        ({"anyOf": [{"items": {"anyOf": [{"const": n} for n in range(500)]}}]}, [-1] * 2000, True),
        ({"anyOf": [{"items": {"required": list(map(str, range(1200)))}}]}, [{}] * 2500, True),
        ({"$ref": "#/properties/input"}, 1, False),
        ({"const": "\ud800"}, "a", False),
    ],
    ids=["backtracking", "product", "required", "reference", "surrogate"],
)
def test_a_hostile_schema_ends_in_an_answer(schema, value, is_judged):
    block = changed(GET, {f"{FIELDS}/city": schema, "/info/input/queryParams/city": value})
    assert ("invalid-bazaar-block" in rules_of(tollcheck.check(V2 | {"extensions": {"bazaar": block}}))) is is_judged


def test_a_catalogues_row_gets_no_advice_that_is_meant_for_a_402():
    assert not tollcheck.check(listing(option(maxTimeoutSeconds=None), serviceName="x" * 33)).findings
