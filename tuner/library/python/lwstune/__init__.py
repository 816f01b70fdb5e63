"""An autotuner for OpenCL, on pyopencl's objects. The manual is docs/python.md."""
from ._attach import attach, tune_now
from ._native import Error, Level
from ._tuner import Operation, Tuner
from ._variants import Variant, tune_kernel

__all__ = ["Error", "Level", "Operation", "Tuner", "Variant", "attach", "tune_kernel", "tune_now"]
