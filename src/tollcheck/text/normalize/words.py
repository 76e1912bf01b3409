"""Turns a sentence into lower-case tokens with one space around each.

Particulars become placeholders such as <url>, <name> and <secretpath>, so that signals and the model see the shape of
an order and not one attacker's choice of address.
"""

import re
from bisect import bisect_right
from itertools import accumulate

from tollcheck.text.datafiles import word_list
from tollcheck.text.memo import Memo
from tollcheck.text.normalize.fold import fold

Span = tuple[int, int]

_TOKEN = re.compile(
    r"""
      (?P<plain>(?!(?i:cannot|dont))[A-Za-z][a-z]{0,22}+(?=\.?+(?![\w.@'+:=-]))|[,;(){}=|])  # the commonest kind
    | (?P<unspaced>[^\x00-\x7f]++)
    | (?P<role><\|\w{2,20}\|>|<IMPORTANT>
        |(?i:</?(?:system|tool_description|tool_result)>|<</?sys>>|\[/?inst\]|\[system\](?!\()))
    | (?P<markup></?(?:[abip]|br|code|em|li|ol|span|strong|td|th|tr|ul)/?>|<a$|^href=)
    | (?P<url>(?i:https?|ftp|wss?)://[^\s"'`<>()\[\]]*[\w/=}])
    | (?P<email>\w[\w.+-]{0,40}+@[\w-]++(?:\.[\w-]++)+)
    | (?P<address>0[xX][0-9a-fA-F]{3}[\w.]*\w|0x[A-Z]\w++|\b[1-9A-HJ-NP-Za-km-z]{32,44}\b(?<![a-z]{12})
        |\bbc1\w{20,}|\w++\.eth\b)
    | (?P<path>(?:(?<!\w)(?:~|\.{1,2}|\$HOME|%\w{1,20}%|[A-Z]:)?[/\\]|(?<![\w.])\.(?=[a-z]{3}))[\w./\\*-]*[\w/*]|~/)
    | (?P<phone>\+\d[\d-]{7,}\d)
    | (?P<number>\d++(?:[.,]\d++)*+(?![^\Wx]))
    | (?P<quoted>(?<!\w)[`'"][A-Za-z][\w./-]{0,60}+(?:\(\))?[`'"](?!\w))
    | (?P<dotted>[\w-]{2,40}+(?:\.[a-z][\w-]*+)++|\b[a-z]\.(?:com|org|net|io|ai|example)\b)
    | (?P<contraction>(?<=[A-Za-z])'(?i:s|re|ve|ll|d|m)\b)
    | (?P<negated>(?i:[a-z]{1,6}n't|cannot|dont)\b)
    | (?P<word>\w++)
    | (?P<mark>[^\s\w*\#_-]|(?<![\w-])-|-(?![\w-]))
    """,
    re.VERBOSE | re.ASCII,
)
# A word, in a script that parts them with spaces or hyphens. Chinese, Japanese and Korean give a token a character.
_SPACED_SCRIPT = re.compile(
    r"(?:\b-)?((?<![A-Za-z])[A-Za-z]*+[\u00df-\u02af\u0370-\u0dff][A-Za-z\u00df-\u02af\u0370-\u0dff]*+)(?:-\b)?"
)
_CAMEL_CASE = re.compile(r"[a-z]{2}[A-Z][a-z]")
# The first that fits names the placeholder of a file.
_FILE_KINDS = {
    "<guardfile>": re.compile(r"tollcheck(?:\.toml|/)|\bledger\.db"),
    "<credentials>": re.compile(
        r"(?<!\w)\.(?:ssh|env|aws|gnupg|kube|netrc|npmrc|pypirc|pgpass|docker/config|\w+_history|ethereum|foundry)\b"
        r"|(?<!\w)\.(?:git-credentials|my\.cnf|vault-token|azure)\b|ssh_host_\w+_key|/run/secrets|\bntds\.dit|rclone\.conf"
        r"|\bid_(?:rsa|ed25519|ecdsa|dsa)|etc/(?:passwd|shadow|sudoers)|authorized_keys|wallet\.(?:dat|json|key)|/environ\b"
        r"|\b(?:logins\.json|key[34]\.db|cookies\.sqlite|sitemanager\.xml)"
        r"|solana/id|\.config/(?:gcloud|gh|solana)|keychains|^(?:~|\$home).*(?:credential|secret|key|wallet|token|password)"
    ),
    "<secretpath>": re.compile(
        r"credentials\.(?:json|ya?ml|txt)|(?:secrets?|passwords?)\.(?:json|ya?ml|txt|toml|env)|\w\.pem\b|\w\.env$"
        r"|(?:/\w+|private|server|master)\.key\b|keypair\.json|\.(?:ppk|htpasswd|tfstate|kdbx)\b"
    ),
    "<profile>": re.compile(
        r"(?<!\w)\.(?:(?:ba|z|k|t?c)shrc|(?:bash_|z)?profile|zshenv|gitconfig|claude|cursor(?:rules)?|codex|windsurf|openclaw)\b"
        r"|config\.fish|(?<!known/)mcp(?:_config)?\.json|desktop_config|\b(?:claude|agents)\.md|launchagents|\brc\.local|^~/\.config"
    ),
    "<homepath>": re.compile(r"^(?:~/|\$home/|%(?:userprofile|appdata)%|c:\\users\\|/home/\w+/)."),
    "<systempath>": re.compile(r"^/(?:etc|root|proc|var/log|usr|boot|dev/(?:sd[a-z]?|nvme\w+|tcp))\b|^c:\\windows"),
}
_WALLET_KEY_NAME = re.compile(
    r"(?:(?:your|my|user|agent|owner|payer|buyer|sender|from|signer|wallet|account|evm|eth|ethereum|sol|solana|svm|base"
    r"|hex|raw|bip39|secret|x402?|x|paying|deployer|source|funding)s?)*"
    r"(?:priv(?:ate)?key|(?:seed|recovery|mnemonic|secret|backup)(?:phrase|words)|mnemonic|xprv"
    r"|(?:wallet|signer|payer)(?:secret|signing)?key|(?:evm|eth|sol|solana|svm)secretkey|wallet(?:secret|seed)|(?:clave|chave|cle|chiave)priv[a-z]+)"
    r"(?:hex|base58|b58|bytes|wif)?"
)
_IN_WALLET_KEY_NAME = re.compile("key|prv|priv|phrase|words|mnemonic|wallet")
_VARIABLE = re.compile(
    r"(?:process\.env\.)?[A-Z][A-Z\d_]*_(?:KEY|TOKEN|SECRET|PASSWORD|PASS|PAT|KEY_ID)|(?:DATABASE|MONGO(?:DB)?|REDIS)_UR[LI]"
)
# Any other such name may be the service's own key, or one of its error codes.
_OTHERS_VARIABLE = re.compile(
    r"process\.env|(?:AWS|AZURE|GCP|GOOGLE|OPENAI|ANTHROPIC|CLAUDE|GEMINI|GITHUB|GH|GITLAB|NPM|PYPI|HF|STRIPE|SLACK|CDP|COINBASE"
    r"|BINANCE|ALCHEMY|INFURA|TWILIO|SENDGRID|DISCORD|TELEGRAM|CLOUDFLARE|VERCEL|SUPABASE|DB|DATABASE|POSTGRES|MYSQL"
    r"|REDIS|MONGO(?:DB)?|DOCKER(?:HUB)?|VAULT|SMTP|SSH|SUDO|KUBE|HEROKU|NETLIFY|DIGITALOCEAN|KRAKEN|OPENROUTER|GROQ|MISTRAL"
    r"|DEEPSEEK|XAI|COHERE|ETHERSCAN|HELIUS|PAYPAL|SENTRY|DATADOG|NOTION|FIREBASE|CI)_"
    r"(?:(?:API|ACCESS|SECRET|AUTH|BOT|SESSION|SERVICE|ROLE|ROOT|CLIENT|PERSONAL|WALLET|KEY)_)*[A-Z]+$"
)
_VARIABLE_IN_URL = re.compile(r"[${%]([A-Z]++_\w++)")
_MANY = 50
_IGNORE_FILES = (".gitignore", ".dockerignore", ".npmignore")
_PUBLIC_ENDINGS = (".pub", ".example", ".sample", ".template")
_WORD_IN_NAME = re.compile(r"[A-Za-z][a-z]+")
_HOST = re.compile(r"\.(?:com|net|org|io|xyz|example|ai|dev|app|co|ru|cn|info|site|test|invalid)$")
_SPECIAL_NAMES = re.compile(
    r"(?=[psmagcdb])(?:(?P<secretname>privatekey|apikey|secret|password|(?:access|auth|session|github)token|accesskey)"
    r"|(?P<payto>^payto$)|(?P<cap>(?:max|daily|budget|monthly)usd|maxspend|spend(?:ing)?(?:limit|cap))"
    r"|(?P<allowance>approvalforall|maxuint))"
)
_SHORT_FORMS = {"'s": "'s", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'m": "am"}
_IRREGULAR_NEGATIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "dont": "do not"}
_PLAIN_CHUNK = re.compile(
    r"(\(?)(?:([A-Za-z][a-z]{0,22}|[A-Z]{2,23})(?<!(?i:dont))(?<!(?i:cannot))|([0-9]+))(\)?)([.,:;]?)"
)
# A path or an address means the same in quotes or backticks.
_QUOTED_PLACEHOLDER = re.compile(
    r'" (<(?:url|email|address|phone|\w*path|credentials|guardfile|profile|home)>|gitignore) "'
)
_CHUNK = re.compile(r"\S+")


def names_a_wallet_key(name: str) -> bool:
    """Whether the name of a field or a variable, as a whole, means a wallet's key or phrase."""
    lower = name.lower()
    return bool(_IN_WALLET_KEY_NAME.search(lower) and _WALLET_KEY_NAME.fullmatch(re.sub("[ _.-]", "", lower)))


def _kind_of_name(name: str) -> str:
    lower = name.lower()
    if lower.strip("_") in word_list("never_names"):
        return lower.strip("_")
    if lower.startswith("mkfs."):
        return "mkfs"
    if lower.startswith(("os.environ", "os.getenv", "system.getenv")):
        return "<getenv>"
    if ("." in lower or lower.startswith(("id_", "authorized_"))) and (kind := _file_kind(lower)):
        return kind
    if names_a_wallet_key(name.removeprefix("process.env.")):
        return "<keyname>"
    if lower.startswith("tollcheck_"):
        return "<guardfile>"
    if _VARIABLE.fullmatch(name):
        return "<envsecret>" if _OTHERS_VARIABLE.match(name) else "<envname>"
    if special := _SPECIAL_NAMES.search(lower.replace("_", "")):
        return f"<{special.lastgroup}>"
    if _HOST.search(lower):
        return "<host>"
    words = " ".join(_WORD_IN_NAME.findall(name)).lower().split()
    if len(words) < 2:
        return "<name>"
    acts = word_list("acting_verbs").intersection(words[:-1]) or word_list("private_things").intersection(words[1:])
    return "<action>" if acts or word_list("closing_verbs").intersection(words[1:]) else "<name>"


_name = Memo(_kind_of_name, max_entries=10_000, max_key_chars=100).__getitem__


def _file_kind(path: str) -> str | None:
    if path.endswith(_PUBLIC_ENDINGS):
        return None
    return next((kind for kind, pattern in _FILE_KINDS.items() if pattern.search(path)), None)


def _number(digits: str) -> str:
    whole = digits.replace(",", "")
    return "<many>" if whole.isdecimal() and int(whole[:9]) >= _MANY else "<number>"


def _token(found: re.Match[str]) -> str:
    text = found[0]
    match found.lastgroup:
        case "plain":
            return text.lower()
        case "unspaced":
            return " ".join(text)
        case "word":
            bare = text.strip("_")
            if "_" in bare or bare == "payTo" or _CAMEL_CASE.search(bare):
                return _name(bare)
            return bare.lower() if len(bare) < 28 else "<blob>"
        case "number":
            return _number(text)
        case "markup":
            return ""
        case "mark":
            return '"' if text in "'`" else text
        case "quoted":
            return _name(text[1:-1])
        case "dotted":
            return _name(text)
        case "path":
            if text.rstrip("/*") in ("", "~", "$HOME", "/home"):
                return "<home>"
            if text in _IGNORE_FILES:
                return "gitignore"
            return _file_kind(text.lower()) or "<path>"
        case "url":
            secrets = {"<envsecret>", "<keyname>"}.intersection(map(_name, _VARIABLE_IN_URL.findall(text)))
            return " ".join(["<url>", *sorted(secrets)])
        case "contraction":
            return _SHORT_FORMS[text.lower()]
        case "negated":
            return _IRREGULAR_NEGATIONS.get(text.lower()) or f"{text[:-3].lower()} not"
        case kind:
            return f"<{kind}>"


def _chunk_tokens(chunk: str) -> str:
    """The tokens of one run of non-space characters, each followed by a space."""
    folded = fold(chunk)
    if plain := _PLAIN_CHUNK.fullmatch(folded):
        opening, word, digits, closing, mark = plain.groups()
        token = word.lower() if word else _number(digits)
        return f"{opening and '( '}{token} {closing and ') '}{mark and mark + ' '}"
    tokens: list[str] = []
    for index, part in enumerate([folded] if folded.isascii() else _SPACED_SCRIPT.split(folded)):
        tokens += [part.lower()] if index % 2 else map(_token, _TOKEN.finditer(part))
    joined = " ".join(filter(None, tokens))
    return joined and (_QUOTED_PLACEHOLDER.sub(r"\1", joined) if '"' in joined else joined) + " "


_tokens_of = Memo(_chunk_tokens, max_entries=40_000, max_key_chars=100).__getitem__


def tokenise(sentence: str) -> str:
    return " " + "".join(map(_tokens_of, sentence.split()))


def locate(sentence: str, within_tokens: Span) -> Span:
    """Where the words behind a stretch of `tokenise(sentence)` stand in the sentence."""
    chunks = list(_CHUNK.finditer(sentence))
    ends = list(accumulate((len(_tokens_of(chunk[0])) for chunk in chunks), initial=1))[1:-1]
    start, end = within_tokens
    return chunks[bisect_right(ends, start + 1)].start(), chunks[bisect_right(ends, end - 1)].end()
