"""The page around a report, and its pieces. Plain `str` is always escaped; `Html` is markup."""

import logging
from collections.abc import Iterable, Sequence
from html import escape

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; max-width: 1080px; margin: 2em auto;
  padding: 0 1em; }
h1 { font-size: 1.7em; margin-bottom: .2em; }
h2 { font-size: 1.2em; margin-top: 2em; border-bottom: 1px solid #ddd; }
table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: .25em 1.4em .25em 0; }
tr + tr { border-top: 1px solid #eee; }
td:nth-child(-n+2) { white-space: nowrap; }
li, .card { overflow-wrap: anywhere; }
img { max-width: 100%; }
svg { display: block; width: 100%; }
.map { background: #f7f7f5; border-radius: 6px; fill: none; stroke-linejoin: round;
  stroke-linecap: round; margin-bottom: .5em; }
.map text, .hours text { fill: #444; stroke: none; }
.map .badge rect { stroke: white; }
.map .badge text { fill: white; font-size: 12px; font-weight: 600; text-anchor: middle; }
.dots { stroke-width: 4; stroke-linecap: round; stroke-opacity: .6; }
.lead { font-size: 1.1em; }
.key { display: flex; flex-wrap: wrap; gap: .1em 1.4em; padding: 0; font-size: .9em; }
.key li { display: flex; align-items: center; gap: .5em; }
.key svg { width: 24px; height: 8px; flex: none; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(230px, 1fr)); gap: 1.4em; }
.card { content-visibility: auto; contain-intrinsic-size: auto 400px; break-inside: avoid; }
.card h3 { font-size: 1em; margin: 0; }
.card p { margin: 0; font-size: .9em; color: #555; }
.warning { color: #8a4b00; font-weight: 600; }
"""
# The browser itself then refuses to fetch or run anything.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


class Html(str):
    pass


def tag(name: str, *children: str, **attributes: object) -> Html:
    """An attribute's underscores become hyphens, and a last one is dropped (`class_`)."""
    opening = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
    )
    if name in ("img", "meta"):
        return Html(f"<{name}{opening}>")
    inner = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    return Html(f"<{name}{opening}>{inner}</{name}>")


def section(heading: str, *children: str) -> Html:
    return tag("section", tag("h2", heading), *children)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    heads = tag("tr", *(tag("th", cell) for cell in header))
    return tag("table", heads, *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))


def log_section(messages: Iterable[tuple[int, str]]) -> Html:
    items = [
        tag("li", text, class_="warning" if level >= logging.WARNING else "note")
        for level, text in messages
    ]
    return section("What was read, dropped and chosen", tag("ul", *items))


def page(title: str, *children: str) -> str:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=POLICY),
        Html('<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'),
        tag("title", f"{title} · TrajLab"),
        tag("style", Html(STYLE)),
    )
    return "<!DOCTYPE html>\n" + tag(
        "html", head, tag("body", tag("h1", title), *children), lang="en"
    )
