"""Reads the names out of what Tollcheck prints and serves."""

import csv
import json
import re


def flags_in(help_text):
    return sorted(set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", help_text, re.MULTILINE)))


def commands_in(help_text):
    return re.findall(r"^  ([a-z-]+)", help_text.partition("\nCommands:")[2], re.MULTILINE)


def names_in(output, output_format):
    """The columns of CSV, or the path to every field of JSON or JSON Lines."""
    if output_format == "csv":
        return sorted(next(csv.reader(output.splitlines())))
    documents = output.splitlines() if output_format == "jsonl" else [output]
    return sorted({path for document in documents for path in _paths(json.loads(document))})


def operations_in(openapi):
    """Each operation's parameters and fields, without the names and prose that a refactoring changes."""

    def shape(node):
        if isinstance(node, list):
            return [shape(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            node = openapi["components"]["schemas"][node["$ref"].rpartition("/")[2]] | node
        return {
            key: {name: shape(field) for name, field in sorted(value.items())}
            if key == "properties"
            else sorted(value)
            if key == "required" and isinstance(value, list)
            else shape(value)
            for key, value in sorted(node.items())
            if key not in ("$ref", "title", "description", "summary", "operationId", "tags", "examples")
        }

    return shape(openapi["paths"])


def parameters_in(openapi):
    return sorted(
        f"{method.upper()} {path} {parameter['name']}"
        for path, methods in openapi["paths"].items()
        for method, operation in methods.items()
        for parameter in operation.get("parameters", ())
    )


def _paths(value, prefix=""):
    if isinstance(value, dict):
        for key, child in value.items():
            yield prefix + key
            yield from _paths(child, f"{prefix}{key}.")
    elif isinstance(value, list):
        for child in value:
            yield from _paths(child, prefix)
