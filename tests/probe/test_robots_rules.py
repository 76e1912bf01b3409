import pytest

from tollcheck.probe.prober import robots_lines
from tollcheck.probe.robots.matcher import RobotsRules

ALL = "User-agent: *\n"
CASES = {
    "empty file": ("", "/a", True),
    "the lines that we publish": (robots_lines("TollcheckBot"), "/a", False),
    "empty Disallow": (ALL + "Disallow:", "/a", True),
    "rule before any group": ("Disallow: /\n" + ALL + "Disallow: /b", "/a", True),
    "byte-order mark": ("\ufeff" + ALL + "Disallow: /", "/a", False),
    "CR line ends": ("User-agent: *\rDisallow: /a\rDisallow: /b", "/b", False),
    "no other line ends": (ALL + "Disallow: /\n# note\u2028Allow: /a", "/a", False),
    "comments": ("User-agent: * # all\nDisallow: /a # not a", "/a", False),
    "case of names": ("USER-AGENT : tollcheckBOT\nDISALLOW : /", "/a", False),
    "misspelt and without colons": ("useragent *\ndissalow /a:b", "/a:b", False),
    "name with a version": ("User-agent: TollcheckBot/1.0\nDisallow: /", "/a", False),
    "start of our name": ("User-agent: Tollcheck\nAllow: /\n" + ALL + "Disallow: /", "/a", False),
    "end of our name": ("User-agent: Bot\nDisallow: /", "/a", True),
    "longer name": ("User-agent: TollcheckBot2\nAllow: /\n" + ALL + "Disallow: /", "/a", False),
    "word in our URL": ("User-agent: x402\nDisallow: /", "/a", True),
    "our group wins": (ALL + "Disallow: /\nUser-agent: TollcheckBot\nDisallow:", "/a", True),
    "merged groups": (ALL + "Disallow: /a\nUser-agent: x\nDisallow: /c\n" + ALL + "Disallow: /b", "/b", False),
    "another's group": (ALL + "Disallow: /a\nUser-agent: x\nDisallow: /c", "/c", True),
    "blank line in a group": (ALL + "\nUser-agent: x\n\nDisallow: /", "/a", False),
    "unknown record in a group": (ALL + "Crawl-delay: 1\nUser-agent: x\nDisallow: /", "/a", False),
    "longest Allow": (ALL + "Disallow: /a\nAllow: /a/b", "/a/b/c", True),
    "longest Disallow": (ALL + "Allow: /a\nDisallow: /a/b", "/a/b/c", False),
    "tie": (ALL + "Disallow: /a\nAllow: /a", "/a", True),
    "index page": (ALL + "Disallow: /d/\nAllow: /d/index.html", "/d/", False),
    "case of paths": (ALL + "Disallow: /A", "/a", True),
    "query": (ALL + "Disallow: /*?key=", "/a?key=1", False),
    "anchor": (ALL + "Disallow: /*.json$", "/a.json", False),
    "past the anchor": (ALL + "Disallow: /*.json$\nDisallow: /a$", "/a.json?x", True),
    "pieces do not overlap": (ALL + "Disallow: /ab*ba$", "/aba", True),
    "escaped star": (ALL + "Disallow: /a%2A", "/a*", False),
    "unreserved escape": (ALL + "Disallow: /~a", "/%7e%61", False),
    "escaped slash": (ALL + "Disallow: /a/b", "/a%2Fb", True),
    "non-ASCII": (ALL + "Disallow: /é", "/%c3%a9", False),
    "braces": (ALL + "Disallow: /%7Bid%7D", "/{id}", False),
    "dot segments": (ALL + "Disallow: /private", "/open/%2e%2e/private", False),
    "many wildcards": (ALL + "Disallow: /" + "*a" * 2000 + "b$", "/" + "a" * 7000, True),
}


@pytest.mark.parametrize(("text", "path", "allowed"), CASES.values(), ids=CASES)
def test_rules(text, path, allowed):
    assert RobotsRules(text.encode(), "TollcheckBot").allows(path) is allowed


def test_bytes_that_are_not_utf8_cost_no_other_line():
    rules = RobotsRules(b"User-agent: *\nDisallow: /\xe9\n\xff\xfe\nDisallow: /a", "TollcheckBot")
    assert [rules.allows(path) for path in ("/%E9", "/a", "/b")] == [False, False, True]


@pytest.mark.parametrize("mark", [b"\xef", b"\xef\xbb", b"\xbb\xbf", b"\xef\xbb\xbf"])
def test_a_byte_order_mark_that_is_cut_short_costs_no_group(mark):
    assert not RobotsRules(mark + b"User-agent: *\nDisallow: /", "TollcheckBot").allows("/a")
