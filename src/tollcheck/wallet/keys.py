"""Reads the wallet's keys. No message quotes a key, or anything that may be one."""

import io
import json
import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import base58
from dotenv.parser import parse_stream

from tollcheck.messages.errors import UserError, cause_of

EVM_VARIABLE, SVM_VARIABLE = "EVM_PRIVATE_KEY", "SVM_PRIVATE_KEY"
_MAX_FILE_BYTES = 64 * 1024
_SVM_KEY_BYTES = 64
_EVM_KEY = re.compile(r"(?:0[xX])?([0-9a-fA-F]{64})")
_FORMS = {EVM_VARIABLE: "64 hexadecimal digits", SVM_VARIABLE: "64 bytes, in base58 or as a JSON array"}


@dataclass(frozen=True, slots=True)
class Keys:
    evm: bytes | None = field(repr=False)
    svm: bytes | None = field(repr=False)


def read_keys(file: Path | None) -> Keys:
    """From the file if one is given, and otherwise from the environment."""
    if file:
        texts = list(_texts_in(_read_private_file(file.expanduser())))
    else:
        texts = [(name, text) for name in _FORMS if (text := os.environ.get(name, "").strip())]
    keys: dict[str, bytes] = {}
    for name, text in texts:
        key = _parse(name, text)
        if key is None:
            raise UserError(f"{name}{' in the key file' if file else ''} is not a private key of {_FORMS[name]}")
        if keys.setdefault(name, key) != key:
            raise UserError(f"the key file holds two different keys for {name}; keep one")
    if not keys and file:
        raise UserError(f"the key file holds no key; write one alone on a line, or as {EVM_VARIABLE}=0x...")
    if not keys:
        raise UserError(f"there is no key to pay with; set {EVM_VARIABLE} or {SVM_VARIABLE}, or give --key-file FILE")
    return Keys(keys.get(EVM_VARIABLE), keys.get(SVM_VARIABLE))


def _read_private_file(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            mode, content = os.fstat(stream.fileno()).st_mode, stream.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        # The name is left out, because people give the key itself in its place.
        raise UserError(f"--key-file must name a file that holds the key: {cause_of(error)}") from None
    if os.name == "posix" and stat.S_ISREG(mode) and mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise UserError(f"other users can read or change the key file; run: chmod 600 {file}")
    if len(content) > _MAX_FILE_BYTES:
        raise UserError(f"the key file is over {_MAX_FILE_BYTES // 1024} KiB, so it is not a key file")
    return content.decode(json.detect_encoding(content), "replace")


def _texts_in(content: str) -> Iterator[tuple[str, str]]:
    """Each key with its variable's name, from Solana's keypair file, a `.env` file or bare lines."""
    if content.lstrip().startswith("["):
        yield SVM_VARIABLE, content.strip()
        return
    for line in parse_stream(io.StringIO(content)):
        if line.key in _FORMS and line.value:
            yield line.key, line.value.strip()
        elif line.key and line.value is None:
            bare = line.key.strip('"')
            yield from ((name, bare) for name in _FORMS if _parse(name, bare))


def _parse(name: str, text: str) -> bytes | None:
    if name == EVM_VARIABLE:
        digits = _EVM_KEY.fullmatch(text)
        return bytes.fromhex(digits[1]) if digits else None
    with suppress(ValueError, TypeError, RecursionError):
        key = bytes(json.loads(text)) if text.startswith("[") else base58.b58decode(text)
        return key if len(key) == _SVM_KEY_BYTES else None
    return None
