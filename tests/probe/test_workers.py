"""Real processes, killed in mid-run."""

from tests.probe.operating import Operator, urls, wait_until
from tests.support.databases import free_port
from tests.support.hurried import PACE_SECONDS
from tests.support.tls_servers import ROBOTS, gaps, most_in_progress, silence, v2_402
from tollcheck.net.limits import PROMISED
from tollcheck.probe.outcomes import outcomes_of
from tollcheck.probe.runs import start_weekly_run, this_weeks_run


def test_two_workers_on_postgresql_keep_every_promise_when_one_is_killed(postgresql_url, internet, tmp_path):
    sites = [internet.site() for _ in range(7)]
    with Operator(postgresql_url, internet, tmp_path) as operator:
        operator.sync(
            *(url for site, size in zip(sites, (4, 3, 2, 2, 2, 1, 1), strict=True) for url in urls(site, size))
        )
        workers = {}
        for name in ("OneBot", "TwoBot"):
            operator.environment["TOLLCHECK_BOT_NAME"] = name  # So that a server's log tells them apart.
            workers[name] = operator.start("worker")
        for worker in workers.values():
            assert "waiting for live runs" in worker.stderr.readline()

        def asker(request):
            return request.headers["user-agent"].partition("/")[0]

        def kill_the_asker(connection):
            # While this request is out: it is the moment at which a crash could repeat one.
            workers[asker(sites[0].requests[-1])].kill()
            silence(connection)

        sites[0].answers["/2"] = kill_the_asker
        run = start_weekly_run(operator.store, PROMISED)
        wait_until(lambda: this_weeks_run(operator.store).finished_at)

        assert sites[0].paths == [ROBOTS, "/0", "/1", "/2", "/3"]
        assert asker(sites[0].requests[-1]) != asker(sites[0].requests[-2])
        assert all(len(set(site.paths)) == len(site.paths) for site in sites)
        assert min(gap for site in sites for gap in gaps(site)) >= PACE_SECONDS
        assert most_in_progress(sites) <= 4
        # Only what the dead worker had out is lost: a request each on four hosts at most, or a robots.txt.
        outcomes = +outcomes_of(operator.store, run.id)
        assert set(outcomes) == {"matched", "not_reached"}
        assert outcomes["matched"] >= 10


def test_processes_that_start_together_share_one_run(operator, internet):
    sites = [internet.site() for _ in range(6)]
    operator.sync(*(site.url() for site in sites))
    processes = [operator.start("probe") for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert [site.paths for site in sites] == [[ROBOTS, "/paid"]] * 6
    assert most_in_progress(sites) <= 4


def test_a_worker_that_starts_leaves_the_visits_of_a_live_one_alone_and_takes_them_when_it_stops(operator, internet):
    sites = [internet.site() for _ in range(5)]
    operator.sync(*(url for site in sites[:4] for url in urls(site, 50)), sites[4].url())
    first = operator.start("probe")
    wait_until(lambda: all(site.requests for site in sites[:4]))
    operator.environment["TOLLCHECK_BOT_NAME"] = "SecondBot"
    assert "waiting for live runs" in operator.start("worker").stderr.readline()
    seen = len(sites[0].requests)
    wait_until(lambda: len(sites[0].requests) > seen)
    assert not any("SecondBot" in request.headers["user-agent"] for site in sites for request in site.requests)

    first.terminate()
    assert first.wait() == 3
    wait_until(lambda: all("SecondBot" in site.requests[-1].headers["user-agent"] for site in sites[:4]))
    assert all(len(paths) == len(set(paths)) for paths in [site.paths for site in sites])
    assert min(gap for site in sites for gap in gaps(site)) >= PACE_SECONDS
    assert most_in_progress(sites) <= 4


def test_serve_does_the_weekly_run_and_resumes_it_after_a_crash(operator, internet):
    site = internet.site()
    operator.sync(*urls(site, 2))

    def serve():
        return operator.start("serve", "--probe", "--no-sync", "--port", str(free_port()))

    first = serve()

    def crash(connection):
        first.kill()
        first.wait()
        connection.sendall(v2_402())

    site.answers["/0"] = crash
    wait_until(lambda: first.returncode is not None)
    second = serve()
    wait_until(lambda: operator.state(site.url("/1")) == "matched")
    assert site.paths == [ROBOTS, "/0", "/1"]
    assert min(gaps(site)) >= PACE_SECONDS
    second.terminate()
    second.wait()
