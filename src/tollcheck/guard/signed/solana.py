"""Solana payloads: a transaction with one token transfer. It is read with solders, which the SDK signs it with."""

import base64
from typing import Any

from tollcheck.guard.signed import terms
from tollcheck.guard.signed.terms import Mismatch, Signature
from tollcheck.listing.options import text_at
from tollcheck.listing.shapes import Option

_TOKEN_PROGRAMS = ("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA", "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")
# It moves SOL, and it can make a transaction that never expires.
_SYSTEM_PROGRAM = "11111111111111111111111111111111"
_TOKEN_ACCOUNT_PROGRAM = "ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL"
_TRANSFER_CHECKED = b"\x0c"


def verify_solana(option: Option, signed: dict[str, Any]) -> Signature:
    if "transaction" not in signed:
        return Signature()
    from solders.pubkey import Pubkey  # Slow to import, and most payments are on other chains.
    from solders.transaction import VersionedTransaction

    try:
        transaction = VersionedTransaction.from_bytes(base64.b64decode(text_at(signed, "transaction") or ""))
    except ValueError:  # It may be in a newer format, which the chain would take.
        raise Mismatch("kind of transfer") from None
    keys = transaction.message.account_keys
    calls = [(str(keys[call.program_id_index]), call) for call in transaction.message.instructions]
    moves = [(program, call) for program, call in calls if program in (*_TOKEN_PROGRAMS, _SYSTEM_PROGRAM)]
    if len(moves) != 1 or moves[0][0] == _SYSTEM_PROGRAM or moves[0][1].data[:1] != _TRANSFER_CHECKED:
        raise Mismatch("kind of transfer")
    program, transfer = moves[0]
    mint, destination = (keys[index] for index in transfer.accounts[1:3])
    terms.verify_address(option, str(mint), option.asset, "token")
    terms.verify_amount(option, int.from_bytes(transfer.data[1:9], "little"))
    seeds = [bytes(Pubkey.from_string(key)) for key in (option.recipient or "", program, str(mint))]
    if destination != Pubkey.find_program_address(seeds, Pubkey.from_string(_TOKEN_ACCOUNT_PROGRAM))[0]:
        raise Mismatch("recipient")
    # The fee payer signs later, so the one signature so far is the buyer's. The chain shows it too.
    signers = zip(keys, transaction.signatures, strict=False)
    return next((Signature(key, signature) for key, signature in signers if any(bytes(signature))), Signature())
