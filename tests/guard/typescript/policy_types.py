"""Writes the TypeScript types of the guard's options and codes: python -m tests.guard.typescript.policy_types"""

import json

from tests.support.command import ROOT
from tollcheck.guard.decision.objections import PAYING_CODES, Code
from tollcheck.guard.policy import Policy

GENERATED = ROOT / "clients" / "typescript" / "src" / "policy.ts"
_PLAIN_TYPES = {"string": "string", "integer": "number", "boolean": "boolean", "null": "null"}


def policy_types():
    schema = Policy.model_json_schema()
    # read_policy takes a null ledger as no choice.
    schema["properties"]["ledger"]["anyOf"] = [{"type": "string"}, {"type": "null"}]
    lines = [
        "// Generated from Python's Policy and Code by: python -m tests.guard.typescript.policy_types",
        "",
        f"/** {schema['description']} */",
        "export interface PolicyOptions {",
    ]
    for name, option in schema["properties"].items():
        default = "" if option.get("default") is None else f" @default {json.dumps(option['default'])}"
        lines += [f"  /** {option['description']}{default} */", f"  {name}?: {_type_of(option)};"]
    codes = "\n".join(f'  | "{code}"' for code in Code if code not in PAYING_CODES)
    return "\n".join([*lines, "}", "", "export type RefusalCode =", f"{codes};", ""])


def _type_of(schema):
    if "anyOf" in schema:
        return " | ".join(dict.fromkeys(map(_type_of, schema["anyOf"])))
    if "enum" in schema:
        return " | ".join(map(json.dumps, schema["enum"]))
    if schema["type"] == "array":
        return f"readonly {_type_of(schema['items'])}[]"
    if schema["type"] == "object":
        return f"Record<string, {_type_of(schema['additionalProperties'])}>"
    return _PLAIN_TYPES[schema["type"]]


if __name__ == "__main__":
    GENERATED.write_text(policy_types())
