#!/usr/bin/env bats
# A GPU that is busy, shared or short of memory must never become a finding about linking.
load common

setup_file() {
    stand_in_machine
    export WATCHED=$BATS_FILE_TMPDIR/watched
    cp -R "$DRIVER" "$WATCHED"
    library "$WATCHED/libnvidia-ml.so.1" libnvidia-ml.so.1 "$(<"$ROOT/tests/fake/nvml.c")"
}

setup() { cd "$BATS_TEST_TMPDIR" || exit; }

# with_free MIB COMMAND...
with_free() { FREE_MIB=$1 LD_LIBRARY_PATH=$WATCHED "${@:2}"; }

# dispute: makes the experiment "trial" from the steps on stdin, in ./mine.
dispute() {
    cp -R "$LINKLAB_EXPERIMENTS" mine && mkdir mine/trial
    printf '[experiment]\nkind = steps\nquestion = A trial?\n%s\n' "$(cat)" >mine/trial/experiment.ini
}

verdicts() { rows "$1" 'map("\(.metric) \(.verdict)") | unique | join(",")'; }

@test "a process that uses the GPU only in the middle of a group is said at the top" {
    for group in startup:lazy throughput; do
        run -0 with_gpu linklab run $group --toolkit "$TOOLKIT" --linkages shared --rounds 2 --out "alone-$group"
        never_says "Another process"
        FAULT=neighbour run -0 with_gpu linklab run $group --toolkit "$TOOLKIT" --linkages shared --rounds 2 --out "beside-$group"
        linklab report "beside-$group" | head -n 12 | grep -q "Another process"
    done
}

@test "hiding is skipped, not broken, when the GPU has no room" {
    hide=(linklab run hide --toolkit "$TOOLKIT" --linkages static)
    for case in "memory:short of memory" "busy:the GPU is busy"; do
        FAULT=${case%%:*} run -0 with_gpu "${hide[@]}" --out "${case%%:*}"
        says "${case#*:}"
        never_says "With libcudart.so hidden"
        [ "$(rows "${case%%:*}" 'map(select(.verdict == "skipped") | .linkage) | join(" ")')" = "static static static" ]
    done
    FAULT=crash run -0 with_free 100 "${hide[@]}" --out short
    says "with 100 MiB free"
    FAULT=crash run -1 with_free 80000 "${hide[@]}" --out roomy
}

@test "a user's program that fails anyway is not said to need the hidden library" {
    echo 'int cudaGetDeviceCount(int *), cudaFree(void *); int main(void) { int n; return cudaGetDeviceCount(&n) || cudaFree(0); }' >main.c
    hide=(linklab run hide --toolkit "$TOOLKIT" --linkages static --workload main.c)
    run -0 with_gpu "${hide[@]}" --out idle
    [ "$(verdicts idle)" = "outcome held" ]
    FAULT=busy run -0 with_gpu "${hide[@]}" --out busy
    says "it fails with nothing hidden too"
    never_says "With libcudart.so hidden"
}

@test "a claim that fails on a GPU with no room is skipped, and only such a claim" {
    dispute <<'INI'
[step fails]
claim = Fails on the GPU.
needs = gpu
run = false
[step looks]
role = observation
claim = Fails on the GPU, if there is one.
needs = gpu-if-any
run = false
[step later]
claim = Builds on it.
after = fails
run = true
[step works]
claim = Works on the GPU.
needs = gpu
run = true
[step plain]
claim = Fails without the GPU.
run = false
INI
    LINKLAB_EXPERIMENTS=mine run -1 with_free 100 linklab run trial --toolkit "$TOOLKIT" --out short
    [ "$(verdicts short)" = "fails skipped,later skipped,looks skipped,plain broken,works held" ]
    LINKLAB_EXPERIMENTS=mine run -1 with_free 80000 linklab run trial --toolkit "$TOOLKIT" --out roomy
    [[ $(verdicts roomy) == "fails broken,"* ]]
}

@test "a full GPU changes no finding about the link line" {
    link_line=(linklab run link-line --toolkit "$TOOLKIT")
    findings() { jq -r 'select(.claim and .verdict != "skipped") | "\(.metric) \(.variant) \(.observed)"' "$1/samples.jsonl" | sort; }
    with_free 80000 "${link_line[@]}" --out idle || true # the stand-in lacks some of cuBLAS's link errors
    FAULT=memory with_free 100 "${link_line[@]}" --out full || true
    findings idle | grep -qx 'full null works'
    [ -z "$(comm -13 <(findings idle) <(findings full))" ]
}

@test "on a small GPU, claims take turns" {
    dispute <<'INI'
[step alone]
claim = Has the GPU to itself, try {try}.
each = try: 1 2 3 4
needs = gpu
run = mkdir seat && sleep 0.3 && rmdir seat
INI
    LINKLAB_EXPERIMENTS=mine run -0 with_free 2000 linklab run trial --toolkit "$TOOLKIT" --out small
    [ "$(verdicts small)" = "alone held" ]
    LINKLAB_EXPERIMENTS=mine run -1 with_free 80000 linklab run trial --toolkit "$TOOLKIT" --out large
}

@test "the gate does not blame the toolkit for a launch that failed on a shared GPU" {
    startup=(linklab run startup:lazy --toolkit "$TOOLKIT" --linkages shared --rounds 1)
    with_gpu "${startup[@]}" --out old
    FAULT=memory run -1 with_gpu "${startup[@]}" --out new
    run -1 linklab compare old new
    sed -i 's/"type":"gpu"/&,"other_processes":1/' new/samples.jsonl
    run -3 linklab compare old new
    sed -i 's/"failure":"/&wrong result: /' new/samples.jsonl
    run -1 linklab compare old new
}
