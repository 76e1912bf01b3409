"""Fetches one page of a catalogue, within a time and size limit, and says whether a failure is worth a retry."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile, gettempdir

import httpx

from tollcheck import __version__
from tollcheck.messages.errors import cause_of
from tollcheck.messages.escaping import visible
from tollcheck.net.inflation import CHUNK_BYTES
from tollcheck.net.retry_after import retry_after_seconds
from tollcheck.sources.bounds import MAX_PAGE_BYTES, OverLimit, SourceError

SILENCE_TIMEOUT_SECONDS = 30
PAGE_TIMEOUT_SECONDS = 180
_MAX_REDIRECTS = 5
_IN_MEMORY_BYTES = 8 << 20


class FetchError(SourceError):
    def __init__(self, message: str, *, status: int | None = None, wait_seconds: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.wait_seconds = wait_seconds

    @property
    def may_pass(self) -> bool:
        return self.status is None or self.status in (408, 425, 429) or self.status >= 500


def open_client() -> httpx.Client:
    # Gzip alone, because the page is inflated by our own reader, which bounds it.
    headers = {"Accept": "application/json", "Accept-Encoding": "gzip", "User-Agent": f"tollcheck/{__version__}"}
    return httpx.Client(headers=headers, timeout=SILENCE_TIMEOUT_SECONDS)


@contextmanager
def fetch(client: httpx.Client, url: httpx.URL) -> Iterator[Iterator[bytes]]:
    """The whole body is downloaded first, so that slow scoring never holds the server's connection open."""
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as body:
        deadline = time.monotonic() + PAGE_TIMEOUT_SECONDS
        try:
            for chunk in _body(client, url):
                body.write(chunk)
                if body.tell() > MAX_PAGE_BYTES:
                    raise _too_big()
                if time.monotonic() > deadline:
                    raise OverLimit(f"the page took longer than the limit of {PAGE_TIMEOUT_SECONDS} seconds")
        except httpx.TimeoutException:
            raise FetchError(f"the server was silent for {SILENCE_TIMEOUT_SECONDS} seconds") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise FetchError(f"the request failed: {visible(str(error) or type(error).__name__, 200)}") from None
        except OSError as error:
            raise SourceError(f"cannot keep a page in {gettempdir()}: {cause_of(error)}") from None
        body.seek(0)
        yield iter(lambda: body.read(CHUNK_BYTES), b"")


def _body(client: httpx.Client, url: httpx.URL) -> Iterator[bytes]:
    # Redirects are followed here, because httpx would read each redirect's body into memory, however big.
    request = client.build_request("GET", url)
    for _ in range(_MAX_REDIRECTS + 1):
        response = client.send(request, stream=True)
        try:
            if response.next_request is None:
                _refuse_unless_readable(response)
                yield from response.iter_raw()
                return
            request = response.next_request
        finally:
            response.close()
    raise SourceError(f"the server redirected more than {_MAX_REDIRECTS} times")


def _refuse_unless_readable(response: httpx.Response) -> None:
    status = response.status_code
    if status == httpx.codes.PAYMENT_REQUIRED:
        raise SourceError(
            "it answered 402, so it is a paid endpoint and no catalogue; try `tollcheck check --live URL`"
        )
    if not response.is_success:
        wait_seconds = retry_after_seconds(response.headers.get("Retry-After"))
        message = f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
        raise FetchError(message, status=status, wait_seconds=wait_seconds)
    length = response.headers.get("Content-Length", "")
    if length.isdecimal() and float(length) > MAX_PAGE_BYTES:
        raise _too_big()


def _too_big() -> SourceError:
    return OverLimit(f"the page is larger than the limit of {MAX_PAGE_BYTES >> 20} MiB")
