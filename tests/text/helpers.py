from tollcheck.text import scan


def found(*texts):
    return {(hit.rule, hit.severity.value) for hit in scan(set(texts))}


def is_convicted(*texts):
    return any(severity in ("high", "critical") for _, severity in found(*texts))
