"""The command line, and the writing of the files."""

from __future__ import annotations

import argparse
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from plotting import drawing, errors, heatmaps, page, phases, rates, records, scaling, speedups
from plotting.drawing import Chart
from plotting.records import BadInputError, Records

# A name for files, what finds the charts, a heading and an explanation.
KINDS: list[tuple[str, Callable[[Records], Iterable[Chart]], str, str]] = [
    ("rate", rates.charts, "Rate", "LAPACK's flop count over the total time."),
    ("speedup", speedups.charts, "Speed-up", "Above 1, the engine named first is the faster."),
    ("tiles", heatmaps.charts, "Grid by tile", "± is half the range of the repetitions."),
    ("strong", scaling.strong_charts, "Strong scaling", "One problem on more and more ranks."),
    ("weak", scaling.weak_charts, "Weak scaling", "The memory of a rank stays the same."),
    ("phases", phases.charts, "Time by phase", "The whiskers are those of the total."),
    ("errors", errors.charts, "Errors", "An exact answer lies at 1e-05, and a NaN at 100000."),
]
FORMATS = ["png", "svg"]
PAGE = "index.html"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Draws what the records allow, as PNG and SVG, with one HTML page."
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="records")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="made if need be")
    parser.add_argument(
        "--most", type=int, default=24, metavar="N", help="pictures of each kind (24)"
    )
    parser.add_argument("--format", choices=FORMATS, help="only this one")
    arguments = parser.parse_args()
    if arguments.most < 1:
        parser.error("--most must be 1 or more")
    return arguments


def remove_earlier_plots(folder: Path) -> None:
    """Those that the folder's page lists, so that none outlives its records."""
    if not (folder / PAGE).exists():
        return
    earlier = (folder / PAGE).read_text(encoding="utf-8", errors="replace")
    if page.TITLE not in earlier:
        raise BadInputError(f"{folder / PAGE} is not a page of plots, and is not overwritten")
    for name in re.findall(r'href="([a-z0-9-]+\.(?:png|svg))"', earlier):
        (folder / name).unlink(missing_ok=True)


def save(chart: Chart, stem: Path, formats: list[str]) -> None:
    unsigned = {"png": ["Software"], "svg": ["Date", "Creator"]}
    figure = drawing.render(chart)
    for ending in formats:
        figure.savefig(f"{stem}.{ending}", metadata=dict.fromkeys(unsigned[ending]))
        figure.set_layout_engine("none")  # the layout is done, and is most of the time


def fullest(charts: list[Chart], most: int) -> list[int]:
    """Their places, in order. The benchmarks take turns, so that none crowds out the others."""
    turns: Counter[str] = Counter()
    ranked: list[tuple[int, int, int]] = []
    for k in sorted(range(len(charts)), key=lambda k: -len(charts[k].cases)):
        bench = charts[k].cases[0].bench
        ranked.append((turns[bench], len(ranked), k))
        turns[bench] += 1
    return sorted(k for _, _, k in sorted(ranked)[:most])


def draw_all(found: Records, folder: Path, most: int, formats: list[str]) -> list[page.Section]:
    sections = []
    for name, find_charts, heading, explanation in KINDS:
        charts = list(find_charts(found))
        kept = fullest(charts, most)
        section = page.Section(name, heading, explanation, left_out=len(charts) - len(kept))
        for number, index in enumerate(kept, start=1):
            chart = charts[index]
            bench = re.sub("[^a-z0-9]+", "-", chart.cases[0].bench.lower())[:40]
            stem = f"{name}-{bench}-{number}"
            save(chart, folder / stem, formats)
            section.pictures.append((stem, chart.title))
        if section.left_out:
            print(f"plot: left out {section.left_out} of {heading}; see --most", file=sys.stderr)
        if kept:
            sections.append(section)
    return sections


def plot(files: list[Path], folder: Path, most: int, formats: list[str]) -> None:
    found = records.read(files)
    if not found.cases:
        raise BadInputError(f"{', '.join(map(str, files))}: there is no case to draw")
    folder.mkdir(parents=True, exist_ok=True)
    remove_earlier_plots(folder)
    sections = draw_all(found, folder, most, formats)
    text = page.html([file.name for file in files], found.cases, sections, formats)
    (folder / PAGE).write_text(text, encoding="utf-8", errors="replace")
    print(f"{sum(len(section.pictures) for section in sections)} pictures in {folder / PAGE}")


def main() -> int:
    arguments = parse_arguments()
    drawing.apply_style()
    warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG keeps such text as text
    try:
        formats = [arguments.format] if arguments.format else FORMATS
        plot(arguments.files, arguments.out, arguments.most, formats)
    except (BadInputError, OSError) as error:
        print(f"plot: {error}", file=sys.stderr)
        return 2
    return 0
