"""The HTML page."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from html import escape

from plotting import grouping
from plotting.records import Case

TITLE = "<title>Tilemark results</title>"  # also how a folder's page is known as ours
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd }
nav a { margin-right: 1em; white-space: nowrap }
figure { margin: 1.5rem 0 } img { width: 100% } figcaption { text-align: right; font-size: 13px }
table { border-collapse: collapse; width: 100%; font-size: 13px }
th, td { text-align: left; vertical-align: top; padding: .3em .6em; border-top: 1px solid #eee }
th, td:first-child { white-space: nowrap }
#failed h2, #failed td:first-child { color: #d7191c }
"""


@dataclass
class Section:
    name: str
    heading: str
    explanation: str
    pictures: list[tuple[str, str]] = field(default_factory=list)  # file stem, title
    left_out: int = 0


def table(headings: list[str], rows: list[list[str]]) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows)
    return f"<table>\n<tr>{head}</tr>\n" + "".join(f"<tr>{row}</tr>\n" for row in body) + "</table>"


def case_name(case: Case) -> str:
    layout = [(name, case.params[name]) for name in ("grid", "nb", "ranks") if name in case.params]
    return f"{case.engine} on the {case.device}: " + grouping.in_words(
        [*grouping.problem(case), *layout]
    )


def failures(cases: list[Case]) -> str:
    rows = [[case.status, case_name(case), case.reason] for case in cases if case.failed]
    if not rows:
        return ""
    listing = table(["status", "case", "reason"], rows)
    return f'<section id="failed"><h2>Failed cases</h2>\n{listing}</section>'


def figure_html(stem: str, title: str, formats: list[str]) -> str:
    links = " ".join(f'<a href="{stem}.{ending}">{ending.upper()}</a>' for ending in formats)
    return (
        f'<figure><img src="{stem}.{formats[-1]}" alt="{escape(title)}">\n'
        f"<figcaption>{links}</figcaption></figure>\n"
    )


def section_html(section: Section, formats: list[str]) -> str:
    figures = "".join(figure_html(stem, title, formats) for stem, title in section.pictures)
    more = f"<p>{section.left_out} more were left out; see --most.</p>" if section.left_out else ""
    return (
        f'<section id="{section.name}"><h2>{section.heading}</h2>\n'
        f"<p>{section.explanation}</p>\n{figures}{more}</section>\n"
    )


def html(sources: list[str], cases: list[Case], sections: list[Section], formats: list[str]) -> str:
    counts = ", ".join(f"{n} {name}" for name, n in Counter(c.status for c in cases).items())
    setups = dict.fromkeys((case.engine, case.hardware, case.libraries) for case in cases)
    links = "\n".join(f'<a href="#{each.name}">{each.heading}</a>' for each in sections)
    return f"""<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
{TITLE}
<style>{STYLE}</style>
<h1>Tilemark results</h1>
<p>{len(cases)} cases from {escape(", ".join(sources))}: {escape(counts)}.
A point is the median of the best grid and tile, and its whiskers reach the fastest and the slowest
repetition.</p>
<nav>{links}</nav>
{failures(cases)}
{"".join(section_html(each, formats) for each in sections)}
<h2>Hardware and libraries</h2>
{table(["engine", "hardware", "libraries"], [list(setup) for setup in setups])}
</html>
"""
