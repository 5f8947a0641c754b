"""Times each row of a cases file in PyTorch with Triton's do_bench.

Prints "TYPE TRANSPOSES MxNxK,TFLOP/s,seconds spent,TFLOP/s in a burst" for those that PyTorch can run.
Only large cases get the last.
"""
import csv
import statistics
import sys
import time

import torch
from triton.testing import do_bench

LARGE_MS = 0.2
TYPES = {"f64": torch.float64, "f32": torch.float32, "tf32": torch.float32, "f16": torch.float16,
         "bf16": torch.bfloat16, "fp8": torch.float8_e4m3fn, "int8": torch.int8}


def matrix(case, rows, columns, transposed):
    batch = int(case["batch"])
    shape = (columns, rows) if transposed else (rows, columns)
    values = torch.rand(*([batch] if batch > 1 else []), *shape, device="cuda") * 2 - 1
    values = (values * 127 if case["type"] == "int8" else values).to(TYPES[case["type"]])
    return values.mT if transposed else values


def product(case, m, n, k):
    """PyTorch is row-major, so it gets the transposed product."""
    left = matrix(case, n, k, case["transb"] == "T")
    right = matrix(case, k, m, case["transa"] == "T")
    torch.backends.cuda.matmul.allow_tf32 = case["type"] == "tf32"
    if case["type"] == "fp8":
        one = torch.ones((), device="cuda")
        return lambda: torch._scaled_mm(left, right, one, one, out_dtype=torch.bfloat16)
    if case["type"] == "int8":
        return (lambda: torch._int_mm(left, right)) if n > 16 else None
    if case["bias"]:
        bias = torch.zeros(m, device="cuda", dtype=left.dtype)
        return lambda: torch.addmm(bias, left, right)
    return lambda: left @ right


def burst(call):
    """The milliseconds of a call on a GPU that is not yet at its power limit."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    time.sleep(0.03)
    call()
    call()
    start.record()
    call()
    end.record()
    end.synchronize()
    return start.elapsed_time(end)


with open(sys.argv[1], newline="") as cases:
    for case in csv.DictReader(cases):
        m, n, k = (int(case[size]) for size in "mnk")
        start = time.monotonic()
        call = product(case, m, n, k)
        if call:
            milliseconds = do_bench(call, return_mode="median")
            spent = time.monotonic() - start
            work = 2 * m * n * k * int(case["batch"]) / 1e9
            in_burst = work / statistics.median(burst(call) for _ in range(5)) if milliseconds >= LARGE_MS else ""
            name = f"{case['type']} {case['transa']}{case['transb']} {m}x{n}x{k}"
            print(name, work / milliseconds, spent, in_burst, sep=",")
