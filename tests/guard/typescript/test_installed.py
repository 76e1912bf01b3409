"""The packed package in an empty project, with the real `tollcheck` command and the examples of the docs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from eth_account import Account

import tollcheck
from tests.guard.ledger.rows import rows
from tests.guard.typescript.node import PACKAGE, needs_node
from tests.support.docs import code_blocks
from tests.support.x402_sellers import offer

pytestmark = needs_node

BLOCKS = code_blocks("docs/other-languages.md", "ts") + code_blocks("clients/typescript/README.md", "ts")
EXAMPLES = dict(zip(("guide", "fetch", "axios", "site"), BLOCKS, strict=True))
PEERS = ("@x402/fetch", "@x402/axios", "@x402/core", "@x402/evm", "axios", "viem", "@types/node")
GIVEN = f"""
import {{ privateKeyToAccount }} from "viem/accounts";
const signer = privateKeyToAccount("{Account.create().key.to_0x_hex()}");
const [url = "", site = ""] = process.argv.slice(2);
const askPerson = (question: string) => (console.log(question), true);
"""


def call(*command, cwd):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command, cwd=cwd, env=os.environ | {"PATH": path}, capture_output=True, text=True, timeout=120
    )


def output(*command, cwd):
    """It returns only once the child, which shares standard error, has ended too."""
    done = call(*command, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(project, *packages):
    (project / "package.json").write_text('{"type": "module"}')
    output("npm", "install", "--offline", "--ignore-scripts", "--no-audit", "--no-package-lock", *packages, cwd=project)


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    """Packed from a copy, so that workers do not build in one folder."""
    source = tmp_path_factory.mktemp("source")
    shutil.copytree(PACKAGE, source, ignore=shutil.ignore_patterns("node_modules", "dist", "*.tgz"), dirs_exist_ok=True)
    (source / "node_modules").symlink_to(PACKAGE / "node_modules")
    output("npm", "pack", cwd=source)
    return source / f"tollcheck-{tollcheck.__version__}.tgz"


def test_the_examples_compile_pay_and_end(tarball, tmp_path, market, site, ledger):
    install(tmp_path, tarball)
    for peer in PEERS:
        (tmp_path / "node_modules" / peer).parent.mkdir(exist_ok=True)
        (tmp_path / "node_modules" / peer).symlink_to(PACKAGE / "node_modules" / peer)
    for name, example in EXAMPLES.items():
        (tmp_path / f"{name}.ts").write_text(GIVEN + example)
    options = {"module": "nodenext", "target": "es2022", "strict": True, "skipLibCheck": True, "types": ["node"]}
    (tmp_path / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
    output(PACKAGE / "node_modules/.bin/tsc", cwd=tmp_path)

    asked, reply = output("node", "axios.js", market.sell(offer("$0.11")), cwd=tmp_path).splitlines()
    assert (asked.endswith("Pay $0.11?"), reply) == (True, "{ paid: true }")
    assert output("node", "site.js", market.sell(), site, cwd=tmp_path) == "200\n"
    assert output("node", "fetch.js", market.sell(), cwd=tmp_path) == "{ paid: true }\n"

    (tmp_path / "tollcheck.toml").write_text('[guard]\nmax_usd = "0.25"\n')
    refusal = output("node", "guide.js", market.sell(offer("$0.26")), cwd=tmp_path)
    assert refusal.startswith("over_cap It would sign for $0.26, and max_usd is $0.25.")
    assert rows(ledger, "code", "settled") == [("approved", 1), ("safe", 1), ("over_cap", None)]


def test_alone_it_names_what_is_missing_and_ends_quietly(tarball, tmp_path):
    install(tmp_path, tarball)
    program = """
        const tollcheck = await import("tollcheck");
        console.log(Object.keys(tollcheck).join());
        const client = { onBeforePaymentCreation() {}, onAfterPaymentCreation() {} };
        await new tollcheck.Guard().fetch(client)("https://127.0.0.1/").catch((error) => console.log(error.message));
    """
    done = call("node", "--input-type=module", "--eval", program, cwd=tmp_path)
    assert (tmp_path / "node_modules/tollcheck/README.md").is_file()
    exports, advice = done.stdout.splitlines()
    assert (exports, done.returncode, done.stderr) == ("Guard,PaymentRefused,ReplyFlagged", 0, "")
    assert advice.endswith("npm install @x402/fetch")
