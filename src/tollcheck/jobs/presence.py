"""Which workers are alive. DBOS does not know, and would leave a dead worker's jobs in their slots for ever."""

import math
import uuid

from dbos import DBOS
from sqlalchemy import delete, insert, select

from tollcheck.db.probe_tables import workers
from tollcheck.db.store import Store
from tollcheck.probe.transaction import database_time, live_transaction

_ANNOUNCE_SECONDS = 2
# Longer than any request that a worker could have begun when it was last heard from.
DEAD_AFTER_SECONDS = 15


class Presence:
    def __init__(self, store: Store, queues: list[str]) -> None:
        self.id = uuid.uuid4().hex
        self._store = store
        self._queues = " ".join(queues)
        self._announced_at = math.inf
        self._last_outage_at = -math.inf

    def announce(self) -> None:
        with live_transaction(self._store) as connection:
            now = database_time(connection)
            # After the database was out of reach, the others get as long as ever to report back.
            if now - self._announced_at > DEAD_AFTER_SECONDS / 2:
                self._last_outage_at = now
            if now - self._last_outage_at > DEAD_AFTER_SECONDS:
                connection.execute(delete(workers).where(workers.c.seen_at < now - DEAD_AFTER_SECONDS))
            connection.execute(delete(workers).where(workers.c.id == self.id))
            connection.execute(insert(workers).values(id=self.id, seen_at=now, queues=self._queues))
        self._announced_at = now

    def leave(self) -> None:
        with live_transaction(self._store) as connection:
            connection.execute(delete(workers).where(workers.c.id == self.id))

    def queues_of_others(self) -> set[str]:
        with self._store.read() as connection:
            is_alive = workers.c.seen_at >= database_time(connection) - DEAD_AFTER_SECONDS
            return set(" ".join(connection.scalars(select(workers.c.queues).where(is_alive))).split())

    def release_jobs_of_the_dead(self) -> None:
        """Each goes back to the front of its queue. Call it often: it also tells the others that this one lives."""
        # Jobs first: a worker announces itself before it takes one, so none that has just started looks dead.
        holders = {job.executor_id for job in DBOS.list_workflows(status="PENDING", load_input=False)}
        with self._store.read() as connection:
            alive, now = set(connection.scalars(select(workers.c.id))), database_time(connection)
        if now - self._announced_at > _ANNOUNCE_SECONDS:
            self.announce()
        DBOS.recover_workflows([holder for holder in holders - alive - {self.id} if holder])
