"""Finds hfc and its library, and declares the functions of python/native/entries.cpp.

ctypes lets go of the GIL for each call.
"""

import ctypes
import functools
import os
import weakref
from ctypes import c_bool, c_char_p, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

# A wheel holds an installed hfc. HF_HOME names another, such as a build folder.
HOME = Path(os.environ.get("HF_HOME") or Path(__file__).parent / "_home")

_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "error": (c_char_p,),
    "frame": (c_void_p, c_void_p),
    "free_frame": (None, c_void_p),
    "declare_frame": (c_char_p, c_char_p, c_void_p),
    "declare_json": (c_char_p, c_char_p, c_char_p),
    "open": (c_void_p, c_char_p, c_void_p, c_size_t),
    "free_session": (None, c_void_p),
    "add_frame": (c_void_p, c_void_p, c_char_p, c_void_p, c_bool),
    "add_json": (c_void_p, c_void_p, c_char_p, c_char_p, c_bool),
    "tick": (c_void_p, c_void_p, c_int64, c_bool),
    "save": (c_void_p, c_void_p, c_char_p),
    "load": (c_void_p, c_void_p, c_char_p),
    "rows": (c_void_p, c_void_p, c_char_p, c_bool),
    "free_rows": (None, c_void_p),
    "count_rows": (c_size_t, c_void_p),
    "rows_json": (c_char_p, c_void_p),
    "rows_stream": (c_void_p, c_void_p),
    "free_stream": (None, c_void_p),
}
_STREAM = b"arrow_array_stream"


class Error(Exception):
    """A program, its data or a call is wrong. The message is the one that hfc would print."""


class CompileError(Error):
    """The program has an error."""


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(HOME / "lib/libhf_python.so"))
    except OSError as error:
        raise Error(f"{error}; install this module with `pip install .` in hfc's source") from None
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, f"hf_{name}")
        function.restype, function.argtypes = result, arguments
    return library


def call(name: str, *arguments: Any) -> Any:
    result = getattr(_library(), f"hf_{name}")(*(os.fsencode(a) if isinstance(a, str) else a for a in arguments))
    if result is None and _SIGNATURES[name][0] is not None:
        raise Error(_library().hf_error().decode(errors="replace"))
    return result


class Handle:
    """A native object, which is freed with this one. ctypes takes it for its address."""

    def __init__(self, kind: str, address: int) -> None:
        self._as_parameter_ = c_void_p(address)
        weakref.finalize(self, call, f"free_{kind}", address).atexit = False


_address_in = ctypes.PYFUNCTYPE(c_void_p, c_void_p, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", ctypes.pythonapi))
_free_capsule = ctypes.PYFUNCTYPE(None, c_void_p)(lambda capsule: call("free_stream", _address_in(capsule, _STREAM)))


def read_frame(capsule: object) -> Handle:
    return Handle("frame", call("frame", _address_in(id(capsule), _STREAM)))


def stream_capsule(rows: Handle) -> object:
    return _new_capsule(call("rows_stream", rows), _STREAM, _free_capsule)
