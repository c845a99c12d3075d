"""Time by phase: a stacked bar for each engine on each problem."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plotting import drawing, grouping
from plotting.drawing import Chart
from plotting.records import Case, Records

LAST_LABEL = 108  # percent; a longer whisker runs on behind its label
BLANK = {"color": "white", "pad": 0}

Bar = tuple[Case, float]  # and the seconds that fill the width


def parts_of(case: Case) -> list[str]:
    """An engine that times no stages has only its total."""
    return [name for name in case.phases if name != "total"] or list(case.phases)


def draw_bar(axes: Axes, row: int, bar: Bar, phases: list[str]) -> None:
    case, width = bar
    if not case.is_result:
        drawing.mark_failed_row(axes, row, case.status)
        return
    start = 0.0
    for index, name in enumerate(phases):
        share = 100 * case.phases[name].median / width if name in parts_of(case) else 0
        colour = drawing.PALETTE[index % len(drawing.PALETTE)]
        axes.barh(row, share, left=start, color=colour, label=drawing.printable(name))
        start += share
    total = case.total
    low, high = 100 * total.fastest / width, 100 * total.slowest / width
    axes.plot([low, high], [row, row], "|-", color=drawing.GUIDE, linewidth=0.8, markersize=5)
    note = f" (done by {case.handed_to})" if case.handed_to else ""
    text = drawing.printable(f"{1e3 * total.median:,.4g} ms{note}")
    axes.text(
        1.5 + max(start, min(high, LAST_LABEL)), row, text, va="center", fontsize=8.5, bbox=BLANK
    )


def draw(bars: list[Bar], common: grouping.Problem, figure: Figure) -> None:
    axes = figure.subplots()
    cases = [case for case, _ in bars]
    phases = list(dict.fromkeys(name for case in cases for name in parts_of(case)))
    labels = []
    for row, bar in enumerate(bars):
        draw_bar(axes, row, bar, phases)
        own = grouping.in_words(item for item in grouping.problem(bar[0]) if item not in common)
        labels.append([f"{own}{': ' if own else ''}{grouping.contestant_name(bar[0], cases)}"])
    drawing.label_rows(axes, labels)
    axes.set_xlim(0, 130)
    axes.set_xticks(range(0, 101, 25))
    axes.set_xlabel("% of the longest median on that problem")
    drawing.add_legend(axes)


def bars_of(cases: list[Case]) -> list[Bar]:
    shown = grouping.representatives(cases)
    width = max((case.total.median for case in shown if case.is_result), default=1)
    return [(case, width) for case in shown]


def charts(records: Records) -> Iterator[Chart]:
    for cases in grouping.grouped(records.cases, lambda case: case.bench).values():
        problems = grouping.grouped(cases, grouping.problem).values()
        for bars in drawing.in_pages([bar for group in problems for bar in bars_of(group)]):
            shown = [case for case, _ in bars]
            if not any(case.is_result and len(case.phases) > 2 for case in shown):
                continue
            each = [grouping.problem(case) for case in shown]
            common = tuple(item for item in each[0] if all(item in other for other in each))
            title = f"Time by phase: {grouping.in_words(common)}"
            yield Chart(title, shown, partial(draw, bars, common), 1.9 + 0.3 * len(bars))
