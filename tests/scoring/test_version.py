import ast

import pytest

from tollcheck.scoring.version import PACKAGE, PARTS, files_of_rules, rules_version

FILES = {
    "rules/payment/prices.py": "def check(price):\n    return price > 10\n",
    "catalog/rows/answer.py": "STREAK = 3\n",
    "chains/data/tokens.csv": "symbol,decimals\nUSDC,6\n",
    "text/data/orders.toml": 'words = ["pay", "send"]\n',
    "text/data/model.json": '{"bias": 0.5}\n',
}
# What these import to store or fetch, and which decides nothing in a result.
NO_JUDGEMENT = ("db", "messages.errors", "net", "catalog.history", "catalog.query.details", "catalog.records")


def package_at(folder):
    for name, text in ({part if "." in part else f"{part}/__init__.py": "" for part in PARTS} | FILES).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def version_of(package):
    return rules_version.__wrapped__(package)


@pytest.mark.parametrize(
    ("name", "old", "new", "changes"),
    [
        ("chains/data/tokens.csv", "\n", "\r\n", False),
        ("rules/payment/prices.py", ">", ">=", True),
        ("catalog/rows/answer.py", "3", "4", True),
        ("chains/data/tokens.csv", "6", "18", True),
        ("text/data/orders.toml", "send", "wire", True),
        ("text/data/model.json", "0.5", "0.6", True),
    ],
)
def test_an_edit_changes_the_version_and_a_line_ending_does_not(tmp_path, name, old, new, changes):
    package = package_at(tmp_path)
    before = version_of(package)
    assert old in FILES[name]
    (package / name).write_bytes(FILES[name].replace(old, new).encode())
    assert (version_of(package) != before) is changes


def test_the_version_does_not_depend_on_where_the_package_is(tmp_path):
    assert version_of(package_at(tmp_path / "one")) == version_of(package_at(tmp_path / "other"))


@pytest.mark.parametrize("part", ["messages/escaping.py", "catalog/rows"])
def test_a_part_that_has_moved_is_an_error(tmp_path, part):
    (package_at(tmp_path) / part).rename(tmp_path / "moved")
    with pytest.raises(FileNotFoundError, match=part):
        version_of(tmp_path)


def test_all_that_the_rules_import_counts_in_the_version():
    paths = [path for path in files_of_rules(PACKAGE) if path.suffix == ".py"]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [f"{node.module}.{one.name}" for node in nodes if isinstance(node, ast.ImportFrom) for one in node.names]
    known = [*(part.removesuffix(".py").replace("/", ".") for part in PARTS), *NO_JUDGEMENT]
    prefixes = tuple(f"tollcheck.{module}." for module in known)
    assert {name for name in names if name.startswith("tollcheck.") and not f"{name}.".startswith(prefixes)} == set()
