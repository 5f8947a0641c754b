#!/bin/bash
# linklab time against hyperfine, on a program that loads cuBLAS and exits.
# shellcheck source=scripts/bench/common.sh
. "$(dirname "$0")/common.sh"

plant_loader

ours=() theirs=()
for _ in {1..9}; do
    ours+=("$(median_ms true 1000)")
    hyperfine -N --runs 1000 --export-csv "$WORK/h.csv" true >/dev/null 2>&1
    theirs+=("$(awk -F, 'NR == 2 { print $4 * 1000 }' "$WORK/h.csv")")
done
middle() { printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"; }
row "Median time of \`true\`" "$(calc "$(middle "${ours[@]}")") ms; hyperfine -N $(calc "$(middle "${theirs[@]}")") ms" "no higher" \
    "$(middle "${ours[@]}") <= $(middle "${theirs[@]}")"

# Exec and exit are not slowed, so the plant is scaled until the whole run is 10 % longer.
plant trial -DSLOWDOWN=0.5
grown=$(linklab time --rounds 40 --format csv "$(loading plain)" "$(loading trial)" 2>/dev/null | column $RATIO | tail -n 1)
plant slow -DSLOWDOWN="$(calc "0.5 * 0.1 / ($grown - 1)")"
caught=0 total=0 ratios=() theirs=()
for ((trial = 0; trial < TRIALS; trial++)); do
    total=$(calc "$total + $(seconds linklab time --format csv "$(loading plain)" "$(loading slow)")" %f)
    [[ $(column $VERDICT <"$WORK/output") != *slower ]] || ((++caught))
    ratios+=("$(column $RATIO <"$WORK/output" | tail -n 1)")
    ((trial % 10)) || theirs+=("$(seconds hyperfine -N "$(loading plain)" "$(loading slow)")")
done
row "A planted 10 % called slower" "$caught of $TRIALS (median ratio $(calc "$(middle "${ratios[@]}")"))" "at least 95 %" "$caught >= $TRIALS * 0.95"
row "Time to that verdict" "mean $(calc "$total / $TRIALS") s; hyperfine's default run $(calc "$(middle "${theirs[@]}")") s" "at most half" \
    "$total / $TRIALS <= $(middle "${theirs[@]}") / 2"
