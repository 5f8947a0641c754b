#!/usr/bin/env bats
# What is made for pasting holds no secret and nobody's name, and scrubbing changes no data.
# shellcheck disable=SC2016 # Placeholders are compared as text.
load common

setup_file() { stand_in_machine; }

setup() {
    cd "$BATS_TEST_TMPDIR" || exit
    FOOTPRINT=(run footprint --toolkit "$TOOLKIT" --linkages static)
}

# lacks PATTERN FOLDER...
lacks() { run -1 grep -rE "$@"; }

# on_host NAME COMMAND...
on_host() {
    program name-host '#include <string.h>
        #include <unistd.h>
        int main(int argc, char **argv) { return sethostname(argv[1], strlen(argv[1])) || execvp(argv[2], argv + 2); }'
    unshare --map-root-user --uts ./name-host "$@"
}

@test "timed commands lose their secrets, keep their options and stay apart" {
    run -0 --separate-stderr linklab time --rounds 1 --out r 'env HF_TOKEN=hunter1 true --max-tokens=5' \
        'env HF_TOKEN=hunter2 true --max-tokens=5' "true --password 'hunter3 hunter4' https://bob:hunter5@example.invalid/"
    never_says hunter
    [ "$(rows r 'map(.linkage | select(startswith("env"))) | unique | join("|")')" = \
        'env HF_TOKEN=$REDACTED true --max-tokens=5|env HF_TOKEN=$REDACTED2 true --max-tokens=5' ]
    lacks 'hunter|bob' r
}

@test "a secret reaches the compiler and the workload, but not the run, even when they print it" {
    cat >app.c <<'C'
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) { fprintf(stderr, "refused %s, %s and %s (%d)\n", API_KEY, argv[2], getenv("MY_TOKEN"), N); return 1; }
C
    MY_TOKEN=hunter33 run -1 with_gpu linklab run load:warm whole-run --toolkit "$TOOLKIT" --linkages static --rounds 1 --out r \
        --workload app.c --cflags "-DAPI_KEY='\"hunter11\"' -DN=512" -- --password hunter22
    grep -qE 'refused \$REDACTED[0-9]*, \$REDACTED[0-9]* and \$REDACTED[0-9]* \(512\)' r/samples.jsonl
    grep -q -- -DN=512 r/run.json
    lacks hunter r
}

@test "personal folders outside the home are not stored" {
    for folder in big/jsmith big/jsmith01 big/group7/js; do
        mkdir -p $folder && echo 'int main(void) { return 0; }' >$folder/a.c
    done
    USER=root SUDO_USER=jsmith linklab "${FOOTPRINT[@]}" --workload big/jsmith/a.c --out r1
    USER=jsmith linklab "${FOOTPRINT[@]}" --workload big/jsmith01/a.c --out r2
    SCRATCH=$PWD/big/group7/js linklab "${FOOTPRINT[@]}" --workload "$PWD/big/group7/js/a.c" --out r3
    grep -qF '$SCRATCH/a.c' r3/run.json
    lacks 'jsmith|group7' r1 r2 r3
}

@test "the working folder is not stored, whatever it is called" {
    mkdir -p lustre/john.smith && cd lustre/john.smith
    echo 'int main(void) { return 0; }' >a.c
    linklab "${FOOTPRINT[@]}" --workload a.c --cflags "-I$PWD/include" --out r1
    linklab time --rounds 1 --out r2 "cat $PWD/a.c"
    grep -qF -- '-I$PWD/include' r1/run.json
    lacks john.smith r1 r2
}

@test "the host's name changes no library's name and no link line" {
    on_host probe true || skip "no user namespace can be made here"
    library lib/libfast_solver_gpu.so libfast_solver_gpu.so 'int solve(void) { return 0; }'
    echo 'int solve(void); int main(void) { return solve(); }' >app.c
    for host in node1 gpu solver static; do
        on_host $host "$LINKLAB" "${FOOTPRINT[@]}" --workload app.c --ldflags "-L$PWD/lib -lfast_solver_gpu -Wl,-rpath,$PWD/lib" --out on-$host
        linklab compare on-node1 on-$host
        grep -q libfast_solver_gpu.so on-$host/samples.jsonl
        lacks HOSTNAME on-$host
    done
}

@test "explain names nobody's folder, and its fix works all the same" {
    for owner in daemon someone-gone; do
        folder=$PWD/people/$owner/lib
        library "$folder/libdeep.so" libdeep.so 'int deep(void) { return 0; }'
        library "$folder/libouter.so" libouter.so 'int deep(void); int outer(void) { return deep(); }' "$folder/libdeep.so"
        program app 'int outer(void); int main(void) { return outer(); }' "$folder/libouter.so" -Wl,-rpath-link,"$folder" \
            -Wl,--enable-new-dtags,-rpath,"$folder"
        run -1 --separate-stderr linklab explain -- ./app
        says 'people/$OWNER/lib/libdeep.so'
        never_says $owner
        bash -ec "$(sed -n 's/^ *\$ //p' <<<"$output")"$'\n./app'
    done
}

@test "a task's log is scrubbed, and what Slurm prints stays out of the folder" {
    export HOME=$PWD/home/alice USER=alice
    mkdir -p bin "$HOME"
    cat >bin/sbatch <<'SH'
#!/bin/bash
for word; do
    case $word in
    --wrap=*) script=${word#*=} ;;
    --output=*) log=${word#*=} ;;
    esac
done
{ SLURM_ARRAY_TASK_ID=1 SLURMD_NODENAME=node42 sh -c "$script"; echo "status $? on node42"; } >"${log/\%a/1}" 2>&1
echo 7
SH
    ln -s "$(type -P true)" bin/scontrol
    chmod +x bin/sbatch
    PATH=$PWD/bin:$PATH
    linklab submit --partitions p --out "$HOME/good" -- footprint --toolkit "$TOOLKIT" --linkages static
    linklab submit --partitions p --out "$HOME/bad/" -- footprint --toolkit "$HOME/absent"
    grep -qF 'are in $FLEET/task-1' "$HOME/good/1.log"
    grep -qF '$HOME/absent' "$HOME/bad/1.log"
    [ "$(cat "$HOME"/{good,bad}.slurm/1.log)" = $'status 0 on node42\nstatus 2 on node42' ]
    lacks 'alice|node42' "$HOME"/{good,bad}
}

@test "a site's notice that begins with a number is not taken for the job" {
    mkdir bin
    printf '#!/bin/sh\necho "30 days left" >&2; echo "4242;cluster"; echo "7 jobs queued" >&2\n' >bin/sbatch
    printf '#!/bin/sh\necho "$@" >>asked\n' >bin/scontrol
    chmod +x bin/*
    PATH=$PWD/bin linklab submit --partitions p --out fleet
    [ "$(cat asked)" = $'update JobId=4242_1 Partition=p\nrelease 4242' ]
}
