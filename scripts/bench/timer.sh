#!/bin/bash
# linklab time against hyperfine, on a program that loads cuBLAS and exits.
# shellcheck source=scripts/bench/common.sh
. "$(dirname "$0")/common.sh"

plant plain
binary=$(program shared "$WORK/plain")
loading() { echo "env LINKLAB_STOP=1 'LD_LIBRARY_PATH=$WORK/$1' '$binary'"; }

# Welch's test at 5 % on hyperfine's two blocks of ten: prints 1 if they differ.
hyperfine_differs() {
    hyperfine -N --warmup 1 --runs 10 --export-csv "$WORK/h.csv" -n a "$1" -n b "$2" >/dev/null 2>&1
    awk -F, 'NR > 1 { mean[NR] = $2; variance += $3 ^ 2 / 10 } END { print ((mean[2] - mean[3]) ^ 2 / variance > 2.101 ^ 2) }' "$WORK/h.csv"
}

against_itself() {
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

ours=() theirs=()
for _ in {1..9}; do
    ours+=("$(median_ms true 1000)")
    hyperfine -N --runs 1000 --export-csv "$WORK/h.csv" true >/dev/null 2>&1
    theirs+=("$(awk -F, 'NR == 2 { print $4 * 1000 }' "$WORK/h.csv")")
done
middle() { printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"; }
row "Median time of \`true\`" "$(calc "$(middle "${ours[@]}")") ms; hyperfine -N $(calc "$(middle "${theirs[@]}")") ms" "no higher" \
    "$(middle "${ours[@]}") <= $(middle "${theirs[@]}")"

plant slow -DSPIN_MICROSECONDS="$(calc "$(median_ms "$(loading plain)" 60) * 100")"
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

against_itself "quiet machine"
load_that_comes_and_goes >/dev/null 2>&1 &
against_itself "beside a load that comes and goes"
