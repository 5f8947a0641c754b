#!/bin/bash
# Shared by the benchmarks, each of which prints rows of one Markdown table.
# shellcheck disable=SC2034
set -euo pipefail
export LC_ALL=C
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
PATH=$PWD/build:$PATH
TRIALS=${TRIALS:-100}
mkdir -p .cache
WORK=$(mktemp -d "$PWD/.cache/bench-XXXXXX")
trap 'jobs -p | xargs -r kill; rm -rf "$WORK"' EXIT

TOOLKIT=${NAMED_TOOLKIT:-$(linklab list toolkits --plain | awk -F'\t' 'NR == 1 { print $5 }')}
LIB=$(dirname "$(realpath "$(find "$TOOLKIT/" -name 'libcublas.so.*' -print -quit)")")

calc() { awk "BEGIN { printf \"${2:-%.3g}\", ($1) }"; }

# row WHAT RESULT TARGET CONDITION: the condition is arithmetic on what was measured.
row() { echo "| $1 | $2 | $3 | $(if [[ -z $4 ]]; then :; elif (($(calc "$4" %d))); then echo met; else echo missed; fi) |"; }
skipped() { echo "| $1 | $2 | | skipped |"; }

has_gpu() { nvidia-smi -L >/dev/null 2>&1; }

# The seconds that a command takes, whatever its status.
seconds() {
    local start=$EPOCHREALTIME
    "$@" >"$WORK/output" 2>"$WORK/errors" || true
    calc "$EPOCHREALTIME - $start" %.4f
}

# column NUMBER: that field of each wall-time row of `linklab time`'s CSV, counted from "metric".
column() { sed -n 's/.*,wall,/wall,/p' | cut -d, -f"$1"; }
MEDIAN=4 RATIO=7 VERDICT=10

median_ms() { linklab time --rounds "${2:-10}" --format csv "$1" 2>/dev/null | column $MEDIAN; }

# program LINKAGE [TOOLKIT]: the workload's path.
program() {
    linklab build footprint --linkages "$1" --toolkit "${2:-$TOOLKIT}" 2>/dev/null | sed -nE "s/^[^ ]+ +$1 +(built|cached) +//p"
}

# plant NAME [FLAG...]: a toolkit in $WORK/NAME, whose cuBLAS is the real one behind planted.c.
plant() {
    local folder=$WORK/$1 soname
    soname=$(basename "$(find "$LIB" -regex '.*/libcublas\.so\.[0-9]+')")
    mkdir "$folder"
    ln -s "$LIB"/libcublasLt.so* "$LIB"/libcudart.so* "$folder"
    cp -L "$LIB/$soname" "$folder/libreal.so"
    cc -O2 -D_GNU_SOURCE -shared -fPIC -Iexperiments/workload scripts/bench/planted.c -Wl,-soname,"$soname" -ldl "${@:2}" -o "$folder/$soname"
}

# After this, `loading NAME` is a command that loads the planted toolkit NAME and exits.
plant_loader() {
    plant plain
    LOADER=$(program shared "$WORK/plain")
}
loading() { echo "env LINKLAB_STOP=1 'LD_LIBRARY_PATH=$WORK/$1' '$LOADER'"; }
