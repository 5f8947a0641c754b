#!/bin/bash
# Planted faults that only a GPU can show the gate.
# shellcheck source=scripts/bench/common.sh
. "$(dirname "$0")/common.sh"
has_gpu || { skipped "Planted GPU faults" "there is no GPU" && exit; }
ROUNDS=8

flagged() { # NAME EXPERIMENT ROUNDS
    { linklab run "$2" --rounds "$3" --linkages shared --toolkit "$WORK/plain" --toolkit "$WORK/$1" --out "$WORK/run-$1" --format csv 2>/dev/null || true; } |
        grep ',regression,' || true
}

plant plain
plant wrong -DSCALE=1.0001F
caught=$(flagged wrong startup:lazy 1 | grep -c 'wrong result' || true)
row "A planted wrong result (0.01 % off)" "$caught rows flagged" "caught" "$caught > 0"

plant wasteful -DEXTRA_DEPTH=72
flagged wasteful throughput $ROUNDS >"$WORK/flagged"
ratio=$(awk -F, '$4 == 4096 && $5 == "tflops" { print $11 }' "$WORK/flagged")
row "A planted 3 % loss in SGEMM 4096 alone" "ratio ${ratio:-not flagged}; $(grep -vc ,4096, "$WORK/flagged" || true) other rows flagged" "caught" "${ratio:-1} < 1"
