#!/bin/bash
# The gate's false alarms and its power, on the real toolkit. Needs no GPU.
# shellcheck source=scripts/bench/common.sh
. "$(dirname "$0")/common.sh"
PAIRS=${PAIRS:-20}

alarms=0 undecided=0
for ((run = 0; run <= PAIRS; run++)); do
    linklab run footprint load --toolkit "$TOOLKIT" --out "$WORK/same-$run" >/dev/null 2>&1
    ((run)) || continue
    linklab compare "$WORK/same-$((run - 1))" "$WORK/same-$run" >/dev/null || case $? in
    1) ((++alarms)) ;;
    3) ((++undecided)) ;;
    *) exit 2 ;;
    esac
done
row "False regressions between unchanged runs" "$alarms of $PAIRS pairs; $undecided undecided" "at most 1 in 20" "$alarms <= $PAIRS / 20"

# regressions NAME PATTERN EXPERIMENT: how many matching rows a paired run against the plain toolkit flags.
regressions() {
    rm -rf "$WORK/run"
    { linklab run "$3" --linkages shared --toolkit "$WORK/plain" --toolkit "$WORK/$1" --out "$WORK/run" --format csv 2>/dev/null || true; } |
        grep -c "$2.*,regression," || true
}

plant plain
plant slow -DSLOWDOWN=0.1
caught=0
for ((run = 0; run < PAIRS; run++)); do caught=$((caught + $(regressions slow ,ready, load:warm))); done
row "A planted 10 % slower start, caught in a paired run" "$caught of $PAIRS" "at least 95 %" "$caught >= $PAIRS * 0.95"

plant needy -Wl,--no-as-needed -lresolv
caught=$(regressions needy 'new: libresolv' footprint)
row "A planted new dependency" "$caught row flagged" "caught" "$caught > 0"
