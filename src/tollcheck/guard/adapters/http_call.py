"""One call of an HTTP session, which redirects and retries may turn into several payments."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from urllib.parse import unquote

from tollcheck.guard.payment import Payment, Redirects
from tollcheck.listing.urls import resolved

GetHeader = Callable[[str], str | None]


class HttpCall:
    def __init__(self, first_url: str, session: object = None) -> None:
        self.session = session
        """The guard's own session, which sees the call start and end. None under `protect`."""
        self.redirects = Redirects(first_url)
        self.body_of_402: bytes | None = None
        """The SDK shows its layer only a body that is JSON."""
        self.payment: Payment | None = None
        """The latest whose signature left."""
        self._url = first_url
        self._payload: object = None
        self._status: int | None = None
        self._settlement: str | None = None
        self._next_url: str | None = None

    def note_sent(self, payment: Payment, payload: object, url: str) -> None:
        self.payment, self._payload, self._url = payment, payload, url
        self._status = self._settlement = self._next_url = None

    def note_answer(self, payload: object, get_header: GetHeader, status: int) -> None:
        if self.payment is None or payload is not self._payload:
            return
        self._status = status
        self._settlement = get_header("PAYMENT-RESPONSE") or get_header("X-PAYMENT-RESPONSE")
        if 300 <= status < 400:
            self.redirects = self.payment.redirects_after()
            with suppress(ValueError):
                self._next_url = resolved(get_header("Location") or "", self._url)
        # The guard's own sessions go on to read a reply, and record it then.
        if self.session is None or not 200 <= status < 300:
            self.payment.conclude(status, self._settlement)

    def finish(self, status: int, body: bytes | None, content_type: str | None, response: object) -> None:
        """With the reply that the caller gets, after any redirects. Raises ReplyFlagged."""
        if self.payment:
            self.payment.conclude(status, self._settlement, body, content_type).enforce(response)

    def fail(self) -> None:
        if self.payment and (self._status is None or (self.session and 200 <= self._status < 300)):
            self.payment.conclude(None, self._settlement)

    def was_redirected_to(self, url: str) -> bool:
        with suppress(ValueError):
            return self._next_url is not None and _plain(self._next_url) == _plain(resolved(url))
        return False


current_call: ContextVar[HttpCall | None] = ContextVar("tollcheck_call", default=None)


@contextmanager
def whole_call(url: str, session: object) -> Iterator[HttpCall]:
    call = HttpCall(url, session)
    token = current_call.set(call)
    try:
        yield call
    except BaseException:
        call.fail()
        raise
    finally:
        current_call.reset(token)


def call_reaching(url: str) -> HttpCall:
    """The call in which this URL answered 402.

    The SDK's sessions do not say where a call starts. There, a 402 goes on with the thread's or task's last call
    only if that call's paid reply redirected to it.
    """
    call = current_call.get()
    if call and (call.session or call.was_redirected_to(url)):
        return call
    if call:
        call.fail()
    call = HttpCall(url)
    current_call.set(call)
    return call


def _plain(url: str) -> str:
    """Clients escape a Location each in their own way."""
    return unquote(url.partition("#")[0])
