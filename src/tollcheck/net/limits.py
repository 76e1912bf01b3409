"""The figures promised to other people's servers. No setting changes them; only tests pass other ones."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Limits:
    pace_seconds: float = 2
    request_seconds: float = 10
    reply_bytes: int = 64 * 1024
    hosts_at_once: int = 4
    endpoints_per_host: int = 50
    robots_bytes: int = 500 * 1024
    robots_redirects: int = 5
    default_wait_seconds: float = 30
    longest_wait_seconds: float = 600
    slow_downs_per_host: int = 2
    timeouts_in_a_row: int = 3
    robots_age_seconds: float = 24 * 3600


PROMISED = Limits()
