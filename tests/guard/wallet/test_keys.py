"""Keys as people keep them."""

import json

import pytest
from eth_account import Account
from solders.keypair import Keypair

from tollcheck.messages.errors import UserError
from tollcheck.wallet.keys import Keys, read_keys

EVM, SVM = bytes(Account.create().key), Keypair()
HEX, BASE58, ARRAY = EVM.hex(), str(SVM), json.dumps(list(bytes(SVM)))
ONLY_EVM, ONLY_SVM, BOTH = Keys(EVM, None), Keys(None, bytes(SVM)), Keys(EVM, bytes(SVM))
FILES = {
    "bare": (f"0x{HEX}\n", ONLY_EVM),
    "upper case, no prefix": (f"  {HEX.upper()}  ", ONLY_EVM),
    "quoted": (f'"0x{HEX}"\n', ONLY_EVM),
    "base58": (BASE58, ONLY_SVM),
    "keypair file": (json.dumps(list(bytes(SVM)), indent=2), ONLY_SVM),
    "two lines and a comment": (f"# The agent's wallet\r\n0x{HEX}\r\n\r\n{BASE58}\r\n", BOTH),
    "env file": (f'PORT=80\nexport EVM_PRIVATE_KEY="0x{HEX}" # Base\nSVM_PRIVATE_KEY={ARRAY}\n', BOTH),
    "env file with a blank": (f"EVM_PRIVATE_KEY = 0x{HEX}\nSVM_PRIVATE_KEY=\n", ONLY_EVM),
}
FAULTS = {
    "empty": ("", "holds no key"),
    "cut short": (HEX[:-1], "holds no key"),
    "another name": (f"PRIVATE_KEY={HEX}", "EVM_PRIVATE_KEY="),
    "named and cut short": (f"EVM_PRIVATE_KEY={HEX[:-1]}", "64 hexadecimal digits"),
    "half an array": (ARRAY[:-20], "64 bytes"),
    "two keys": (f"{HEX}\n{HEX[::-1]}", "two different keys"),
    "huge": (HEX * 2000, "over 64 KiB"),
}


def key_file(folder, text, encoding="utf-8", mode=0o600):
    file = folder / "key"
    file.write_bytes(text.encode(encoding))
    file.chmod(mode)
    return file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_a_key_file(tmp_path, name, encoding):
    text, keys = FILES[name]
    assert read_keys(key_file(tmp_path, text, encoding)) == keys


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_file_is_named_and_not_quoted(tmp_path, name):
    text, cause = FAULTS[name]
    with pytest.raises(UserError, match=cause) as raised:
        read_keys(key_file(tmp_path, text))
    assert HEX[:12] not in str(raised.value)
    assert ARRAY[:12] not in str(raised.value)


@pytest.mark.parametrize("mode", [0o644, 0o640, 0o602])
def test_a_file_that_others_can_reach_is_refused(tmp_path, mode):
    with pytest.raises(UserError, match=f"chmod 600 {tmp_path}/key"):
        read_keys(key_file(tmp_path, HEX, mode=mode))


def test_a_key_in_place_of_the_files_name_is_not_repeated(tmp_path):
    with pytest.raises(UserError, match="must name a file") as raised:
        read_keys(tmp_path / HEX)
    assert HEX not in str(raised.value)


def test_the_environment_counts_only_without_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("SVM_PRIVATE_KEY", f"{BASE58}\n")
    assert (read_keys(None), read_keys(key_file(tmp_path, HEX))) == (ONLY_SVM, ONLY_EVM)
    assert repr(BOTH) == "Keys()"
