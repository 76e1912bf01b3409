"""`tollcheck pay`. A model may read its output, so no message quotes the seller."""

import codecs
import os
import re
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

import typer

from tollcheck.cli.buyer.policy_file import (
    KeyFileOption,
    LoopbackOption,
    PolicyOption,
    open_wallet,
    read_untrusted_folders_policy,
)
from tollcheck.cli.console import ExitCode, progress_bar, tell
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import spelled

if TYPE_CHECKING:
    from httpx import Response

    from tollcheck.wallet.wallet import Fetched

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):[ \t]*([^\x00-\x08\n-\x1f]*?)[ \t]*", re.ASCII)
# Half of such a document is of no use, so it is held back until all of it has been read.
_WHOLE_DOCUMENT = re.compile(r"[/+](?:json|xml|html)\s*(?:;|$)", re.IGNORECASE)
_TERMINAL_CONTROLS = re.compile("(?:[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n|$))+")
_LONG_DOWNLOAD_BYTES = 1 << 20
_CHUNK_BYTES = 1 << 20


def register(app: typer.Typer) -> None:
    app.command(context_settings={"allow_extra_args": True})(pay)


def pay(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL")],
    method: Annotated[
        str | None, typer.Option("-X", "--request", metavar="METHOD", help="GET, or POST with -d.")
    ] = None,
    data: Annotated[
        list[str] | None,
        typer.Option("-d", "--data", "--data-binary", metavar="BODY", help="Text, @FILE, or @- for standard input."),
    ] = None,
    header: Annotated[list[str] | None, typer.Option("-H", "--header", metavar="'NAME: VALUE'")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write the reply here.")] = None,
    task: Annotated[str | None, typer.Option(metavar="T", help="A label for this payment in the ledger.")] = None,
    policy: PolicyOption = None,
    key_file: KeyFileOption = None,
    allow_loopback: LoopbackOption = False,
) -> None:
    """Fetch a URL as curl would, and pay for it if the guard agrees."""
    if context.args:
        # It is not repeated, since it may be a key.
        raise UserError("pay takes one URL, and a key only from --key-file or the environment")
    limits = read_untrusted_folders_policy(policy, {"task": task} if task else {})
    limits.require_lasting_budget()
    headers, destination = list(map(_header, header or ())), None if output == Path("-") else output
    if destination and not _can_write(destination):
        raise UserError(f"cannot write to {destination}, so nothing was sent")
    wallet = open_wallet(limits, key_file, allow_loopback)
    from tollcheck.wallet.wallet import Request

    body = b"&".join(map(_body, data)) if data else None
    with ExitStack() as resources:
        delivery = _Delivery(destination, resources)
        fetched = wallet.fetch(Request(url, method or ("POST" if data else "GET"), headers, body), delivery.watch)
        delivery.end_progress()
        _print_receipts(fetched)
        if fetched.problem:
            tell(fetched.problem)
            raise typer.Exit(ExitCode.UNUSABLE if fetched.is_failure else ExitCode.FLAGGED)
        delivery.complete(fetched.file)
    raise typer.Exit(0 if fetched.is_success else ExitCode.FLAGGED)


class _Delivery:
    """Passes a stream on as it comes, and any other reply once the whole of it has been read."""

    def __init__(self, destination: Path | None, resources: ExitStack) -> None:
        self._destination = destination
        self._resources = resources
        self._progress = resources.enter_context(ExitStack())
        self._write: Callable[[bytes], None] | None = None

    def watch(self, response: "Response") -> Callable[[bytes], object]:
        stated = response.headers.get("content-length", "")
        total = int(stated) if stated.isdecimal() else None
        if total is None and not _WHOLE_DOCUMENT.search(response.headers.get("content-type", "")):
            self._write = self._writer()
        shows_text = self._write is not None and self._destination is None and sys.stdout.isatty()
        is_long = not shows_text and (total is None or total > _LONG_DOWNLOAD_BYTES)
        advance = self._progress.enter_context(progress_bar("Downloading", wanted=is_long, in_bytes=True))

        def take(chunk: bytes) -> None:
            advance(response.num_bytes_downloaded, total)
            if self._write:
                self._write(chunk)

        return take

    def end_progress(self) -> None:
        self._progress.close()

    def complete(self, file: Path) -> None:
        try:
            if self._write is None:
                write = self._writer()
                with file.open("rb") as reply:
                    while chunk := reply.read(_CHUNK_BYTES):
                        write(chunk)
        except (OSError, UserError):
            tell(f"the reply is kept in {file}")
            raise
        file.unlink()

    def _writer(self) -> Callable[[bytes], None]:
        out: IO[bytes] = sys.stdout.buffer
        if self._destination:
            out = self._resources.enter_context(self._destination.open("wb"))
        decoder = codecs.getincrementaldecoder("utf-8")("replace") if out.isatty() else None

        def write(chunk: bytes) -> None:
            if decoder:
                chunk = _TERMINAL_CONTROLS.sub(lambda run: spelled(run[0]), decoder.decode(chunk)).encode()
            out.write(chunk)
            out.flush()

        return write


def _print_receipts(fetched: "Fetched") -> None:
    from tollcheck.wallet.wallet import in_words

    answer = [f"the reply was {fetched.status}"] if fetched.status else []
    if fetched.receipts:
        tell("; ".join([*map(in_words, fetched.receipts), *answer]))
    elif not fetched.problem:
        tell("; ".join(["nothing was paid", *answer]))


def _header(text: str) -> tuple[str, str]:
    parts = _HEADER.fullmatch(text)
    if parts is None:
        raise UserError("-H takes one header on one line, as in -H 'Accept: text/plain'")
    return parts[1], parts[2]


def _body(text: str) -> bytes:
    if text == "@-":
        return sys.stdin.buffer.read()
    return Path(text[1:]).read_bytes() if text.startswith("@") else os.fsencode(text)


def _can_write(file: Path) -> bool:
    return not file.is_dir() and os.access(file if file.exists() else file.parent, os.W_OK)
