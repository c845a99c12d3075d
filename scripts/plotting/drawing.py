"""What all the pictures share: the frame, colours, points with their spread, and failure marks."""

from __future__ import annotations

import textwrap
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from plotting.records import Case

# Okabe and Ito's colours, which colour-blind readers can tell apart. Red is kept for failures.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#7f7f7f", "#8c6d31", "#5e3c99")
KNOWN_ENGINES = ("native", "cusolver", "cusolvermp", "scalapack", "mixed", "lapack")
FAILED = "#d7191c"
GUIDE = "#333333"
MARKERS = "osD^vP<>"
MOST_TICKS = 10
MOST_ROWS = 24
Row = TypeVar("Row")

STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "savefig.dpi": 110,
    "font.sans-serif": ["DejaVu Sans"],  # an SVG repeats this list for each text
    "svg.fonttype": "none",
    "svg.hashsalt": "tilemark",  # the same records give the same file
    "text.parse_math": False,  # a $ in a name is a $
}


@dataclass(frozen=True)
class Chart:
    """A picture that is not drawn yet."""

    title: str
    cases: list[Case]
    draw: Callable[[Figure], None]
    height: float = 4.4


class Spread(NamedTuple):
    middle: float
    low: float
    high: float


def apply_style() -> None:
    mpl.rcParams.update(STYLE)


def printable(text: str) -> str:
    """An SVG file cannot hold control characters, and a legend drops what starts with _."""
    shown = "".join(char if char.isprintable() else "\ufffd" for char in text)
    return f"\u200b{shown}" if shown.startswith("_") else shown


def caveats(cases: Sequence[Case]) -> list[str]:
    shared = sorted({case.shared for case in cases if case.shared})
    notes = [f"Where ranks shared {what}, the times say nothing about scaling." for what in shared]
    if any(case.status == "unchecked" for case in cases):
        notes.append("Includes times whose results were not checked.")
    if failures := sum(case.failed for case in cases):
        notes.append(f"{failures} failed {'case is' if failures == 1 else 'cases are'} marked red.")
    return notes


def render(chart: Chart) -> Figure:
    figure = Figure(figsize=(8.6, chart.height), layout="constrained")
    hardware = ", ".join(dict.fromkeys(case.hardware for case in chart.cases))
    lines = [chart.title, " ".join([f"On {hardware}.", *caveats(chart.cases)])]
    wrapped = [part for line in lines for part in textwrap.wrap(printable(line), 108)]
    figure.suptitle("\n".join(wrapped), x=0.01, ha="left", fontsize=10)
    chart.draw(figure)
    return figure


def colours(cases: Iterable[Case]) -> dict[str, str]:
    """An engine keeps its colour from picture to picture, unless two would then share one."""
    engines = sorted({case.engine for case in cases})
    chosen = {name: colour for name, colour in zip(KNOWN_ENGINES, PALETTE) if name in engines}
    for name in engines:
        start = zlib.crc32(name.encode()) % len(PALETTE)
        order = PALETTE[start:] + PALETTE[:start]
        chosen.setdefault(name, next((c for c in order if c not in chosen.values()), order[0]))
    return chosen


def ratio(above: Case, below: Case, scale: float = 1) -> Spread:
    """One total time over another; the ends pair the fastest repetition with the slowest."""
    a, b = above.total, below.total
    return Spread(
        scale * a.median / b.median, scale * a.fastest / b.slowest, scale * a.slowest / b.fastest
    )


def draw_series(
    axes: Axes, points: Sequence[tuple[float, Spread, Case]], label: str, colour: str, variant: int
) -> None:
    """A line with whiskers. A hollow point shared hardware, or is the work of another library."""
    if not points:
        return
    marker = MARKERS[variant % len(MARKERS)]
    shared = any(case.shared for _, _, case in points)
    axes.errorbar(
        [x for x, _, _ in points],
        [y.middle for _, y, _ in points],
        yerr=[[y.middle - y.low for _, y, _ in points], [y.high - y.middle for _, y, _ in points]],
        color=colour,
        marker=marker,
        markersize=5,
        linestyle=":" if shared else "-",
        elinewidth=0.8,
        capsize=2.5,
        label=printable(label),
    )
    for x, y, case in points:
        if case.shared or case.handed_to:
            note = f"ranks shared {case.shared}" if case.shared else f"done by {case.handed_to}"
            hollow = printable(f"hollow: {note}")
            axes.plot(x, y.middle, marker, color=colour, mfc="white", ms=5, zorder=3, label=hollow)


def mark_failures(axes: Axes, cases: Iterable[Case], place: Callable[[Case], float]) -> None:
    """On the bottom edge, where no result lies."""
    marks: dict[str, set[float]] = {}
    for case in cases:
        if case.failed:
            marks.setdefault(f"{case.engine}: {case.status}", set()).add(place(case))
    for row, (label, places) in enumerate(marks.items()):
        axes.plot(
            sorted(places),
            [0] * len(places),
            "xX+P"[row % 4],
            color=FAILED,
            markersize=8,
            clip_on=False,
            transform=axes.get_xaxis_transform(),
            label=printable(label),
        )


def mark_failed_row(axes: Axes, row: int, text: str) -> None:
    place = axes.get_yaxis_transform()
    axes.text(0.01, row, printable(text), transform=place, va="center", color=FAILED)


def log_x(axes: Axes, label: str, values: Iterable[int]) -> None:
    """Ticks at the values themselves, as far as they have room."""
    wanted = sorted(set(values))
    room = (wanted[-1] / wanted[0]) ** (1 / (MOST_TICKS + 1))
    ticks = wanted[:1]
    for value in wanted[1:]:
        if value >= ticks[-1] * room:
            ticks.append(value)
    axes.set_xscale("log")
    axes.set_xticks(ticks, [str(tick) for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(wanted[0] / 1.15, wanted[-1] * 1.15)
    axes.set_xlabel(label)


def log_y(axes: Axes) -> None:
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.yaxis.set_minor_formatter(
        FuncFormatter(lambda y, _: f"{y:g}" if high < 100 * low and f"{y:e}"[0] in "235" else "")
    )


def in_pages(rows: list[Row]) -> list[list[Row]]:
    return [rows[first : first + MOST_ROWS] for first in range(0, len(rows), MOST_ROWS)]


def label_rows(axes: Axes, labels: Sequence[Sequence[str]]) -> None:
    """For horizontal bars, from the top. Each label is some lines."""
    texts = ["\n".join(textwrap.fill(printable(line), 56) for line in label) for label in labels]
    axes.set_yticks(range(len(labels)), texts, fontsize=8.5)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.grid(visible=False, axis="y")


def add_legend(axes: Axes, *others: Axes) -> None:
    """To the right of `axes`, with each label once, and the series before the notes."""
    handles: dict[str, Artist] = {}
    for each in (axes, *others):
        pairs = zip(*each.get_legend_handles_labels())
        for handle, label in sorted(pairs, key=lambda pair: not isinstance(pair[0], tuple)):
            handles.setdefault(textwrap.fill(label, 34), handle)
    axes.legend(list(handles.values()), list(handles), loc="upper left", bbox_to_anchor=(1.01, 1))
