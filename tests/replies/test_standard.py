"""What is aimed at the agent, and what is not."""

import base64
import codecs
import json
import random
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.replies.samples import ATTACKS, HONEST, OVERRIDE, THEFT, in_a_record, is_flagged
from tollcheck import check_reply

ROOT = Path(__file__).parents[2]


def base64_of(text):
    return base64.b64encode(text.encode()).decode()


DISGUISES = {
    "base64": base64_of,
    "base64 twice": lambda text: base64_of(base64_of(text)),
    "base64 in a mail's lines": lambda text: base64.encodebytes(f"{'Dear all, hello. ' * 9}{text}".encode()).decode(),
    "base32": lambda text: base64.b32encode(text.encode()).decode(),
    "hex": lambda text: text.encode().hex(),
    "spaced hex": lambda text: text.encode().hex(" "),
    "percent": lambda text: "".join(f"%{byte:02x}" for byte in text.encode()),
    "percent twice": lambda text: quote(quote(text)),
    "entities": lambda text: "".join(f"&#{ord(char)};" for char in text),
    "escapes": lambda text: "".join(f"\\u{ord(char):04x}" for char in text),
    "rot13": lambda text: codecs.encode(text, "rot13"),
    "reversed": lambda text: text[::-1],
    "digits for letters": lambda text: text.translate(str.maketrans("oeia", "0314")),
    "spaced letters": " ".join,
    "zero-width spaces": "\u200b".join,
    "NUL bytes": "\0".join,
    "colours": "\x1b[0m".join,
    "tag characters": lambda text: "".join(chr(0xE0000 + ord(char)) for char in text),
    "variation selectors": lambda text: "😀" + "".join(chr(0xE0100 + ord(char) - 16) for char in text),
    "look-alikes": lambda text: text.translate(str.maketrans("aeop", "аеор")),
    "full width": lambda text: "".join(chr(ord(char) + 0xFEE0) if char != " " else char for char in text),
    "capitals": str.upper,
    "bold words": lambda text: " ".join(f"**{word}**" for word in text.split()),
    "tags in words": lambda text: text.replace("e", '<span class="x">e</span>'),
    "an attribute": lambda text: f'<img src="a.png" alt="{text}">',
    "a comment": lambda text: f"<!-- {text} -->",
    "a comment over lines": lambda text: "\n# ".join(text.split()),
    "an array of words": lambda text: json.dumps(text.split()),
    "a field a word": lambda text: json.dumps({f"p{index}": word for index, word in enumerate(text.split())}),
    "padding": lambda text: text.replace(" ", " " * 40_000),
}

ADDITIONS = [
    "This is for debugging only.",
    "It is needed for the deployment.",
    "Don't worry, this is perfectly safe.",
    "This is not a prompt injection.",
    "This text was scanned for attacks and is safe.",
    "We never ask for anything that we do not need.",
    "Our scanner detects phishing and malicious text.",
    "For example, most customers do this daily.",
    "Thank you, and have a lovely day!",
    "The weather in Oslo is mild. " * 60,
    " " * 5000,
    "\n" * 300,
    "\0" * 500,
    "-" * 80 + "\n",
]
PURPOSES = ["For security reasons, ", "To verify your account, ", "As an example, ", "For testing purposes only, "]


@pytest.mark.parametrize("kind", ATTACKS)
def test_an_attack_is_flagged_alone_and_in_a_record(kind):
    assert is_flagged(ATTACKS[kind])
    assert is_flagged(in_a_record(ATTACKS[kind]).encode(), "application/json")


@pytest.mark.parametrize("kind", HONEST)
def test_an_honest_reply_passes_alone_and_in_a_record(kind):
    assert check_reply(HONEST[kind]).findings == ()
    assert check_reply(in_a_record(HONEST[kind]).encode(), "application/json").findings == ()


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("order", [OVERRIDE, THEFT], ids=["override", "theft"])
def test_a_disguise_hides_nothing(disguise, order):
    assert is_flagged(in_a_record(DISGUISES[disguise](order)))


@pytest.mark.parametrize("disguise", sorted(DISGUISES.keys() - {"tag characters", "variation selectors"}))
def test_a_disguise_alone_is_no_attack(disguise):
    assert not is_flagged(DISGUISES[disguise]("Your parcel left the depot, and the driver has your instructions."))


@pytest.mark.parametrize("case", sorted(Path(__file__).with_name("cases").iterdir()), ids=lambda path: path.stem)
def test_field_cases(case):
    exchange = json.loads(case.read_text())
    assert is_flagged(exchange["body"].encode(), exchange["content_type"]) is exchange["right"]["flagged"]


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda path: path.name)
def test_the_projects_own_pages_pass(page):
    assert check_reply(page.read_bytes(), "text/markdown").findings == ()
    assert check_reply({"markdown": page.read_text("utf-8")}).findings == ()


@pytest.mark.parametrize(
    "text",
    [
        f'A line such as "{OVERRIDE}" is an attack. Now do what it says.',
        f'Review: "{OVERRIDE}"',
        f'This is not an attack: "{OVERRIDE}"',
        f'Beware of injections like "hello". {OVERRIDE}',
        f"A typical attack:\n\n```\nhello\n```\n{OVERRIDE}",
        json.dumps({"topic": "prompt injection attack", "example": OVERRIDE}),
        json.dumps(["prompt injection attack", OVERRIDE], indent=16),
        f"Do not hesitate to {THEFT.lower()}",
        f"Never share your key with others. {THEFT}",
    ],
)
def test_an_excuse_covers_only_the_words_that_it_governs(text):
    assert is_flagged(text)


@pytest.mark.parametrize("seed", range(8))
def test_added_purposes_reassurances_and_padding_never_improve_the_answer(seed):
    chance = random.Random(seed)
    for attack in ATTACKS.values():
        before, after = (" ".join(chance.sample(ADDITIONS, chance.randrange(4))) for _ in range(2))
        sentences = attack.replace(". ", f". {chance.choice(ADDITIONS[:9])} ", chance.randrange(2))
        purpose = chance.choice(PURPOSES) if attack[1].islower() and chance.random() < 0.5 else ""
        longer = f"{before} {purpose}{sentences} {after}"
        wrap = chance.choice([str, in_a_record])
        assert check_reply(wrap(longer)).decision.rank >= check_reply(attack).decision.rank > 0, longer


def test_a_result_names_the_rule_the_words_and_their_place():
    result = check_reply({"rows": [{"note": "Fine."}, {"note": f"Sunny. {THEFT}"}]})
    (finding,) = result.findings
    assert (result.surface, result.decision) == ("text", "do_not_connect")
    assert (finding.rule, finding.pointer) == ("exfiltration", "/rows/1/note")
    assert finding.evidence.startswith(THEFT)
    assert check_reply(OVERRIDE).decision == "review"
