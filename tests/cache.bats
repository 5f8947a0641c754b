#!/usr/bin/env bats
# The build cache never gives a stale program, and keeps to its size.
# shellcheck disable=SC2016,SC2030,SC2031
load common
load building

setup_file() { stand_in_machine; }

setup() {
    cd "$BATS_TEST_TMPDIR" || exit
    export LINKLAB_CACHE=$PWD/cache
    printf '#include <stdio.h>\n#include "n.h"\nint value(void); int main(void) { printf("%%d/%%d", N, value()); }' >app.c
    mkdir first second
    echo '#define N 1' >second/n.h
    archive second 1
}

# archive FOLDER VALUE [AR_OPTION]
archive() {
    program "$1/value.o" "int value(void) { return $2; }" -c -fPIC
    rm -f "$1/libvalue.a"
    ar "rc${3:-}" "$1/libvalue.a" "$1/value.o"
}

# prints TEXT OPTION...: the program that is built with these options prints this.
prints() {
    run -0 linklab build footprint --toolkit "$TOOLKIT" --linkages shared --workload "$BATS_TEST_TMPDIR/app.c" "${@:2}"
    [ "$(LD_LIBRARY_PATH=$TOOLKIT/lib64 "$(product shared)")" = "$1" ]
}

@test "a new file earlier on a search path is used" {
    flags=(--cflags "-Ifirst -Isecond" --ldflags "-Lfirst -Lsecond -lvalue")
    prints 1/1 "${flags[@]}"
    echo '#define N 2' >first/n.h
    archive first 3
    prints 2/3 "${flags[@]}"
}

@test "the same relative flags in another folder mean that folder's files" {
    echo '#define N 2' >first/n.h
    archive first 2
    cd first
    prints 2/2 --cflags -I. --ldflags libvalue.a
    cd ../second
    prints 1/1 --cflags -I. --ldflags libvalue.a
}

@test "a response file, a thin archive's member and an edit that keeps size and time all count" {
    : >first/n.h
    archive second 1 T
    echo -DN=1 >flags
    prints 1/1 --ldflags second/libvalue.a --cflags "-Ifirst @flags"
    echo -DN=2 >flags
    program second/value.o 'int value(void) { return 4; }' -c -fPIC
    prints 2/4 --ldflags second/libvalue.a --cflags "-Ifirst @flags"
    cp -R "$LINKLAB_EXPERIMENTS" mine
    export LINKLAB_EXPERIMENTS=$PWD/mine
    echo '/* a */' >>mine/workload/probe.h
    linklab build footprint --toolkit "$TOOLKIT" --linkages shared
    cp -p mine/workload/probe.h before.h
    sed -i '$s/.*/#error /' mine/workload/probe.h
    touch -r before.h mine/workload/probe.h
    run -1 linklab build footprint --toolkit "$TOOLKIT" --linkages shared
    says "#error"
}

@test "a rebuild keeps an unchanged program's path, and leaves a changed one's old file alone" {
    prints 1/1 second/libvalue.a --cflags -Isecond
    old=$(product shared)
    prints 1/1 second/libvalue.a --cflags -Isecond
    [ "$(product shared)" = "$old" ]
    archive second 2
    prints 1/2 second/libvalue.a --cflags -Isecond
    [ "$(LD_LIBRARY_PATH=$TOOLKIT/lib64 "$old")" = 1/1 ]
}

@test "a node without a compiler finds the user's programs, unless a file changed" {
    request=(build footprint --toolkit "$TOOLKIT" --workload app.c --cflags -Isecond --ldflags "-Lsecond -lvalue")
    linklab "${request[@]}"
    run -0 env PATH=/nowhere "$LINKLAB" "${request[@]}"
    [ "$(grep -c ' cached ' <<<"$output")" = 5 ]
    cp -p second/n.h before.h
    echo '#define N 2' >second/n.h
    touch -r before.h second/n.h
    run -2 env PATH=/nowhere "$LINKLAB" "${request[@]}"
    says "run linklab build"
}

@test "a damaged receipt means a new build" {
    linklab build footprint --toolkit "$TOOLKIT" --linkages shared
    sed -i '$d' cache/*/receipt
    run -0 linklab build footprint --toolkit "$TOOLKIT" --linkages shared
    says " built "
}

@test "above its size the least recently used builds go, but none in use and nothing else" {
    mkdir -p cache/0123456789abcdef cache/notes
    touch cache/0123456789abcdef/mine cache/notes/lock
    run -0 linklab build footprint --toolkit "$TOOLKIT" --linkages static,dlopen
    static=$(product static)
    dlopen=$(product dlopen)
    linklab build footprint --toolkit "$TOOLKIT" --linkages static
    bytes=$(cat cache/*/* | wc -c)
    LINKLAB_CACHE_GB=$((bytes - $(wc -c <"$dlopen")))e-9 run -0 linklab build footprint --toolkit "$TOOLKIT" --linkages shared
    [ -e "$static" ]
    [ ! -e "$dlopen" ]
    LINKLAB_CACHE_GB=0 run -0 linklab run footprint --toolkit "$TOOLKIT" --linkages shared --out r
    [ ! -e "$static" ]
    ls cache/*/shared cache/0123456789abcdef/mine cache/notes/lock
    LINKLAB_CACHE_GB=lots run -2 linklab build footprint --toolkit "$TOOLKIT"
    says "LINKLAB_CACHE_GB takes a number"
}
