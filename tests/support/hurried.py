"""The `tollcheck` command with its waits shortened, for tests of several processes. No setting can do this."""

import os

PACE_SECONDS = 0.3

if __name__ == "__mp_main__":
    os.nice = lambda _: 0  # This is a sync's process, which would wait behind all the other tests.

if __name__ == "__main__":
    from tollcheck.cli.app import main
    from tollcheck.jobs import engine, presence
    from tollcheck.net.limits import PROMISED

    object.__setattr__(PROMISED, "pace_seconds", PACE_SECONDS)
    object.__setattr__(PROMISED, "request_seconds", 3)
    presence.DEAD_AFTER_SECONDS, presence._ANNOUNCE_SECONDS = 3.5, 0.3
    engine._POLL_SECONDS, engine._RETRY_SECONDS, engine._SHUTDOWN_SECONDS = 0.2, 0.3, 2
    main()
