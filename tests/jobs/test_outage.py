"""`tollcheck serve` while PostgreSQL is down."""

import time

from tests.catalog.operating import Operator, wait_until
from tests.support.listings import POISON, listing


def test_it_logs_little_syncs_again_afterwards_and_still_stops(postgresql_server, postgresql_url, tmp_path):
    with Operator(postgresql_url, tmp_path) as operator:
        source = operator.write(listing())
        with operator.serving("--source", source, TOLLCHECK_SYNC_INTERVAL_HOURS="0.002") as client:
            wait_until(operator.urls)
            postgresql_server.stop()
            try:
                time.sleep(8)
                assert client.get("/healthz").status_code == 503
            finally:
                postgresql_server.start()
            operator.write(listing(description=POISON))
            wait_until(lambda: operator.urls(decision="review"))

            postgresql_server.stop()
            try:
                time.sleep(2)
                client.process.terminate()
                log = client.process.communicate(timeout=90)[1]
            finally:
                postgresql_server.start()
    assert "Traceback" not in log
    assert "cannot use the database" in log
    assert len(log.splitlines()) < 40, log
