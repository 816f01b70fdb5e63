"""The installed command, and the C interface through ctypes."""
from __future__ import annotations

import ctypes as c
import functools
import importlib.metadata
import logging
import os
from collections.abc import Sequence
from typing import Literal, Union, get_args

Level = Literal["none", "fast", "normal", "wide", "exhaustive"]
PathName = Union[str, "os.PathLike[str]"]
Extent = Union[int, Sequence[int]]

Log = c.CFUNCTYPE(None, c.c_int, c.c_char_p, c.c_void_p)


class Error(Exception):
    """A failure whose message is fit to show to the user."""


class Size(c.Structure):
    _fields_ = [("dims", c.c_uint32), ("axes", c.c_size_t * 3)]


class Range(c.Structure):
    _fields_ = [("global_size", Size), ("local_size", Size), ("offset", Size)]


class Options(c.Structure):
    _fields_ = [("store", c.c_char_p), ("level", c.c_int), ("budget", c.c_double), ("precision", c.c_int),
                ("binaries", c.c_int), ("split", c.c_int), ("nearest", c.c_int), ("trust", c.c_int),
                ("use_service", c.c_int), ("log", Log), ("log_data", c.c_void_p)]


def installed(name: str) -> str:
    """The path of a file that pip installed with this package."""
    for file in importlib.metadata.files("lwstune") or []:
        if file.name == name:
            return os.path.realpath(str(file.locate()))
    raise Error(f"{name} is missing; install lwstune again with pip")


@functools.cache
def library() -> c.CDLL:
    own = c.CDLL(installed("liblwstune.so.0"))
    own.lwstune_error_message.restype = c.c_char_p
    own.lwstune_default_options.restype = Options
    return own


def call(function: str, *arguments: object) -> bool:
    """False if a lookup has no answer."""
    status = getattr(library(), "lwstune_" + function)(*arguments)
    if status < 0:
        raise Error(library().lwstune_error_message().decode(errors="replace"))
    return bool(status == 0)


def call_for_text(function: str, *arguments: object) -> str | None:
    text = c.c_char_p()
    if not call(function, *arguments, c.byref(text)):
        return None
    value = text.value or b""
    c.CDLL(None).free(text)
    return value.decode()


def write_log(is_warning: int, message: bytes, _data: object) -> None:
    logging.getLogger("lwstune").log(logging.WARNING if is_warning else logging.INFO, "%s", message.decode(errors="replace"))


LOG = Log(write_log)


def place_in(word: str, words: Sequence[str]) -> int:
    if word not in words:
        raise ValueError(f"{word!r} is not one of {', '.join(words)}")
    return words.index(word)


def path_of(path: PathName | None) -> bytes | None:
    return None if path is None else os.fsencode(path)


def options_of(store: PathName | None, level: Level, budget: float, **switches: bool) -> Options:
    options: Options = library().lwstune_default_options()
    options.store, options.level, options.budget, options.log = path_of(store), place_in(level, get_args(Level)), budget, LOG
    for name, is_on in switches.items():
        setattr(options, name, is_on)
    return options


def axes_of(extent: Extent) -> list[int]:
    axes = [int(axis) for axis in extent] if isinstance(extent, Sequence) else [int(extent)]
    if not 1 <= len(axes) <= 3 or min(axes) < 0:
        raise ValueError(f"a size has one to three numbers, none negative, unlike {extent!r}")
    return axes


def size_of(extent: Extent | None) -> Size:
    axes = [] if extent is None else axes_of(extent)
    return Size(len(axes), (c.c_size_t * 3)(*axes))


def range_of(global_size: Extent, local_size: Extent | None, offset: Extent | None = None) -> Range:
    own = Range(size_of(global_size), size_of(local_size), size_of(offset))
    if {own.local_size.dims, own.offset.dims} - {0, own.global_size.dims}:
        raise ValueError("the local size and the offset need as many axes as the global size")
    return own
