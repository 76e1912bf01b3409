"""The API's page, drawn from the OpenAPI schema. The usual viewers need scripts from a CDN."""

import json
from typing import Any, NamedTuple

from fastapi import APIRouter, Request, Response

from tollcheck.web.pages.rendering import render
from tollcheck.web.site import ThisSite

_OPTION = {
    "scheme": "exact",
    "network": "eip155:8453",
    "asset": "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913",
    "amount": "10000",
    "payTo": "0x1111111111111111111111111111111111111111",
    "maxTimeoutSeconds": 60,
}
_URL = "https://weather.example/v1/forecast"
_EXAMPLE_BODIES = {
    "/api/v1/check": {
        "url": _URL,
        "payment_required": {"x402Version": 2, "resource": {"url": _URL}, "accepts": [_OPTION]},
        "selected": _OPTION,
        "max_usd": "0.05",
    }
}

Schema = dict[str, Any]

router = APIRouter()


class ApiField(NamedTuple):
    name: str
    types: str
    is_required: bool
    description: str
    choices: list[str]


class Operation(NamedTuple):
    id: str
    method: str
    path: str
    summary: str
    description: str
    parameters: list[ApiField]
    body: list[ApiField]
    example_body: list[str]
    reply: list[ApiField]


@router.get("/docs/api")
def api_reference(site: ThisSite, request: Request) -> Response:
    api = request.app.openapi()
    operations = [_operation(api, path, method) for path, methods in api["paths"].items() for method in methods]
    return render(site, "docs/api.html", introduction=api["info"]["description"], operations=operations)


def _operation(api: Schema, path: str, method: str) -> Operation:
    given = api["paths"][path][method]
    return Operation(
        given["operationId"],
        method.upper(),
        path,
        given["summary"],
        given.get("description", ""),
        [_field(api, one["name"], one["schema"], one["required"]) for one in given.get("parameters", [])],
        _json_fields(api, given["requestBody"]) if "requestBody" in given else [],
        json.dumps(_EXAMPLE_BODIES[path], indent=2).splitlines() if path in _EXAMPLE_BODIES else [],
        [field._replace(is_required=False) for field in _json_fields(api, given["responses"]["200"])],
    )


def _json_fields(api: Schema, message: Schema) -> list[ApiField]:
    whole = _resolved(api, message["content"]["application/json"]["schema"])
    required = whole.get("required", [])
    return [_field(api, name, schema, name in required) for name, schema in whole.get("properties", {}).items()]


def _field(api: Schema, name: str, schema: Schema, is_required: bool) -> ApiField:
    forms = [_resolved(api, form) for form in schema.get("anyOf", [schema])]
    types = " or ".join(dict.fromkeys(form.get("type", "any") for form in forms if form.get("type") != "null"))
    choices = [choice for form in forms for choice in form.get("enum", [])]
    return ApiField(name, types, is_required, schema.get("description", ""), choices)


def _resolved(api: Schema, schema: Schema) -> Schema:
    named: Schema = api["components"]["schemas"].get(schema.get("$ref", "").rpartition("/")[2], schema)
    return named
