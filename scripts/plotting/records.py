"""Reading files of records, as docs/records.md describes them."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FORMAT = 1
FIRST_PARAMS = ("file", "matrix", "cond", "type", "m", "n", "batch")
WHOLE_PARAMS = ("m", "n", "batch", "nb", "ranks")
Json = dict[str, Any]


class BadInputError(Exception):
    """Its text names the file and the cause."""


@dataclass(frozen=True)
class Timing:
    """A phase, in seconds."""

    median: float
    fastest: float
    slowest: float
    flops: float

    def gflops(self, seconds: float) -> float:
        return self.flops / seconds / 1e9


@dataclass(frozen=True)
class Check:
    """An error that was not finite is None."""

    error: float | None
    bound: float | None
    reference: float | None


@dataclass(frozen=True)
class Case:
    bench: str
    engine: str
    device: str
    status: str
    reason: str
    params: Json
    phases: dict[str, Timing]
    checks: dict[str, Check]
    hardware: str
    libraries: str
    shared: str  # "a GPU", "cores" or ""
    handed_to: str

    @property
    def ranks(self) -> int:
        return int(self.params.get("ranks", 1))

    @property
    def n(self) -> int:
        return int(self.params.get("n", 0))

    @property
    def failed(self) -> bool:
        return self.status not in ("pass", "unchecked", "skip")

    @property
    def is_result(self) -> bool:
        return not self.failed and "total" in self.phases

    @property
    def total(self) -> Timing:
        return self.phases["total"]


@dataclass(frozen=True)
class Records:
    cases: list[Case]
    gemm_gflops: dict[tuple[str, str], list[float]]  # by hardware and "s" or "d": each rank's


def hardware_of(device: str, env: Json) -> str:
    return str(env.get(device) or device)


def sharing_of(env: Json) -> str:
    if env.get("ranks_per_gpu", 1) > 1:
        return "a GPU"
    return "cores" if env.get("shared_cores") else ""


def timing_of(phase: Json) -> Timing:
    median = float(phase["median"])
    seconds = [float(each) for each in phase.get("seconds", []) if each > 0] + [median]
    return Timing(median, min(seconds), max(seconds), (phase.get("gflops") or 0) * 1e9 * median)


def params_of(record: Json) -> Json:
    """In one order, and without nulls or the defaults that older records lack."""
    params: Json = dict.fromkeys(FIRST_PARAMS) | dict(sorted(record["params"].items()))
    params |= {name: int(params[name]) for name in WHOLE_PARAMS if params.get(name) is not None}
    if params.get("nev") == params["n"] or params.get("vectors") == "no":
        params["nev"] = None  # so that sizes of one problem differ in n alone
    return {
        name: value if isinstance(value, (int, float, str)) else json.dumps(value)
        for name, value in params.items()
        if value is not None and (name, value) != ("memory", "device")
    }


def case_of(record: Json) -> Case:
    env = record.get("env", {})
    return Case(
        bench=str(record["bench"]),
        engine=str(record["engine"]),
        device=str(record["device"]),
        status=str(record["status"]),
        reason=record.get("reason") or "",
        params=params_of(record),
        phases={
            name: timing_of(phase)
            for name, phase in record.get("phases", {}).items()
            if phase["median"] > 0
        },
        checks={
            name: Check(check.get("error"), check.get("bound"), check.get("reference"))
            for name, check in record.get("checks", {}).items()
        },
        hardware=hardware_of(record["device"], env),
        libraries="; ".join(f"{name}: {v}" for name, v in env.get("libraries", {}).items()),
        shared=sharing_of(env),
        handed_to=record.get("notes", {}).get("handed_to") or "",
    )


def identity(case: Case) -> tuple[object, ...]:
    params = (item for item in case.params.items() if f"{item[0]}_hash" not in case.params)
    return (case.bench, case.engine, case.device, *params)


def add_machine(record: Json, rates: dict[tuple[str, str], list[float]]) -> None:
    """Keeps the rates of the record whose ranks were fastest. Part of a GPU's is not the card's."""
    env = record.get("env", {})
    if env.get("ranks_per_gpu", 1) > 1:
        return
    hardware = hardware_of(record["device"], env)
    for precision in "sd":
        measured = [float(rank.get(f"{precision}gemm_gflops") or 0) for rank in record["ranks"]]
        if max(measured, default=0) > max(rates.get((hardware, precision), [0])):
            rates[hardware, precision] = measured


def parsed(line: bytes, place: str) -> Json | None:
    """None for a last line that was cut short."""
    try:
        record: Json | None = json.loads(line.decode("utf-8-sig"))
    except ValueError as error:
        if getattr(error, "msg", "") == "Extra data" and not line.endswith(b"\0"):
            cause = "more follows the record; each needs a line that ends in LF or CRLF"
            raise BadInputError(f"{place}: {cause}") from error
        if line.endswith(b"\n") or not b'{"format"'.startswith(line[:9].rstrip(b"\0")):
            raise BadInputError(f"{place}: this is not a record") from error
        print(f"plot: {place}: left out a record that was cut short", file=sys.stderr)
        return None
    if record is None:
        raise BadInputError(f"{place}: this is not a record")
    return record


def records_in(path: Path) -> Iterator[tuple[str, Json]]:
    """Each with its place, as PATH:LINE."""
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                place = f"{path}:{number}"
                is_blank = not line.removeprefix(b"\xef\xbb\xbf").strip()
                if not is_blank and (record := parsed(line, place)) is not None:
                    yield place, record
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror}") from error


def read(paths: Iterable[Path]) -> Records:
    cases: dict[tuple[object, ...], Case] = {}
    rates: dict[tuple[str, str], list[float]] = {}
    for path in paths:
        for place, record in records_in(path):
            try:
                if record["format"] > FORMAT:
                    raise BadInputError(f"{place}: the format is from a later release")
                if record["bench"] == "machine":
                    add_machine(record, rates)
                else:
                    case = case_of(record)
                    cases[identity(case)] = case
            except KeyError as error:
                raise BadInputError(f"{place}: the record has no {error}") from error
            except (ValueError, TypeError, AttributeError) as error:
                raise BadInputError(f"{place}: this is not a record") from error
    return Records(list(cases.values()), rates)
