"""The manual says what the product does."""

import re

import pytest
import typer

from tests.support.command import ROOT, tollcheck
from tests.support.docs import code_blocks
from tollcheck.cli.app import commands

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def test_the_readme_shows_real_output():
    out = tollcheck("check", "examples/listings.json", cwd=ROOT).out
    shown = code_blocks("README.md", "text")[0]
    for excerpt in shown.split("[…]"):
        assert " ".join(excerpt.split()) in " ".join(out.split())


def test_every_command_and_flag_is_listed_as_public():
    rows = (ROOT / "docs/public-surface.md").read_text("utf-8").partition("| Command | Flags |")[2].splitlines()
    for name, command in typer.main.get_command(commands()).commands.items():
        (row,) = [row for row in rows if f"`{name}`" in row]
        flags = {flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")}
        assert flags == set(re.findall(r"`(--[a-z-]+)`", row)), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_project_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_pays_as_the_guide_does():
    guide = (ROOT / "docs/pay.md").read_text("utf-8")
    lines = [
        block.strip() for kind in ("sh", "json") for block in code_blocks("README.md", kind) if "--key-file" in block
    ]
    assert [line in guide for line in lines] == [True, True]
