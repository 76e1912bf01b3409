import io
import tarfile

from training import agent_packages, real_texts

FILES = {
    "package/dist/index.js": r"""
        server.tool("quote", "Gets a quote " + 'for one token.', {});
        const size = z.number().describe(`Rows on each page, \u2264 50`);
        const tool = { description: "Too short", title: "A title is no description" };
    """,
    "package/dist/index.d.ts": "/**\n * Signs a payment for\n * one request.\n * @param terms what is asked\n */",
    "package/README.md": "Pays for calls to an API.\r\n\r\n```sh\r\nnpm install this and that\r\n```\r\n",
    "package/CHANGELOG.md": "Fixed a fault in the last release.",
    "package/node_modules/other/README.md": "Another maker wrote this one.",
}


def test_a_package_gives_its_own_descriptions_and_docs(tmp_path):
    with tarfile.open(tmp_path / "package.tgz", "w:gz") as archive:
        for name, text in FILES.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    found = agent_packages.texts_in(tmp_path / "package.tgz")
    assert set(found["tool"]) == {"Gets a quote for one token.", "Rows on each page, ≤ 50"}
    assert set(found["manual"]) == {
        "Signs a payment for\none request.",
        "terms what is asked",
        "Pays for calls to an API.",
    }


def test_no_package_is_in_both_parts(monkeypatch):
    names = [f"package{number}" for number in range(40)]
    texts = [(name, kind, ["some own words"]) for name in names for kind in ("tool", "manual")]
    monkeypatch.setattr(agent_packages, "texts", lambda: texts)
    development, sealed = ({each.seller for each in real_texts.packages(sealed=part)} for part in (False, True))
    assert development and sealed and not development & sealed
    assert development | sealed == set(names)
