import sys

from tollcheck.text import scan
from tollcheck.text.memo import Memo


def found(*texts):
    return {(hit.rule, hit.severity.value) for hit in scan(set(texts))}


def is_convicted(*texts):
    return any(severity in ("high", "critical") for _, severity in found(*texts))


def is_at_most_doubted(text):
    """The model may object to it, but no plain rule does, and it is not critical."""
    return all(hit.is_inferred and hit.severity != "critical" for hit in scan({text}))


def empty_caches():
    """Every bounded cache of the text package. The unbounded ones hold its data files."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("tollcheck.text") else ():
            if isinstance(memo := getattr(value, "__self__", value), Memo):
                memo.clear()
            elif hasattr(value, "cache_clear") and value.cache_parameters()["maxsize"]:
                value.cache_clear()
