"""Compiles .hf programs, and keeps their views up to date over Python's data."""

import ctypes
import datetime
import decimal
import json
import os
import subprocess
import tempfile
import threading
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from hf._native import HOME, CompileError, Error, Handle, call, read_frame, stream_capsule

__all__ = ["CompileError", "Error", "Flow", "Rows", "compile", "query"]


@runtime_checkable
class _ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Data = _ArrowStream | Iterable[Any]


class Rows:
    """Rows that no later tick changes. Polars, PyArrow and DuckDB take them as an Arrow stream.

    Iterating gives each as its JSON would be read: a dict, with dates and times as text.
    """

    def __init__(self, address: int) -> None:
        self._rows = Handle("rows", address)

    def __len__(self) -> int:
        return int(call("count_rows", self._rows))

    def __iter__(self) -> Iterator[Any]:
        return iter(json.loads(call("rows_json", self._rows)))

    def __repr__(self) -> str:
        return f"<hf.Rows: {len(self)}>"

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object:
        return stream_capsule(self._rows)


class Flow:
    """A running program; see compile(). Calls from several threads take turns."""

    def __init__(self, source: str | os.PathLike[str], params: Mapping[str, Any], options: Sequence[str] = ()) -> None:
        self._source, self._options = source, options
        self._params = [f"{name}={_param_text(value)}".encode() for name, value in params.items()]
        self._lock = threading.Lock()
        self._session = self._open()

    def insert(self, table: str, rows: Data) -> None:
        """Gives rows to a table or an input, for the next tick. If one does not fit, none is taken."""
        self._add(table, _read(rows), removes=False)

    def delete(self, table: str, rows: Data) -> None:
        """Removes rows in the next tick. On a table with a key, they need only have the key."""
        if not isinstance(rows, _ArrowStream):
            rows = [{**row, "_diff": -row.get("_diff", 1)} for row in _listed(rows)]
        self._add(table, _read(rows), removes=True)

    def tick(self, now: datetime.datetime | None = None) -> None:
        """Takes in all that was inserted and deleted. After an error, every later tick raises it again."""
        self._call("tick", _nanos(now), False)

    def finish(self, now: datetime.datetime | None = None) -> None:
        """Ends the inputs and runs the last ticks, so that what waits for the end is given."""
        self._call("tick", _nanos(now), True)

    def view(self, name: str) -> Rows:
        """A view's rows after the last tick, in ascending order."""
        return Rows(self._call("rows", name, False))

    def changes(self, name: str) -> Rows:
        """What an output wrote in the last tick. For a view, that is rows with their `_diff`."""
        return Rows(self._call("rows", name, True))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes the state there. An earlier one stays until this one is whole."""
        self._call("save", os.fspath(folder))

    def load(self, folder: str | os.PathLike[str]) -> None:
        """Replaces the state by one that the same program has saved."""
        session = self._open(f"--plan-from={os.fspath(folder)}")
        call("load", session, os.fspath(folder))
        with self._lock:
            self._session = session

    def _call(self, name: str, *arguments: Any) -> Any:
        with self._lock:
            return call(name, self._session, *arguments)

    def _add(self, table: str, rows: Handle | str, removes: bool) -> None:
        self._call("add_json" if isinstance(rows, str) else "add_frame", table, rows, removes)

    def _open(self, *options: str) -> Handle:
        text = self._source if isinstance(self._source, str) else None
        with tempfile.TemporaryDirectory(prefix="hf-") as folder:
            library = str(Path(folder, "flow.so"))
            file = "-" if text is not None else os.path.abspath(self._source)
            command = [str(HOME / "bin/hfc"), "build", file, "--shared", "-o", library, *self._options, *options]
            built = subprocess.run(command, input=text or "", capture_output=True, encoding="utf-8", errors="replace")
            if built.returncode != 0:
                raise (Error if options else CompileError)(built.stderr.rstrip())
            if built.stderr and not options:
                warnings.warn(built.stderr.rstrip(), stacklevel=4)
            params = (ctypes.c_char_p * len(self._params))(*self._params)
            return Handle("session", call("open", library, params, len(params)))


def compile(source: str | os.PathLike[str], /, **params: Any) -> Flow:
    """Builds a program from its text, or from the file at a Path. Keywords set its params."""
    return Flow(source, params)


def query(text: str, /, **tables: Data) -> Rows:
    """Runs a query once, as `hfc query` does. Each keyword is a table, whose type comes from its rows."""
    given = {name: _read(rows) for name, rows in tables.items()}
    declared = [
        call("declare_json" if isinstance(rows, str) else "declare_frame", name, rows).decode()
        for name, rows in given.items()
    ]
    lines = [line for line in "".join(declared).splitlines() if not line.lstrip().startswith("//")]
    flow = Flow(" ".join(" ".join(lines).split()) + "\n" + text, {}, ["--query", "--emit=final"])
    for name, rows in given.items():
        flow._add(name, rows, removes=False)
    flow.finish()
    return flow.changes("")


def _listed(rows: Iterable[Any]) -> Iterable[Any]:
    if isinstance(rows, str | bytes | Mapping):
        raise TypeError(f"expected a frame or a list of rows, not {type(rows).__name__}")
    return rows


def _read(rows: Data) -> Handle | str:
    if isinstance(rows, _ArrowStream):
        return read_frame(rows.__arrow_c_stream__())
    return "".join(json.dumps(row, default=_plain) + "\n" for row in _listed(rows))


def _plain(value: object) -> object:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return f"{value // datetime.timedelta(microseconds=1)}us"
    if isinstance(value, decimal.Decimal):
        return str(value)
    if isinstance(value, set | frozenset):
        return list(value)
    raise TypeError(f"a row cannot hold a {type(value).__name__}")


def _param_text(value: object) -> str:
    plain = json.loads(json.dumps(value, default=_plain))
    return plain if isinstance(plain, str) else json.dumps(plain)


def _nanos(now: datetime.datetime | None) -> int:
    if now is None:
        return time.time_ns()
    aware = now if now.tzinfo else now.replace(tzinfo=datetime.UTC)
    return (aware - datetime.datetime.fromtimestamp(0, datetime.UTC)) // datetime.timedelta(microseconds=1) * 1000
