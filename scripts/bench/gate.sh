#!/bin/bash
# gate.sh [unchanged|planted]...: the gate's false alarms, its passes and its power, on real cuBLAS, for
# saved runs and for two toolkits in one run. Needs no GPU.
# shellcheck source=scripts/bench/common.sh
. "$(dirname "$0")/common.sh"
PAIRS=${PAIRS:-20}

# How often each exit status came: 0 a pass, 1 a regression, 3 undecided.
declare -A statuses

count() { # TALLY COMMAND...
    local status=0
    "${@:2}" >/dev/null 2>&1 || status=$?
    [[ $status == [013] ]] || { echo "linklab exited with $status: ${*:2}" >&2 && exit 2; }
    statuses[$1 $status]=$((${statuses[$1 $status]:-0} + 1))
}

passed() { echo "${statuses[$1 0]:-0}"; }
regressed() { echo "${statuses[$1 1]:-0}"; }
tally() { echo "$(passed "$1") pass, $(regressed "$1") regression, ${statuses[$1 3]:-0} undecided"; }

measure() { # NAME WHAT_RUN_TAKES...
    rm -rf "${WORK:?}/run-$1"
    linklab run --out "$WORK/run-$1" "${@:2}" >/dev/null 2>&1
}

unchanged() {
    local what=(footprint load --linkages static --toolkit "$TOOLKIT")
    measure 0 "${what[@]}"
    for ((trial = 1; trial <= PAIRS; trial++)); do
        measure $trial "${what[@]}"
        count saved linklab compare "$WORK/run-$((trial - 1))" "$WORK/run-$trial"
        count paired measure both "${what[@]}" --toolkit "$TOOLKIT"
    done
    row "An unchanged toolkit, saved runs" "$(tally saved)" "at least 80 % pass; at most 5 % regression" \
        "$(passed saved) >= 0.8 * $PAIRS && $(regressed saved) <= 0.05 * $PAIRS"
    row "An unchanged toolkit, paired" "$(tally paired)" "at least 95 % pass" "$(passed paired) >= 0.95 * $PAIRS"
}

planted() {
    local what=(load:warm --linkages shared) percent
    plant plain
    # The plant slows only the real library's load, so it is scaled until the whole start is that much longer.
    plant trial -DSLOWDOWN=0.5
    measure trial "${what[@]}" --rounds 40 --toolkit "$WORK/plain" --toolkit "$WORK/trial" || true
    grown=$(awk -F, '$5 == "ready" && $2 ~ / vs / { print $11 }' "$WORK/run-trial/report.csv")
    for percent in 10 20; do plant "slow$percent" -DSLOWDOWN="$(calc "0.5 * $percent / 100 / ($grown - 1)")"; done
    for ((trial = 0; trial < PAIRS; trial++)); do
        measure plain "${what[@]}" --toolkit "$WORK/plain"
        for percent in 10 20; do
            measure slow "${what[@]}" --toolkit "$WORK/slow$percent"
            count "saved$percent" linklab compare "$WORK/run-plain" "$WORK/run-slow"
            count "paired$percent" measure both "${what[@]}" --toolkit "$WORK/plain" --toolkit "$WORK/slow$percent"
        done
    done
    for way in saved paired; do
        for percent in 10 20; do
            row "A start that is $percent % slower, $way" "$(tally "$way$percent")" "none passes" "$(passed "$way$percent") == 0"
        done
    done

    plant needy -Wl,--no-as-needed -lresolv
    measure needy footprint --linkages shared --toolkit "$WORK/plain" --toolkit "$WORK/needy" || true
    caught=$(grep -c 'new: libresolv.*,regression,' "$WORK/run-needy/report.csv" || true)
    row "A planted new dependency" "$caught row flagged" "caught" "$caught > 0"
}

(($#)) || set -- unchanged planted
[[ $* != *unchanged* ]] || unchanged
[[ $* != *planted* ]] || planted
