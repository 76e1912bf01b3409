"""The stores that releases wrote, and the loopback servers that their rows name."""

import errno
import json
import re
import sqlite3
import ssl
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import httpx
import psycopg
import trustme

from tests.support.command import start, tollcheck
from tests.support.tls_servers import Site, reply

STORES = Path(__file__).parent / "stores"
RELEASES = sorted(path.parent for path in STORES.glob("*/surface.json"))
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
OLDER_RULES = "0" * 12

# A listing's id is a digest of its URL, so these can never move. The port is below those that systems hand out.
PORT = 18402
NETWORK = "127.84.2.0/24"
SOURCE_HOST = "127.84.2.1"
SOURCE = f"http://{SOURCE_HOST}:{PORT}/discovery/resources"

# Long enough for a dead worker's claim to lapse, and too short for anything else to.
_AGE_SECONDS = 600
_NUMBER = re.compile(r"(?<=[(, ])\d+(\.\d+)?(e\+\d+)?(?=[,)])")
_WAIT_SECONDS = 120


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def kind_of(database_url):
    return database_url.partition(":")[0]


def shift_times(text, seconds):
    def shifted(match):
        return f"{datetime.fromisoformat(match[0]) + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%SZ}"

    return TIME.sub(shifted, text)


class Store:
    """A database, as an operator reaches it."""

    def __init__(self, database_url):
        self.url = database_url
        self.environment = {
            "TOLLCHECK_DATABASE_URL": database_url,
            "TOLLCHECK_PUBLIC_URL": "https://catalog.example",
            "TOLLCHECK_CONTACT": "operator@catalog.example",
            "NO_PROXY": f"127.0.0.1,{SOURCE_HOST}",
        }

    def run(self, *arguments):
        run = tollcheck(*arguments, env=self.environment)
        assert run.code == 0, run.err
        return run

    @contextmanager
    def served(self):
        with start("serve", "--no-sync", "--port", "0", env=self.environment) as server:
            try:
                said = ""
                while not (address := re.search(r"http://127\.0\.0\.1:\d+", said)):
                    line = server.stderr.readline()
                    assert line, f"the server did not start:\n{said}"
                    said += line
                with httpx.Client(base_url=address[0], timeout=_WAIT_SECONDS, trust_env=False) as client:
                    yield client
            finally:
                server.kill()

    @contextmanager
    def with_sellers(self, answers_by_host, folder):
        """Gives each host's server. Meanwhile the store's commands may reach them."""
        authority = trustme.CA()
        authority.cert_pem.write_to_path(folder / "ca.pem")
        self.environment["TOLLCHECK_CA_FILE"] = str(folder / "ca.pem")
        self.environment["TOLLCHECK_UNSAFE_ALLOW_NETWORKS"] = NETWORK
        with ExitStack() as stack:
            sites = {}
            for host in sorted(answers_by_host):  # In one order, so that two tests cannot each hold half of them.
                tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                authority.issue_cert(host).configure_cert(tls)
                sites[host] = stack.enter_context(closing(_FixedSite(host, host, answers_by_host[host], tls)))
            yield sites

    def sync(self, page):
        with closing(_FixedSite(SOURCE_HOST, SOURCE_HOST, {"*": reply(200, page, connection="close")}, None)):
            self.run("sync", "--source", SOURCE)


class ReleasedStore(Store):
    """A release's dump, loaded as if it had been written minutes ago, so that no test depends on today's date."""

    def __init__(self, release, database_url, *, keep_times=False, older_rules=False):
        super().__init__(database_url)
        self.release = release
        self.shown = read_json(release / f"{kind_of(database_url)}.shown.json")
        written_at = self.shown["written_at"]
        self._shift = 0 if keep_times else int(time.time()) - _AGE_SECONDS - written_at

        def shifted(match):
            is_time = abs(float(match[0]) - written_at) < 24 * 3600
            return repr(float(match[0]) + self._shift) if is_time else match[0]

        dump = (release / f"{kind_of(database_url)}.sql").read_text("utf-8")
        dump = _NUMBER.sub(shifted, shift_times(dump, self._shift))
        if older_rules:
            dump = dump.replace(self.shown["export"][0]["rules_version"], OLDER_RULES)
        _execute(database_url, dump)

    def printed(self, *arguments):
        """A command's output, with the times that the release gave."""
        return shift_times(self.run(*arguments).out, -self._shift)

    def sync_again(self):
        """The source lists what it listed last."""
        self.sync(read_json(self.release / "source.json"))


def planned_requests(dry_run_output):
    return sorted(re.findall(r"https://127\.\S+", dry_run_output))


def _execute(database_url, script):
    if kind_of(database_url) == "sqlite":
        with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as connection:
            connection.executescript(script)
    else:
        with psycopg.connect(database_url) as connection:
            connection.execute(script)


class _FixedSite(Site):
    allow_reuse_address = True

    def server_bind(self):
        """Tests that run side by side take turns at an address."""
        self.server_address = (self.server_address[0], PORT)
        deadline = time.monotonic() + _WAIT_SECONDS
        while True:
            try:
                super().server_bind()
                return self.socket.listen()
            except OSError as error:
                if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                    raise
                # With address reuse, two sockets may both bind, and the second then fails to listen.
                self.socket.close()
                self.socket = type(self.socket)(self.address_family, self.socket_type)
                time.sleep(0.1)
