"""Tunes a kernel's parameters: writes a workload file, and has the command tune it in another process."""
from __future__ import annotations

import dataclasses
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from ._native import Error, Extent, Level, PathName, axes_of, installed

if TYPE_CHECKING:
    import pyopencl as cl

Value = Union[int, float, bool, str]

TYPES = {"int8": "char", "uint8": "uchar", "bool": "uchar", "int16": "short", "uint16": "ushort", "int32": "int", "uint32": "uint",
         "int64": "long", "uint64": "ulong", "float16": "half", "float32": "float", "float64": "double",
         "complex64": "float2", "complex128": "double2"}


@dataclasses.dataclass(frozen=True)
class Variant:
    parameters: dict[str, Value]
    time: float | None  # The median, in milliseconds; None unless the status is "ok".
    status: str

    @property
    def defines(self) -> str:
        return " ".join(f"-D{name}={value}" for name, value in self.parameters.items())


def contents(value: object) -> Any:
    """A device's memory as a NumPy array; anything else as it is."""
    import numpy as np
    import pyopencl as cl
    import pyopencl.array

    if isinstance(value, cl.Buffer):
        value = pyopencl.array.Array(cl.CommandQueue(value.context), value.size, np.uint8, data=value)
    return value.get() if isinstance(value, pyopencl.array.Array) else value


def argument_of(value: Any, answer: Any, file: Path) -> object:
    import numpy as np
    import pyopencl as cl

    if value is None:
        return None
    if isinstance(value, (cl.LocalMemory, str)):
        return {"local": value if isinstance(value, str) else value.size}
    if not isinstance(value, (np.generic, np.ndarray)):
        raise TypeError(f"argument {file.name} is a {type(value).__name__}; give an array or a number such as numpy.int32(1)")
    if value.ndim == 0:
        return {"bytes": value.tobytes().hex()}
    file.write_bytes(value.tobytes("A"))
    kind = TYPES.get(value.dtype.name)
    entry = {"buffer": kind or "uchar", "count": value.size if kind else value.nbytes, "fill": {"file": file.name}}
    if answer is not None:
        if np.size(answer) != value.size:
            raise ValueError(f"argument {file.name} has {value.size} elements, and its answer {np.size(answer)}")
        file.with_suffix(".answer").write_bytes(np.asarray(answer, value.dtype).tobytes("F" if np.isfortran(np.asarray(value)) else "C"))
        entry["expected"] = {"file": file.name + ".answer"}
    return entry


def geometry_of(problem: list[int], parameters: Mapping[str, object], block_names: Sequence[str],
                divisors: Sequence[Sequence[str] | None]) -> dict[str, object]:
    blocks = [name if name in parameters else "1" for name in [*block_names, "", ""][:3]]
    if set(blocks) == {"1"}:
        raise ValueError(f"no parameter gives the local work size; name one {block_names[0]}, or give block_size_names")
    groups = [f"ceil(problem_{axis} / ({' * '.join(f'({part})' for part in ([block] if parts is None else parts)) or 1}))"
              if axis < len(problem) else "1" for axis, (block, parts) in enumerate(zip(blocks, divisors))]
    dims = max(len(problem), *(axis + 1 for axis, block in enumerate(blocks) if block != "1"))
    return {"problem": {f"problem_{axis}": size for axis, size in enumerate(problem)},
            "global": [f"{count} * {block}" for count, block in zip(groups, blocks)][:dims], "local": blocks[:dims]}


def tune_kernel(kernel_name: str, kernel_source: PathName, problem_size: Extent, arguments: Sequence[object],
                tune_params: Mapping[str, Iterable[Value]], *, restrictions: Sequence[str] = (),
                answer: Sequence[object] | None = None, atol: float = 1e-6, rtol: float = 1e-4,
                grid_div_x: Sequence[str] | None = None, grid_div_y: Sequence[str] | None = None,
                grid_div_z: Sequence[str] | None = None,
                block_size_names: Sequence[str] = ("block_size_x", "block_size_y", "block_size_z"),
                compiler_options: Sequence[str] = (), level: Level = "exhaustive", budget: float = 600,
                device: cl.Device | str | None = None, store: PathName | None = None) -> list[Variant]:
    """Times the variants of a kernel, given as its text or its file, and returns them with the fastest first.

    An argument is an array, a NumPy number, a pyopencl buffer, or local memory, which may be a formula of the parameters.
    Each variant must give `answer`, which has an array or None for each argument, or else what the first variant gives.
    """
    if callable(restrictions) or not all(isinstance(one, str) for one in restrictions):
        raise TypeError('write restrictions as strings, such as "block_size_x * block_size_y <= 256"')
    if answer is not None and len(answer) != len(arguments):
        raise ValueError(f"answer has {len(answer)} entries for {len(arguments)} arguments; give None for the inputs")
    with tempfile.TemporaryDirectory(prefix="lwstune-") as name:
        folder, source = Path(name), Path(kernel_source).absolute()
        includes = source.parent
        if isinstance(kernel_source, str) and "{" in kernel_source:
            source, includes = folder / "kernel.cl", Path.cwd()
            source.write_text(kernel_source, encoding="utf-8")
        workload = {
            "source": str(source), "directory": str(includes), "kernel": kernel_name,
            "options": compiler_options if isinstance(compiler_options, str) else " ".join(compiler_options),
            "parameters": {name: list(values) for name, values in tune_params.items()},
            "constraints": restrictions, "tolerance": {"absolute": atol, "relative": rtol},
            "args": [argument_of(contents(value), contents(answer[at]) if answer else None, folder / str(at))
                     for at, value in enumerate(arguments)],
            **geometry_of(axes_of(problem_size), tune_params, block_size_names, (grid_div_x, grid_div_y, grid_div_z))}
        (folder / "tune_kernel.json").write_text(json.dumps(workload, default=lambda number: number.item()))
        command = [installed("lwstune"), "tune", "--json", "--retune", f"--level={level}", f"--budget={round(1000 * budget)}ms"]
        command += [] if device is None else ["--device", device if isinstance(device, str) else device.name]
        command += [] if store is None else ["--store", os.fspath(store)]
        ran = subprocess.run([*command, folder / "tune_kernel.json"], capture_output=True, text=True, errors="replace", check=False)
    if ran.returncode != 0:
        raise Error(ran.stderr.replace(f"{folder}/tune_kernel.json: ", "").replace("lwstune: ", "").strip())
    result = json.loads(ran.stdout)["results"][0]
    if "candidates" not in result:
        raise Error(f"{kernel_name} was not tuned: {result['reason']}: {result['detail']}")
    variants = [Variant(row["parameters"], row["median_ns"] / 1e6 if row["status"] == "ok" and row["samples"] else None, row["status"])
                for row in result["candidates"]]
    return sorted(variants, key=lambda variant: (variant.time is None, variant.time or 0))
