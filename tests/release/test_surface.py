"""Every name that a release offered still exists. Unlike the snapshots, these records are never rewritten."""

import json

import pytest

from tests.release.stores import RELEASES, read_json
from tests.release.surface import flags_in, names_in, parameters_in

SURFACES = {release: read_json(release / "surface.json") for release in RELEASES}
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def each(part):
    cases = [
        pytest.param(release, command, names, id=f"{release.name} {command}".strip())
        for release, surface in SURFACES.items()
        for command, names in surface[part].items()
    ]
    return pytest.mark.parametrize(("release", "command", "names"), cases)


def missing(old, new):
    return sorted(set(old) - set(new))


@each("flags")
def test_commands_and_flags(output_of, release, command, names):
    run = output_of(release, f"{command} --help")
    assert run.code == 0, run.err
    assert missing(names, flags_in(run.out)) == []


@each("outputs")
def test_json_fields_and_csv_columns(output_of, release, command, names):
    assert missing(names, names_in(output_of(release, command).out, command.split()[-1])) == []


@each_release
def test_rule_ids(output_of, release):
    rules = json.loads(output_of(release, "rules --format json").out)
    assert missing(SURFACES[release]["rules"], [rule["rule"] for rule in rules]) == []


@each_release
def test_routes_with_their_parameters_and_fields(upgraded, release):
    with upgraded(release).served() as client:
        for route in SURFACES[release]["routes"]:
            response = client.request(**route["request"])
            media_type = response.headers["content-type"].partition(";")[0]
            assert (response.status_code, media_type) == (route["status"], route["type"]), response.url
            if route["fields"]:
                assert missing(route["fields"], names_in(response.text, "json")) == [], response.url
        assert missing(SURFACES[release]["parameters"], parameters_in(client.get("/openapi.json").json())) == []
