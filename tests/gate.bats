#!/usr/bin/env bats
load common

setup_file() { stand_in_machine; }

setup() {
    cd "$BATS_TEST_TMPDIR" || exit
    OLD=$ROOT/tests/data/format-1
}

regressions() { jq -r '[.rows[] | select(.gate == "regression") | "\(.linkage) \(.metric)"] | unique | join(",")'; }

# edited JQ [JQ_FOR_THE_HEADER]: a copy of the captured run, in ./new.
edited() {
    mkdir -p new
    jq -c "$1" "$OLD/samples.jsonl" >new/samples.jsonl
    jq "${2:-.}" "$OLD/run.json" >new/run.json
}

@test "two toolkits in one run: a slower start, a new dependency and a wrong result" {
    stand_in_toolkit slow 13.1 -DLOAD_MICROSECONDS=100000
    run -1 --separate-stderr linklab run load:warm --linkages shared --toolkit "$TOOLKIT" --toolkit slow --rounds 12 --format json --out a
    [ "$(regressions <<<"$output")" = "shared ready" ]
    [ "$(jq -sc 'map(select(.round == 0) | .toolkit) | unique' a/samples.jsonl)" = '["12.4","13.1"]' ]
    stand_in_toolkit needy 12.5 -Wl,--no-as-needed -lresolv
    run -1 linklab run footprint --linkages shared --toolkit "$TOOLKIT" --toolkit needy --out b
    says "new: libresolv"
    stand_in_toolkit wrong 12.6 -DERROR=0.001F
    run -1 --separate-stderr with_gpu linklab run startup:lazy --linkages shared --toolkit "$TOOLKIT" --toolkit wrong --rounds 1 --format json --out c
    [ "$(regressions <<<"$output")" = "control runs,shared runs" ]
    says "wrong result"
}

@test "a linkage that is missing or no longer links is a regression" {
    cp -R "$TOOLKIT" partial && rm partial/lib64/libcudart_static.a
    cp -R "$TOOLKIT" broken && ar d broken/lib64/libcublasLt_static.a cublasLt.o
    linklab run footprint --toolkit "$TOOLKIT" --out old
    linklab run footprint --toolkit partial --out missing
    run -1 linklab run footprint --toolkit broken --out unlinked
    linklab run footprint --toolkit "$TOOLKIT" --linkages static,dlopen,static-cudart --out fewer
    [ "$(linklab compare old missing --format json | regressions)" = "static runs,static-cudart runs" ]
    [ "$(linklab compare old unlinked --format json | regressions)" = "static runs,static-cublas runs" ]
    [ "$(linklab compare old fewer --format json | regressions)" = "static-cublas runs" ]
    linklab run footprint hide load:warm --rounds 1 --toolkit "$TOOLKIT" --toolkit partial --out both || true
    [ "$(rows both 'map(select(.gate == "regression")) | length')" = 2 ]
    run -0 linklab compare missing old
}

@test "a run passes against itself" {
    run -0 linklab compare "$OLD" "$OLD"
    says "Gate: pass"
}

@test "exact changes are exact, and margins can be set" {
    edited 'if .metric == "ship" and .linkage == "static-cublas" then .value *= 1.06 else . end'
    [ "$(linklab compare "$OLD" new --format json | regressions)" = "static-cublas ship" ]
    run -0 linklab compare "$OLD" new --margin size=7
    edited 'if .metric == "outcome" and .linkage == "static" then .verdict = "broken" else . end'
    run -1 --separate-stderr linklab compare "$OLD" new --format junit
    [ "$(xmllint --xpath 'count(//failure)' - <<<"$output")" = 4 ]
}

@test "drift that moves the whole machine is no regression; one linkage slowing is" {
    edited 'if .metrics then .metrics |= with_entries(if .key | test("^(ready|first_result|pace)$") then .value *= 1.15 else . end) else . end'
    run -0 linklab compare "$OLD" new
    edited 'if .metrics.ready and .linkage == "static" then .metrics.ready *= 3 else . end'
    [ "$(linklab compare "$OLD" new --format json | regressions)" = "static ready" ]
}

@test "other hardware gets no timing verdict, and the differences come first" {
    edited 'if .metrics.ready then .metrics.ready *= 3 else . end' '.gpu.name = "Another GPU" | .toolkits[0].cublas = "99.1"'
    run -3 linklab compare "$OLD" new
    says "because the GPU differs"
    head -n 8 <<<"$output" | grep -q 'toolkit cublas .* 99.1'
    [ "$(linklab compare "$OLD" new --format json | jq '[.rows[] | select(.verdict | test("faster|slower|same"))] | length')" = 0 ]
}

@test "a shared GPU leaves its rows undecided, whichever run had it; other rows are still judged" {
    halved='if .metrics["tflops@4096"] then .metrics["tflops@4096"] /= 2 else . end'
    edited "$halved"
    run -1 linklab compare "$OLD" new
    never_says "Another process"
    for sign in 'if .type == "gpu" then .other_processes = 1 else . end' 'if .round == 1 then .gpu_shared = true else . end'; do
        edited "$halved | if .experiment == \"throughput\" then $sign else . end"
        run -3 linklab compare new "$OLD"
        run -3 linklab compare "$OLD" new
        head -n 6 <<<"$output" | grep -q 'The new run: Another process'
        [ "$(linklab compare "$OLD" new --format json | jq -c '[.rows[] | select(.gate == "undecided") | .experiment] | unique')" = '["throughput"]' ]
    done
}

@test "throttling is said at the top of a comparison" {
    edited 'if .metrics["tflops@4096"] then .throttle = "temperature" else . end'
    linklab compare new "$OLD" | head -n 6 | grep -q 'The old run: The GPU throttled'
    [ "$(linklab compare "$OLD" new --format json | jq '.cautions | length')" = 1 ]
}

@test "an incomplete run never passes" {
    edited .
    truncate -s -5 new/samples.jsonl
    run -3 linklab compare "$OLD" new
    says incomplete
    run -3 --separate-stderr linklab compare new "$OLD" --format junit
    says "<error"
    edited 'select(.experiment != "startup")'
    run -3 linklab compare "$OLD" new
}
