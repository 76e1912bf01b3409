"""Reads `tollcheck.toml`, which a seller's check and a buyer's guard share."""

import json
import tomllib
from pathlib import Path
from typing import Any

from tollcheck.messages.errors import UserError, cause_of
from tollcheck.messages.escaping import quoted

_TABLES = ("check", "guard")


def read_table(path: Path, name: str, *, required: bool = False) -> dict[str, Any]:
    """Empty if the file has only the other table, unless this one is `required`."""
    try:
        content = path.read_bytes()
        tables = tomllib.loads(content.decode(json.detect_encoding(content)))
    except OSError as error:
        raise UserError(f"{path}: {cause_of(error)}") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: it is not valid TOML: {error}") from None
    for key, table in tables.items():
        # Passed over, a mistyped heading would switch off every limit under it.
        if key not in _TABLES or not isinstance(table, dict):
            raise UserError(f"{path}: {quoted(key)} is not under a [check] or [guard] heading")
    if required and name not in tables:
        raise UserError(f"{path}: it has no [{name}] table")
    return dict(tables.get(name, {}))
