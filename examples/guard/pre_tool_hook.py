"""A coding agent's pre-tool hook: python3 pre_tool_hook.py WALLET POLICY

It lets a shell command that names the WALLET program run only if `tollcheck gate` books its payment under POLICY.
Exit 2 blocks the command, and the agent's model reads standard error.
"""

import json
import re
import shlex
import subprocess
import sys
from itertools import pairwise

GATE = ["tollcheck", "gate", "--book"]
# With any of these, one command could pay twice, or pay another URL than it shows.
SHELL_MARKS = re.compile(r"[$`\\;&|<>(){}\[\]*?!\n]")
LITERAL_TEXT = re.compile(r"""'[^']*'|"[^"$`\\!]*"|(["'].*)""", re.DOTALL)


def objection(command, wallet, policy):
    if not re.search(rf"(?<![\w-]){re.escape(wallet)}(?![\w-])", re.sub(r"""['"\\]""", "", command)):
        return None
    advice = f"Run {wallet} alone, with one URL in single quotes, and no variable, pipe or other command."
    if SHELL_MARKS.search(LITERAL_TEXT.sub(r"\1", command)):
        return advice
    words = shlex.split(command)
    urls = [word for word in words if re.match(r"https?://", word, re.IGNORECASE)]
    if words[0] != wallet or len(urls) != 1:
        return advice
    flags = dict(pairwise(words))
    method = flags.get("-X") or flags.get("--method") or "GET"
    run = subprocess.run([*GATE, "--policy", policy, "--method", method, *urls], capture_output=True, timeout=40)
    return None if run.returncode == 0 else (run.stdout or run.stderr).decode() or "The gate failed."


try:
    reason = objection(json.load(sys.stdin)["tool_input"]["command"], *sys.argv[1:])
except Exception as error:  # Any other exit code would let the command run.
    reason = f"The payment hook failed with {type(error).__name__}."
if reason:
    print(reason.strip(), file=sys.stderr)
    sys.exit(2)
