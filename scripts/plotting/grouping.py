"""Which cases belong in one picture, and what to call them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import PurePath
from typing import TypeVar

from plotting.records import Case

Key = TypeVar("Key", bound=Hashable)
Problem = tuple[tuple[str, object], ...]

SIZES = ("m", "n", "batch")

# Choices of how to solve a problem. A point in a plot is the best of them.
METHOD = frozenset(
    {"grid", "order", "nb", "mb", "nb_b", "mb_b", "rsrc", "csrc", "work_tile", "comm", "ranks"}
    | {"nb_z", "mb_z", "check", "tolerance"}
)

# Values that a title leaves out.
USUAL = (
    {"seed": 1, "cond": 1000, "nrhs": 1, "trans": "N", "matrix": "file"}
    | {"vectors": "yes", "generalized": 0}
    | dict.fromkeys(("ia", "ja", "ib", "jb", "iz", "jz"), 1)
)


def grouped(cases: Iterable[Case], key: Callable[[Case], Key]) -> dict[Key, list[Case]]:
    groups: dict[Key, list[Case]] = {}
    for case in cases:
        groups.setdefault(key(case), []).append(case)
    return groups


def problem(case: Case, without: Iterable[str] = ()) -> Problem:
    """A square matrix has no m, so that sizes of one shape differ in n alone."""
    dropped = METHOD.union(without, ["m"] if case.params.get("m") == case.n else [])
    params = ((name, value) for name, value in case.params.items() if name not in dropped)
    return (("bench", case.bench), *params)


def in_words(params: Iterable[tuple[str, object]]) -> str:
    words = []
    for name, value in params:
        if name == "bench":
            words.append(f"tm-{value}")
        elif name == "generalized" and value:
            words.append(name)
        elif name in ("file", "rhs", "file_b"):
            words.append(PurePath(str(value)).name)
        elif not name.endswith("_hash") and USUAL.get(name) != value:
            words.append(f"{name} {value:g}" if isinstance(value, float) else f"{name} {value}")
    return ", ".join(words)


def counted(ranks: int) -> str:
    return f"{ranks} rank{'' if ranks == 1 else 's'}"


def contestant(case: Case) -> tuple[str, str, int, str]:
    return (case.engine, case.hardware, case.ranks, case.shared)


def contestant_name(case: Case, among: list[Case]) -> str:
    """The engine, with whatever tells it from the others in the picture."""
    name = case.engine
    if len({other.hardware for other in among}) > 1:
        one_of_a_kind = len({o.hardware for o in among if o.device == case.device}) == 1
        name += f" on {f'the {case.device.upper()}' if one_of_a_kind else case.hardware}"
    if case.shared:
        return f"{name} ({counted(case.ranks)} sharing {case.shared})"
    return f"{name} ({counted(case.ranks)})" if case.ranks > 1 else name


def best(cases: Iterable[Case]) -> Case | None:
    """The fastest result; an unchecked one only if none was checked."""
    results = (case for case in cases if case.is_result)
    return min(results, key=lambda case: (case.status != "pass", case.total.median), default=None)


def representatives(cases: list[Case]) -> list[Case]:
    """Of one problem: each contestant's best result or, if it has none, a failure of its."""
    groups = grouped(cases, contestant).values()
    chosen = (best(group) or next((c for c in group if c.failed), None) for group in groups)
    return [case for case in chosen if case]


def best_by(cases: Iterable[Case], place: Callable[[Case], int]) -> list[Case]:
    """The best at each place that has a result, in order."""
    winners = (best(group) for _, group in sorted(grouped(cases, place).items()))
    return [case for case in winners if case]


def by_rank_count(cases: list[Case]) -> list[list[Case]]:
    """The engines that ran on one rank alone join every group, as something to compare with."""
    spread = {case.engine for case in cases if case.ranks > 1}
    lone = [case for case in cases if case.engine not in spread]
    groups = grouped((case for case in cases if case.engine in spread), lambda case: case.ranks)
    return [group + lone for group in groups.values()] or [lone]


def size_sweeps(cases: list[Case]) -> Iterator[tuple[Problem, str, list[Case]]]:
    """Groups of results that differ in one size alone, with that size's name."""
    sweeps: dict[tuple[Problem, str], list[Case]] = {}
    for case in cases:
        for size in SIZES:
            if case.params.get(size, 0) > 0:
                sweeps.setdefault((problem(case, [size]), size), []).append(case)
    for (key, size), sweep in sweeps.items():
        for group in by_rank_count(sweep):
            leading = (case for case in group if case.ranks == group[0].ranks and case.is_result)
            if len({case.params[size] for case in leading}) > 1:
                yield key, size, group


def by_param(name: str) -> Callable[[Case], int]:
    return lambda case: int(case.params[name])
