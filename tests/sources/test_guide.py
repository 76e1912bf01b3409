"""The examples of docs/check.md."""

import shlex

from tests.support.command import ROOT, tollcheck
from tests.support.docs import code_blocks

PAGE = "docs/check.md"


def test_the_first_command_gives_a_report():
    (command,) = code_blocks(PAGE, "sh")
    _, verb, path = shlex.split(command)
    assert "Do not connect" in tollcheck(verb, ROOT / path).out


def test_the_library_example_runs_and_every_field_is_documented():
    (example,) = code_blocks(PAGE, "python")
    names = {}
    exec(example, names)
    fields, page = names["result"].to_dict(), (ROOT / PAGE).read_text("utf-8")
    assert [field for field in (*fields, *fields["findings"][0]) if f"`{field}`" not in page] == []
