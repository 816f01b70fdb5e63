"""The library's tuner."""
from __future__ import annotations

import contextlib
import ctypes as c
import weakref
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, get_args

from ._native import (Error, Extent, Level, PathName, Size, call, call_for_text, library, options_of, path_of, place_in,
                      range_of, size_of)

# Only functions import pyopencl, so that `attach` can come first.
if TYPE_CHECKING:
    import pyopencl as cl

Fit = Literal["exact", "round_up", "non_uniform"]


def handle(wrapper: cl.Context | cl.Device | cl.CommandQueue | cl.Event | cl.MemoryObjectHolder | cl.Sampler) -> c.c_void_p:
    return c.c_void_p(wrapper.int_ptr)


def set_argument(kernel: c.c_void_p, position: int, value: object) -> None:
    import numpy as np
    import pyopencl as cl
    import pyopencl.array

    index = c.c_uint32()
    call("index_of", kernel, position, c.byref(index))
    if isinstance(value, pyopencl.array.Array):
        value = value.data
    if value is None or isinstance(value, cl.MemoryObjectHolder):
        call("set_memory", kernel, index, None if value is None else handle(value))
    elif isinstance(value, cl.Sampler):
        call("set_sampler", kernel, index, handle(value))
    elif isinstance(value, cl.LocalMemory):
        call("set_value", kernel, index, c.c_size_t(value.size), None)
    elif isinstance(value, (np.generic, np.ndarray)) and value.ndim == 0:
        call("set_value", kernel, index, c.c_size_t(value.nbytes), value.tobytes())
    else:
        raise TypeError(f"argument {position} is a {type(value).__name__}; give a pyopencl object or a number such as numpy.int32(1)")


def wait_list(events: Sequence[cl.Event] | None) -> tuple[int, object]:
    return (len(events), (c.c_void_p * len(events))(*map(handle, events))) if events else (0, None)


def event_of(own: c.c_void_p) -> cl.Event:
    import pyopencl as cl

    return cl.Event.from_int_ptr(own.value or 0, retain=False)


class Tuner:
    """Builds kernels for a queue's device, and launches them at their best local work size."""

    def __init__(self, queue: cl.CommandQueue, *, store: PathName | None = None, shipped_store: PathName | None = None,
                 level: Level = "normal", budget: float = 600, specialize: bool = False, nearest: bool = False,
                 split: bool = True, trust: bool = False, use_service: bool = False) -> None:
        self.queue = queue
        self._handle = c.c_void_p()
        options = options_of(store, level, budget, nearest=nearest, split=split, trust=trust, use_service=use_service)
        call("create_for_queue", handle(queue), c.byref(options), path_of(shipped_store), c.byref(self._handle))
        self._destroy = weakref.finalize(self, library().lwstune_destroy, self._handle)
        call("set_specialize", self._handle, specialize)

    def __enter__(self) -> Tuner:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stores what is left to store. It also happens when the process exits."""
        self._destroy()

    def add(self, name: str, source: str, options: str | Sequence[str] = "", fit: Fit = "exact") -> None:
        """Builds the kernel of that name, or loads its binary."""
        text = options if isinstance(options, str) else " ".join(options)
        call("add", self._open(), name.encode(), source.encode(), text.encode(), place_in(fit, get_args(Fit)))

    def add_file(self, path: PathName) -> None:
        """Adds each kernel of a workload file, so that what `lwstune tune` has found for that file applies."""
        call("add_file", self._open(), path_of(path))

    def enqueue(self, name: str, global_size: Extent, local_size: Extent | None, *arguments: object,
                offset: Extent | None = None, wait_for: Sequence[cl.Event] | None = None,
                queue: cl.CommandQueue | None = None) -> cl.Event:
        """Launches a kernel. A new configuration is tuned first, on copied memory, against `local_size`."""
        own, event = range_of(global_size, local_size, offset), c.c_void_p()
        sizes = [size.axes if size.dims else None for size in (own.offset, own.global_size, own.local_size)]
        with self._kernel(name, arguments) as kernel:
            call("enqueue", self._open(), handle(queue or self.queue), kernel, own.global_size.dims, *sizes, *wait_list(wait_for),
                 c.byref(event))
        return event_of(event)

    def lookup(self, name: str, global_size: Extent, local_size: Extent | None = None) -> tuple[int, ...] | None:
        """The known local work size for a single launch; it is empty for the driver's choice. Never tunes."""
        own, best = range_of(global_size, local_size), Size()
        found = call("lookup", self._open(), name.encode(), own.global_size.dims, own.global_size.axes,
                     own.local_size.axes if own.local_size.dims else None, c.byref(best))
        return tuple(best.axes[:best.dims]) if found else None

    def defines(self, name: str, problem_size: Extent) -> str | None:
        """The tuned values of a kernel's parameters, as build options. Never tunes."""
        return call_for_text("get_defines", self._open(), name.encode(), c.byref(size_of(problem_size)))

    def activity(self) -> dict[str, int]:
        """What this tuner has had to do so far."""
        counts = (c.c_size_t * 4)()
        call("get_activity", self._open(), counts)
        return dict(zip(("built_from_source", "built_from_binary", "swept", "handed_to_service"), counts))

    def flush(self) -> None:
        call("flush", self._open())

    def _open(self) -> c.c_void_p:
        if not self._destroy.alive:
            raise Error("the tuner is closed")
        return self._handle

    @contextlib.contextmanager
    def _kernel(self, name: str, arguments: Sequence[object]) -> Iterator[c.c_void_p]:
        kernel = c.c_void_p()
        call("get_kernel", self._open(), name.encode(), c.byref(kernel))
        try:
            for position, value in enumerate(arguments):
                set_argument(kernel, position, value)
            yield kernel
        finally:
            library().lwstune_release_kernel(kernel)


class Operation:
    """Work that several of a tuner's kernels can do. The first alternative gives the right output.

    Without `atol` and `rtol` the others must agree with it bit for bit.
    """

    def __init__(self, tuner: Tuner, name: str, *, atol: float = 0, rtol: float = 0) -> None:
        self._tuner = tuner
        self._handle = c.c_void_p()
        self._arguments: list[object] = []
        call("create_operation", name.encode(), (c.c_double * 2)(atol, rtol) if atol or rtol else None, c.byref(self._handle))
        weakref.finalize(self, library().lwstune_release_operation, self._handle)

    def offer(self, alternative: str, kernel: str, global_size: Extent, local_size: Extent | None, *arguments: object) -> None:
        """Adds a launch to the end of an alternative."""
        with self._tuner._kernel(kernel, arguments) as own:
            call("offer", self._handle, alternative.encode(), own, c.byref(range_of(global_size, local_size)))
        self._arguments += arguments

    def choose(self) -> str:
        """The name of the fastest alternative, which is found first if the store does not know it."""
        return call_for_text("choose", self._tuner._open(), handle(self._tuner.queue), self._handle) or ""

    def enqueue(self, wait_for: Sequence[cl.Event] | None = None) -> cl.Event:
        event = c.c_void_p()
        call("enqueue_operation", self._tuner._open(), handle(self._tuner.queue), self._handle, *wait_list(wait_for), c.byref(event))
        return event_of(event)
