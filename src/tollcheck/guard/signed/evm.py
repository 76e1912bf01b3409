"""EVM payloads: EIP-3009 and Permit2 authorizations, batch-settlement channels, and token approvals beside them."""

import re
from decimal import Decimal
from typing import Any

from tollcheck.guard.signed import terms
from tollcheck.guard.signed.terms import Mismatch, Signature, Voucher, whole_number
from tollcheck.listing.options import object_at, text_at
from tollcheck.listing.shapes import Option

_APPROVAL_TRANSACTION = "erc20ApprovalGasSponsoring"
_APPROVAL_PERMIT = "eip2612GasSponsoring"
_APPROVE_CALL = re.compile(r"095ea7b3[0-9a-f]{64}([0-9a-f]{64})")
_DEFAULT_WITHDRAW_DELAY_SECONDS = 900
# By scheme, the official contracts that a signature names in place of the recipient, and that pay the recipient.
_CONTRACTS = {
    "exact": {"0x402085c248eea27d92e8b30b2c58ed07f9e20001"},
    "upto": {"0x4020a4f3b7b90cca423b9fabcc0ce57c6c240002"},
    "batch-settlement": {"0x4020425faf3b746c082c2f942b4e5159887b0005"},
    "auth-capture": {
        "0x0e3df9510de65469c4518d7843919c0b8c7a7757",
        "0x8612dfdc421f80336cd14e8ef9cb1e765db5ab88",
        "0x992476b9ee81d52a5bda0622c333938d0af0ab26",
        "0xd69831aed5bfe262067ec4c751f4f830ecdd446e",
    },
}


def verify_evm(option: Option, signed: dict[str, Any]) -> Signature:
    if option.scheme == "batch-settlement" and "channelConfig" in signed:
        payer, channel = object_at(signed, "channelConfig").get("payer"), object_at(signed, "voucher").get("channelId")
        return Signature(payer, channel, _verify_channel(option, signed))
    transfer, permit = object_at(signed, "authorization"), object_at(signed, "permit2Authorization")
    if option.scheme not in _CONTRACTS or not (transfer or permit):
        return Signature()
    # An auth-capture signature binds its recipient through a hash in the nonce.
    names_recipient = option.scheme != "auth-capture"
    if transfer:
        if names_recipient:
            terms.verify_address(option, transfer.get("to"), option.recipient, "recipient")
        else:
            _verify_contract(option, transfer.get("to"))
        terms.verify_amount(option, transfer.get("value"))
        terms.verify_expiry(option, transfer.get("validBefore"))
    if permit:
        if names_recipient:
            terms.verify_address(option, object_at(permit, "witness").get("to"), option.recipient, "recipient")
        terms.verify_amount(option, _verify_permit(option, permit))
    return Signature((transfer or permit).get("from"), (transfer or permit).get("nonce"))


def asks_for_approval(required: dict[str, Any], option: Option) -> bool:
    """Whether a client that has not approved Permit2 yet would answer this 402 with an unlimited approval."""
    uses_permit2 = option.scheme == "upto" or option.extra.get("assetTransferMethod") == "permit2"
    return uses_permit2 and _APPROVAL_TRANSACTION in object_at(required, "extensions")


def approves_more(option: Option, payload: dict[str, Any]) -> bool:
    """Whether an approval for more than the payment or its deposit goes with the payload."""
    deposit = object_at(object_at(payload, "payload"), "deposit").get("amount", 0)
    needed = max(option.amount or 0, whole_number(deposit, "deposit"))
    extensions = object_at(payload, "extensions")
    # The SDK lets the seller's own `info.amount` replace the client's, so the transaction itself is read.
    if transaction := text_at(object_at(object_at(extensions, _APPROVAL_TRANSACTION), "info"), "signedTransaction"):
        call = _APPROVE_CALL.search(transaction.lower())
        if call is None or int(call[1], 16) > needed:
            return True
    permit = object_at(object_at(extensions, _APPROVAL_PERMIT), "info")
    return "signature" in permit and whole_number(permit.get("amount"), "approval") > needed


def _verify_contract(option: Option, signed: object) -> None:
    if str(signed).lower() not in _CONTRACTS[option.scheme]:
        raise Mismatch("recipient")


def _verify_permit(option: Option, permit: dict[str, Any]) -> int:
    """Gives the amount permitted."""
    permitted = object_at(permit, "permitted")
    _verify_contract(option, permit.get("spender"))
    terms.verify_address(option, permitted.get("token"), option.asset, "token")
    terms.verify_expiry(option, permit.get("deadline"))
    return whole_number(permitted.get("amount"), "amount")


def _verify_channel(option: Option, signed: dict[str, Any]) -> Voucher | None:
    channel, voucher, deposit = (object_at(signed, key) for key in ("channelConfig", "voucher", "deposit"))
    terms.verify_address(option, channel.get("receiver"), option.recipient, "recipient")
    terms.verify_address(option, channel.get("token"), option.asset, "token")
    stated_delay = option.extra.get("withdrawDelay")
    delay = whole_number(channel.get("withdrawDelay"), "withdrawal delay")
    if delay > _DEFAULT_WITHDRAW_DELAY_SECONDS and delay > whole_number(stated_delay, "withdrawal delay"):
        raise Mismatch("withdrawal delay")

    deposited = whole_number(deposit.get("amount", 0), "deposit")
    authorization = object_at(deposit, "authorization")
    if transfer := object_at(authorization, "erc3009Authorization"):
        terms.verify_expiry(option, transfer.get("validBefore"))
    if permit := object_at(authorization, "permit2Authorization"):
        deposited = max(deposited, _verify_permit(option, permit))

    claim = whole_number(voucher.get("maxClaimableAmount"), "amount")
    if min(deposited, claim) < 0:
        raise Mismatch("amount")
    deposit_usd, claim_usd = (option.token.usd(Decimal(each)) if option.token else None for each in (deposited, claim))
    if option.price_usd is None or deposit_usd is None or claim_usd is None:
        return None
    return Voucher(str(voucher.get("channelId")).lower(), option.price_usd, deposit_usd, claim_usd)
