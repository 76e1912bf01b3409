"""The options that name a policy, a ledger or a key, and what the commands make of them."""

import logging
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tollcheck.cli.console import tell
from tollcheck.messages.errors import UserError

if TYPE_CHECKING:
    from tollcheck.guard.ledger.store import Ledger
    from tollcheck.guard.policy import Policy
    from tollcheck.wallet.wallet import Wallet

PolicyOption = Annotated[
    Path | None,
    typer.Option("--policy", metavar="FILE", help="A TOML file with a [guard] table. Default: ./tollcheck.toml."),
]
LedgerOption = Annotated[
    str | None, typer.Option("--ledger", metavar="FILE", help="A file or a PostgreSQL URL. Default: the policy's.")
]
KeyFileOption = Annotated[
    Path | None,
    typer.Option("--key-file", metavar="FILE", readable=False, help="Default: EVM_PRIVATE_KEY and SVM_PRIVATE_KEY."),
]
LoopbackOption = Annotated[bool, typer.Option("--allow-loopback", help="Let URLs be on this machine.")]


def open_ledger(ledger: str | None, policy_file: Path | None, *, may_create: bool = False) -> "tuple[Ledger, Policy]":
    from tollcheck.guard.ledger.store import Ledger
    from tollcheck.guard.policy import IN_MEMORY, read_policy

    policy = read_policy(policy_file, {"ledger": ledger}, discover=ledger is None)
    if policy.ledger == IN_MEMORY:
        raise UserError("a ledger in memory is seen by its own process alone; name a file with --ledger")
    if isinstance(policy.ledger, Path) and policy.has_named_ledger and not policy.ledger.exists():
        if not may_create:
            raise UserError(f"there is no ledger at {policy.ledger}; a guard makes it when it starts")
        tell(f"there was no ledger at {policy.ledger}, so this makes one")
    return Ledger(policy.ledger), policy


def read_untrusted_folders_policy(named: Path | None, options: dict[str, object]) -> "Policy":
    """An agent may have written or cloned `./tollcheck.toml`, so unless it is named, it may only tighten defaults."""
    from tollcheck.guard.policy import DEFAULT_FILE, PolicyError, read_policy

    policy = read_policy(named, options)
    if named is None and (loosened := _loosened_options(policy)):
        raise PolicyError(
            f"./{DEFAULT_FILE} loosens the default of {', '.join(loosened)}; "
            f"if you wrote that file, a person should confirm it with --policy {DEFAULT_FILE}"
        )
    return policy


def _loosened_options(policy: "Policy") -> list[str]:
    default = policy.model_validate({})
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


def open_wallet(policy: "Policy", key_file: Path | None, allow_loopback: bool) -> "Wallet":
    from tollcheck.guard.log import log
    from tollcheck.wallet.keys import read_keys

    keys = read_keys(key_file)
    # The command reports these itself. Other warnings, such as of a payment that was only observed, still show.
    log.addFilter(_is_not_reported)
    try:
        from tollcheck.wallet.wallet import Wallet

        return Wallet(policy, keys, allow_loopback=allow_loopback)
    except ImportError as error:
        remedy = "install Tollcheck with its guard extra, as in: pip install '.[guard]'"
        raise UserError(f"paying needs the x402 SDK ({error}); {remedy}") from None


def _is_not_reported(record: logging.LogRecord) -> bool:
    return not record.getMessage().startswith(("refused", "flagged reply"))


def read_host(text: str) -> str:
    """From a name in any spelling, or a URL."""
    from tollcheck.net.hosts import host_named

    try:
        return host_named(text)
    except ValueError:
        raise UserError("give a host or a domain, such as example.com") from None


def ledger_name(policy: "Policy") -> str:
    """A database's URL may hold a password."""
    return str(policy.ledger) if isinstance(policy.ledger, Path) else "the PostgreSQL ledger"
