"""Coverage-guided fuzzing of the source and listing readers. It is not part of CI.

    pip install atheris
    python -m fuzz.readers -max_total_time=300

Turn each crash that it saves into a test.
"""

import base64
import gzip
import json
import sys
import tempfile
from pathlib import Path

import atheris
import yaml

with atheris.instrument_imports(include=["tollcheck"]):
    from tollcheck.listing.pointers import resolve
    from tollcheck.listing.reader import read_listing
    from tollcheck.report.sarif_report import SarifReport
    from tollcheck.scoring.score import score
    from tollcheck.sources import cursor
    from tollcheck.sources.bounds import MAX_SOURCE_BYTES, SourceError
    from tollcheck.sources.decoding import decoded_text
    from tollcheck.sources.document import Document
    from tollcheck.sources.openapi import safe_yaml  # noqa: F401

from tests.support.listings import POISON, listing, option, payment_required

_OPENAPI = {
    "openapi": "3.1.0",
    "servers": [{"url": "https://{a}.example", "variables": {"a": {"default": "b"}}}],
    "paths": {
        "/a": {"get": {"responses": {"402": {"$ref": "#/components/responses/A"}}}},
        "/b": {"$ref": "#/paths/~1a"},
    },
    "components": {"responses": {"A": {"description": "a"}, "B": []}},
}

# Small windows bring the code for huge items within reach of small inputs.
cursor._FIRST_WINDOW_CHARS = 64
cursor._STEP_CHARS = 256


def read(data: bytes, chunk_bytes: int) -> tuple[list, str | None]:
    chunks = (data[start : start + chunk_bytes] for start in range(0, len(data), chunk_bytes))
    items = []
    try:
        items.extend(Document(decoded_text(chunks, MAX_SOURCE_BYTES)).items())
    except SourceError as error:
        return items, str(error)
    return items, None


def check_one_input(data: bytes) -> None:
    items, error = read(data, len(data) + 1)
    if not error and not data.startswith(b"\x1f\x8b"):
        assert [item.text for item in read(data, 7)[0]] == [item.text for item in items], "chunking changed the items"
    for item in items:
        parsed = read_listing(item)
        result = score(parsed)
        assert result.decision != "safe" or not parsed.unread
        SarifReport.render(result, item)
        for finding in result.findings:
            resolve(parsed.item, finding.pointer)
            assert finding.evidence.isprintable()
    try:
        whole = json.loads(data.decode())
    except (ValueError, RecursionError):
        return
    if isinstance(whole, list) and whole and isinstance(whole[0], dict):
        assert json.dumps([json.loads(item.text) for item in items]) == json.dumps(whole), "the parser disagrees"


def seeds() -> list[bytes]:
    row = listing(option(resource="http://b.example/", recipient="0x1"), description=POISON, example={"a": ["b\\"]})
    terms = json.dumps(payment_required())
    header = base64.b64encode(terms.encode()).decode()
    texts = [
        json.dumps({"items": [row, 7], "pagination": {"total": 2}}, indent=1),
        json.dumps([row, {}]),
        f"{json.dumps(row)}\n{{oops\n{json.dumps(row)}\n{{}}",
        json.dumps({"result": {"tools": [{"name": "a", "inputSchema": {}}]}}),
        f"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 402 X\r\npayment-required: {header}\r\n\r\n{{}}",
        f"HTTP/2 402\n\n{len(terms):x}\n{terms}\n0\n",
        header,
        json.dumps({"baseUrl": "https://a.example", "accepts": [option()], "resources": ["GET /a", {"path": "/b"}]}),
        json.dumps(_OPENAPI),
        f"# a\n{yaml.safe_dump(_OPENAPI)}x: &x {{a: b}}\ny: {{<<: *x}}\n",
        'event: message\ndata: {"result": {"prompts": [{"name": "a"}], "resources": [{"uri": "a:b"}]}}\n\n',
        json.dumps({"id": 1, "result": {"protocolVersion": "1", "serverInfo": {"name": "a"}, "instructions": "b"}}),
    ]
    return [*map(str.encode, texts), texts[1].encode("utf-16"), gzip.compress(texts[1].encode())]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds()):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([*sys.argv, corpus, "-timeout=10"], check_one_input)
        atheris.Fuzz()
