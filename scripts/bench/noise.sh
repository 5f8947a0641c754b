#!/bin/bash
# noise.sh [quiet|loaded]...: how often a cuBLAS program is called different from itself.
# shellcheck source=scripts/bench/common.sh
. "$(dirname "$0")/common.sh"

plant_loader

# Welch's test at 5 % on hyperfine's two blocks of ten: prints 1 if they differ.
hyperfine_differs() {
    hyperfine -N --warmup 1 --runs 10 --export-csv "$WORK/h.csv" -n a "$1" -n b "$2" >/dev/null 2>&1
    awk -F, 'NR > 1 { mean[NR] = $2; variance += $3 ^ 2 / 10 } END { print ((mean[2] - mean[3]) ^ 2 / variance > 2.101 ^ 2) }' "$WORK/h.csv"
}

against_itself() { # CONDITION
    local ours=0 theirs=0
    for ((trial = 0; trial < TRIALS; trial++)); do
        [[ ! $(linklab time --format csv "$(loading plain)" "$(loading plain)" 2>/dev/null | column $VERDICT) =~ faster|slower ]] || ((++ours))
        theirs=$((theirs + $(hyperfine_differs "$(loading plain)" "$(loading plain)")))
    done
    row "A program called different from itself, $1" "$ours of $TRIALS; hyperfine with Welch's test $theirs" "at most 5 %" "$ours <= $TRIALS / 20"
}

load_that_comes_and_goes() {
    while true; do
        local on=$((1 + RANDOM % 3))
        for ((cpu = 0; cpu < $(nproc); cpu++)); do timeout $on dd if=/dev/zero of=/dev/null bs=64M & done
        wait
        sleep $((1 + RANDOM % 3))
    done
}

(($#)) || set -- quiet loaded
[[ $* != *quiet* ]] || against_itself "quiet machine"
[[ $* == *loaded* ]] || exit 0
load_that_comes_and_goes >/dev/null 2>&1 &
against_itself "beside a load that comes and goes"
