"""The official client, with the `exact` scheme for each key."""

import os

from x402 import x402ClientSync

from tollcheck.guard.clients.signing import cheapest_allowed
from tollcheck.messages.errors import UserError
from tollcheck.wallet.keys import EVM_VARIABLE, SVM_VARIABLE, Keys


def client_for(keys: Keys) -> x402ClientSync:
    """Each chain's library takes a while to import, so only those with a key are."""
    client = x402ClientSync(cheapest_allowed)
    # The guard's cap replaces the SDK's.
    client.set_spend_controls(False)
    if keys.evm:
        from eth_account import Account
        from x402.mechanisms.evm import EthAccountSigner
        from x402.mechanisms.evm.exact import register_exact_evm_client

        try:
            account = Account.from_key(keys.evm)
        except Exception:
            raise UserError(f"{EVM_VARIABLE} is not a valid key: it is zero, or too large") from None
        register_exact_evm_client(client, EthAccountSigner(account))
    if keys.svm:
        from x402.mechanisms.svm import KeypairSigner
        from x402.mechanisms.svm.exact import register_exact_svm_client

        try:
            signer = KeypairSigner.from_bytes(keys.svm)
        except Exception:
            raise UserError(f"{SVM_VARIABLE} is not a valid key: its two halves do not belong together") from None
        register_exact_svm_client(client, signer, rpc_url=os.environ.get("SVM_RPC_URL") or None)
    return client
