"""What a run came to. Until some host has answered, the fault may be ours, so no failure shows on a listing."""

import logging
from collections import Counter, defaultdict

from sqlalchemy import Connection, func, select, update

from tollcheck.catalog.readings import record_reading
from tollcheck.db.probe_tables import attempts, run_hosts, runs
from tollcheck.db.store import Store
from tollcheck.probe.optouts import refresh_states
from tollcheck.result.live_state import LiveState

UNANSWERED = (LiveState.UNREACHABLE, LiveState.REFUSED)
# So many hosts are not all down at once.
_SILENT_HOSTS_THAT_FAIL_A_RUN = 3

_log = logging.getLogger(__name__)


def is_counted(connection: Connection, run_id: int) -> bool:
    return bool(connection.scalar(select(runs.c.counted).where(runs.c.id == run_id)))


def count_run(connection: Connection, run_id: int) -> bool:
    """True if the run did not count until now. Then call `show_held_outcomes`, after the transaction."""
    return bool(
        connection.execute(update(runs).where(runs.c.id == run_id, ~runs.c.counted).values(counted=True)).rowcount
    )


def tried_too_few_to_fail(connection: Connection, run_id: int) -> bool:
    tried = select(func.count()).where(run_hosts.c.run_id == run_id, run_hosts.c.tried)
    return connection.execute(tried).scalar_one() < _SILENT_HOSTS_THAT_FAIL_A_RUN


def show_held_outcomes(store: Store, run_id: int) -> None:
    held = select(*attempts.c["listing_id", "state", "cause"]).where(
        attempts.c.run_id == run_id, attempts.c.state.in_(list(map(str, UNANSWERED)))
    )
    by_outcome = defaultdict(list)
    with store.read() as connection:
        for listing_id, state, cause in connection.execute(held):
            by_outcome[LiveState(state), cause].append(listing_id)
    for (state, cause), listing_ids in by_outcome.items():
        record_reading(store, listing_ids, state, cause=public_cause(state, cause))
    refresh_states(store)


def public_cause(state: LiveState, cause: str) -> str:
    """Anyone can list a name, so the private address that it has on our network is for the operator alone."""
    return "the host's address is not public" if state is LiveState.REFUSED else cause


def outcomes_of(store: Store, run_id: int) -> Counter[LiveState]:
    """How many listings came to each state in this run."""
    by_state = select(attempts.c.state, func.count()).where(attempts.c.run_id == run_id).group_by(attempts.c.state)
    with store.read() as connection:
        not_eligible = connection.scalar(select(runs.c.not_eligible).where(runs.c.id == run_id)) or 0
        counts = Counter({LiveState.NOT_ELIGIBLE: not_eligible})
        for state, count in connection.execute(by_state):
            counts[LiveState(state or LiveState.NOT_REACHED)] += count
    return counts


def causes_of(store: Store, run_id: int) -> list[tuple[LiveState, str]]:
    """Each state that a listing came to in this run, with its cause if it has one. The commonest comes first."""
    outcome = attempts.c["state", "cause"]
    causes = select(*outcome).where(attempts.c.run_id == run_id).group_by(*outcome).order_by(func.count().desc())
    with store.read() as connection:
        return [(LiveState(state or LiveState.NOT_REACHED), cause or "") for state, cause in connection.execute(causes)]


def commonest_failure(store: Store, run_id: int) -> tuple[LiveState, str]:
    failures = (outcome for outcome in causes_of(store, run_id) if outcome[0] in UNANSWERED)
    return next(failures, (LiveState.NOT_REACHED, "a fault in Tollcheck"))


def failure_of(store: Store, run_id: int) -> str:
    _, cause = commonest_failure(store, run_id)
    return (
        f"the live run failed: no host answered, so the fault is taken to be on this side (commonest cause: {cause}); "
        "no listing was marked, and the run is due again tomorrow"
    )


def log_end(store: Store, run_id: int, *, has_failed: bool) -> None:
    counts = ", ".join(f"{count:,} {state}" for state, count in outcomes_of(store, run_id).most_common() if count)
    _log.info("%s; listings: %s", failure_of(store, run_id) if has_failed else "the live run has ended", counts)
