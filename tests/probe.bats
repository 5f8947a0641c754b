#!/usr/bin/env bats
# A user's program behaves under the probe as it does alone.
load common

setup_file() { stand_in_machine; }
setup() { cd "$BATS_TEST_TMPDIR" || exit; }

measure() { with_gpu linklab run whole-run --toolkit "$TOOLKIT" --linkages shared --rounds 1 --workload app.c --out run; }

@test "a program that reuses the probe's descriptor keeps its files, and is still measured" {
    mkdir out
    cat >app.c <<'C'
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
int main(void) {
    for (int i = 3; i < 1024; i++) close(i);
    for (int i = 0; i < 128; i++) {
        char name[32];
        sprintf(name, "out/%d", i);
        if (write(creat(name, 0644), "data\n", 5) < 0) return 1;
    }
}
C
    run -0 measure
    [ "$(sort -u out/*)" = data ]
    grep -q '"rss"' run/*.jsonl
}

@test "a program's own variables survive, and those that change loading or math do not" {
    echo '#include <stdlib.h>
        int main(void) { return system("env >seen"); }' >app.c
    local own=(LANGUAGE_MODEL MAKE_PLOTS LD_FACTOR LC_STEPS MALLOC_CONF CUDA_HOME CUDA_SOLVER_INPUT CUDA_VISIBLE_DEVICES)
    local ours=(LANGUAGE MAKEFLAGS LD_BIND_NOW MALLOC_TOP_PAD_ CUDA_LAUNCH_BLOCKING CUBLASLT_LOG_LEVEL NVIDIA_TF32_OVERRIDE)
    for name in "${own[@]}" "${ours[@]}"; do export "$name=0"; done
    run -0 measure
    for name in "${own[@]}"; do grep -qx "$name=0" seen; done
    for name in "${ours[@]}"; do run ! grep "^$name=" seen; done
}
