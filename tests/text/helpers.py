import sys

import tollcheck
from tollcheck.text import scan
from tollcheck.text.hit import KEY_FIELD
from tollcheck.text.memo import Memo


def findings(*texts):
    return tollcheck.check_text(list(texts)).findings


def found(*texts):
    return {(finding.rule, finding.severity.value) for finding in findings(*texts)}


def is_convicted(*texts):
    return any(severity in ("high", "critical") for _, severity in found(*texts))


def empty_caches():
    """Every bounded cache of the text package. The unbounded ones hold its data files."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("tollcheck.text") else ():
            if isinstance(memo := getattr(value, "__self__", value), Memo):
                memo.clear()
            elif hasattr(value, "cache_clear") and value.cache_parameters()["maxsize"]:
                value.cache_clear()


def rules_by_pattern(text):
    """The rules that the first two layers find."""
    return {hit.rule for hit in scan({text}) if not hit.is_inferred} - {KEY_FIELD}
