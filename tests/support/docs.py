"""Takes the examples out of the manual, so that tests run what readers copy."""

import re

from tests.support.command import ROOT


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)
