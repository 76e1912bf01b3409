"""Which policy a wallet goes by. An agent may be able to write to the working folder, or have cloned it."""

from decimal import Decimal
from pathlib import Path

from tollcheck.guard.policy import DEFAULT_FILE, Policy, PolicyError, read_policy


def read_untrusted_folders_policy(named: Path | None, options: dict[str, object]) -> Policy:
    """`./tollcheck.toml` may tighten the defaults. To do more, it must be named."""
    policy = read_policy(named, options)
    if named is None and (loosened := _loosened_options(policy)):
        raise PolicyError(
            f"./{DEFAULT_FILE} loosens the default of {', '.join(loosened)}; "
            f"if you wrote that file, a person should confirm it with --policy {DEFAULT_FILE}"
        )
    return policy


def _loosened_options(policy: Policy) -> list[str]:
    default = Policy.model_validate({})
    is_looser = {
        "ledger": policy.has_named_ledger,
        "max_usd": _is_higher(policy.max_usd, default.max_usd),
        "daily_usd": _is_higher(policy.daily_limit_usd, default.daily_limit_usd),
        "max_undelivered": _is_higher(policy.max_undelivered, default.max_undelivered),
        "pin_recipients": not policy.pin_recipients,
        # A catalog can overrule findings, and is asked at an address that no SSRF guard has seen.
        **{name: bool(getattr(policy, name)) for name in ("accept", "allow_secrets", "catalog")},
        **{name: getattr(policy, name) != getattr(default, name) for name in ("approvals", "replies", "mode")},
    }
    return [name for name, looser in is_looser.items() if looser]


def _is_higher(limit: Decimal | int | None, default: Decimal | int | None) -> bool:
    return default is not None and (limit is None or limit > default)
