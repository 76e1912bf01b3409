import pytest

from tollcheck.web.api.rate_limit import MAX_CLIENTS, RateLimit


def test_tokens_come_back_with_time_up_to_the_burst():
    now = 0
    limit = RateLimit(per_second=2, burst=4, clock=lambda: now)
    assert [limit.take("192.0.2.1", 2) for _ in range(4)] == [0, 0, 1, 1]
    now = 1
    assert [limit.take("192.0.2.1", 2) for _ in range(2)] == [0, 1]
    now = 1000
    assert [limit.take("192.0.2.1", 4) for _ in range(2)] == [0, 2]


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("192.0.2.1", "192.0.2.2", False),
        ("192.0.2.1", "::ffff:192.0.2.1", True),
        ("::ffff:192.0.2.1", "::ffff:192.0.2.2", False),
        ("2001:db8:0:1::1", "2001:db8:0:1::2", True),
        ("2001:db8:0:1::1", "2001:db8:0:2::1", False),
        ("not an address", "nor this", True),
    ],
)
def test_which_addresses_are_one_client(first, second, shared):
    limit = RateLimit(per_second=1, burst=1, clock=lambda: 0)
    limit.take(first, 1)
    assert bool(limit.take(second, 1)) is shared


def test_a_crowd_pushes_out_the_quiet_client_and_not_the_busy_one():
    limit = RateLimit(per_second=1, burst=1, clock=lambda: 0)
    limit.take("192.0.2.1", 1)
    for number in range(MAX_CLIENTS):
        limit.take(f"2001:db8:{number:x}::1", 1)
        limit.take("192.0.2.2", 1)
    assert (limit.take("192.0.2.2", 1), limit.take("192.0.2.1", 1)) == (1, 0)
