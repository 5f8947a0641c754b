#!/bin/bash
# torch.sh [RUN]: SGEMM 4096 against PyTorch's FP32 product, from RUN or else from a new run.
# shellcheck source=scripts/bench/common.sh
. "$(dirname "$0")/common.sh"
python3 -c 'import torch; assert torch.cuda.is_available()' 2>/dev/null || { skipped "SGEMM 4096 against PyTorch" "there is no PyTorch with a GPU" && exit; }
(($#)) || linklab run throughput --linkages static --toolkit "$TOOLKIT" --out "$WORK/run" >/dev/null 2>&1

theirs=$(python3 -c '
import statistics, torch
torch.backends.cuda.matmul.allow_tf32 = False
a, b = (torch.rand(4096, 4096, device="cuda") * 2 - 1 for _ in range(2))
def milliseconds():
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    a @ b
    start.record()
    for _ in range(10): a @ b
    end.record()
    end.synchronize()
    return start.elapsed_time(end) / 10
print(2 * 4096**3 / statistics.median([milliseconds() for _ in range(30)][10:]) / 1e9)')
ours=$(linklab report "${1:-$WORK/run}" --format csv | awk -F, '$1 == "throughput" && $4 == 4096 { print $8 }' | sort -g | head -n 1)
row "SGEMM 4096 in the slowest linkage" "$(calc "$ours" %.2f) TFLOP/s; PyTorch $(calc "$theirs" %.2f)" "at least 99 %" "$ours >= 0.99 * $theirs"
