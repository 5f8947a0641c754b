#!/usr/bin/env bats
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || exit
    library a/libthing.so.1.2 libthing.so.1 'int thing(void) { return 0; }'
    ln -s libthing.so.1.2 a/libthing.so.1
    program app 'int thing(void); int main(void) { return thing(); }' a/libthing.so.1
    program opener '#include <dlfcn.h>
        int main(int argc, char **argv) { return dlopen(argv[1], RTLD_NOW) ? 0 : 9; }' -ldl
    export LD_LIBRARY_PATH=$PWD/a
}

@test "a name, a soname or a path hides the library, and no file is touched" {
    before=$(stat -c '%n %s %Y %Z' a/*)
    for target in libthing thing libthing.so libthing.so.1 libthing.so.1.2 a/libthing.so.1 "$PWD/a/libthing.so.1.2"; do
        run -127 linklab hide "$target" -- ./app
        says "libthing.so.1: cannot open shared object file"
        never_says "never asked"
    done
    [ "$(stat -c '%n %s %Y %Z' a/*)" = "$before" ]
    ./app
}

@test "dlopen, aliases and child processes are covered" {
    ln -s libthing.so.1.2 a/libalias.so
    ln a/libthing.so.1.2 a/libhard.so
    run -9 linklab hide libthing -- ./opener libalias.so
    run -9 linklab hide libthing -- ./opener a/libthing.so.1
    run -9 linklab hide libthing -- ./opener "\$ORIGIN/a/libthing.so.1"
    run -9 linklab hide a/libthing.so.1 -- sh -c './opener libhard.so'
}

@test "a hidden path lets the search go on to a later copy" {
    library b/libthing.so.1 libthing.so.1 'int thing(void) { return 7; }'
    LD_LIBRARY_PATH=a:b run -7 linklab hide a/libthing.so.1 -- ./app
    LD_LIBRARY_PATH=a:b run -127 linklab hide libthing -- ./app
}

@test "a library that was never asked for is reported, and a prefix is no match" {
    run -0 linklab hide libthin libthing.so.11 -- ./app
    says "never asked for libthin"
    says "never asked for libthing.so.11"
}

@test "the command's status is passed on, and linklab's own failures are 125" {
    run -5 linklab hide libthing -- sh -c 'exit 5'
    run -127 linklab hide libthing -- ./absent
    run -125 linklab hide libthing
    run -125 linklab hide ./absent.so -- ./app
    program alone 'int main(void) { return 0; }' -static
    run -125 linklab hide libthing -- ./alone
    says "fully static"
}

@test "a mount namespace hides the file from any program, and only there" {
    unshare -m true || unshare -rm true || skip "mount namespaces are not allowed here"
    echo kept >a/sibling
    run -0 linklab hide --mount a/libthing.so.1 -- sh -c '! test -e a/libthing.so.1 && ! ./app && cat a/sibling'
    says kept
    ./app
}
