#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # Each test is a subshell, so its exports are meant to end with it.
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || exit
    RUNPATH=-Wl,--enable-new-dtags,-rpath
    RPATH=-Wl,--disable-new-dtags,-rpath
    CALL='int outer(void); int main(void) { return outer(); }'
}

driver() { # FOLDER RELEASE CODE
    library "$1/libcuda.so.$2" libcuda.so.1 "int cuInit(unsigned flags) { return $3; }"
    ln -s "libcuda.so.$2" "$1/libcuda.so.1"
}

needs_no_real_driver() { ! /sbin/ldconfig -p | grep -q 'libcuda\.so' || skip "this machine's own driver would serve"; }

# host FLAGS [LINK_ARGUMENT...]: opens its arguments, and calls the last one's outer.
host() {
    program app "#include <dlfcn.h>
        int from_host(void) { return 0; }
        int main(int argc, char **argv) {
            void *plugin = 0;
            while (*++argv) if (!(plugin = dlopen(*argv, $1))) return ${ON_FAILURE:-1};
            return ((int (*)(void))dlsym(plugin, \"outer\"))();
        }" -ldl "${@:2}"
}

# diagnoses CAUSE COMMAND...: one fault, with that cause.
diagnoses() {
    run -1 linklab explain -- "${@:2}"
    grep -E '^(Cause|Likely cause):' <<<"$output" | grep -qF "$1"
    says "1 fault found"
}

# fix_works COMMAND...: the commands that the last explanation printed make it succeed.
fix_works() {
    local fix
    fix=$(sed -n 's/^ *\$ //p' <<<"$output")
    [ -n "$fix" ]
    bash -ec "$fix"$'\n''"$@"' fix "$@"
}

@test "a healthy program: each file and its rule, and no finding" {
    library env/libone.so libone.so 'int one(void) { return 0; }'
    library own/libouter.so libouter.so 'int one(void); int outer(void) { return one(); }' env/libone.so
    program app "$CALL" own/libouter.so -Wl,-rpath-link,env "$RUNPATH,$PWD/own"
    LD_LIBRARY_PATH=$PWD/env run -0 linklab explain -- sh -c './app; true'
    says "own/libouter.so (by RUNPATH of app; needed by app)"
    says "env/libone.so (by LD_LIBRARY_PATH; needed by libouter.so)"
    says "by the loader's cache"
    never_says "Note"
}

@test "optional libraries, fallbacks, unused lazy symbols and unrelated failures are no faults" {
    library lib/libouter.so.1 libouter.so.1 'int never(void); int unused(void) { return never(); } int outer(void) { return 0; }'
    program app '#include <dlfcn.h>
        int main(int argc, char **argv) {
            dlopen("liboptional.so", RTLD_NOW);
            dlopen("libouter.so", RTLD_NOW);
            dlclose(dlopen("libouter.so.1", RTLD_LAZY));
            return argc - 1;
        }' -ldl "$RUNPATH,$PWD/lib"
    run -0 linklab explain -- ./app
    run -0 linklab explain -- ./app fail
    says "the cause lies elsewhere"
}

@test "a RUNPATH is not inherited, at any depth, by a dependency or by dlopen" {
    library lib/libdeep.so libdeep.so 'int deep(void) { return 0; }'
    library lib/libouter.so libouter.so 'int deep(void); int outer(void) { return deep(); }' lib/libdeep.so
    library top/libtop.so libtop.so 'int outer(void); int top(void) { return outer(); }' lib/libouter.so "$RUNPATH,\$ORIGIN/../lib"
    program app 'int top(void); int main(void) { return top(); }' top/libtop.so -Wl,-rpath-link,lib "$RUNPATH,$PWD/top"
    diagnoses "libdeep.so is in the RUNPATH of libtop.so, but libouter.so asked for it" ./app
    says "tried /lib"
    fix_works ./app
    library lib/libouter.so libouter.so '#include <dlfcn.h>
        int outer(void) { return !dlopen("libdeep.so", RTLD_NOW); }' -ldl
    diagnoses "asked for it with dlopen" sh -c './app; true'
    fix_works ./app
}

@test "an empty, truncated or textual file stops the search" {
    library good/libouter.so libouter.so 'int outer(void) { return 0; }'
    program app "$CALL" good/libouter.so
    mkdir bad
    export LD_LIBRARY_PATH=$PWD/bad:$PWD/good
    : >bad/libouter.so
    diagnoses "the file is empty" ./app
    fix_works ./app
    head -c 40 good/libouter.so >bad/libouter.so
    diagnoses "truncated" ./app
    head -c 5000 good/libouter.so >bad/libouter.so
    diagnoses "truncated" ./app
    fix_works ./app
    printf '/* %0200d */\nINPUT(libother.so)\n' 0 >bad/libouter.so
    diagnoses "a linker script" ./app
    rm bad/libouter.so && ln -s gone bad/libouter.so
    LD_LIBRARY_PATH=$PWD/bad diagnoses "a link whose target does not exist" ./app
}

@test "the unversioned name, and a missing soname link" {
    library lib/libouter.so.3.1 libouter.so.3 'int outer(void) { return 0; }'
    host RTLD_NOW "$RUNPATH,$PWD/lib"
    diagnoses "without the link that bears its soname" ./app libouter.so.3
    fix_works ./app libouter.so.3
    diagnoses "unversioned development name" ./app libouter.so
    fix_works ./app libouter.so
}

@test "another major version, also under a borrowed name" {
    library old/libouter.so.1 libouter.so.1 'int outer(void) { return 0; }' -Wl,--default-symver
    library lib/libouter.so.2 libouter.so.2 'int outer(void) { return 0; }' -Wl,--default-symver
    program app "$CALL" old/libouter.so.1 "$RUNPATH,$PWD/lib"
    diagnoses "only another major version, libouter.so.2, was found" ./app
    ln -s libouter.so.2 lib/libouter.so.1
    diagnoses "is really libouter.so.2" ./app
}

@test "the stub, by RPATH or as a renamed copy" {
    driver host 580.1.2 0
    driver copy 999.9.9 34
    program app 'int cuInit(unsigned); int main(void) { return cuInit(0); }' host/libcuda.so.1 "$RPATH,$PWD/copy"
    export LD_LIBRARY_PATH=$PWD/host
    diagnoses "link-time stub, found by RPATH of app" ./app
    fix_works ./app
}

@test "a driver library that shadows the host's, and no driver at all" {
    needs_no_real_driver
    driver host 580.1.2 0
    driver compat 535.1.2 803
    program app '#include <dlfcn.h>
        int main(void) { void *d = dlopen("libcuda.so.1", RTLD_NOW); return !d || ((int (*)(unsigned))dlsym(d, "cuInit"))(0); }' -ldl
    diagnoses "No NVIDIA driver library" ./app
    export LD_LIBRARY_PATH=$PWD/compat:$PWD/host
    diagnoses "shadows the host's" ./app
    says "compat/libcuda.so.1 -> libcuda.so.535.1.2"
    fix_works ./app
}

@test "two releases mixed under one soname, even when the program runs" {
    stand_in_toolkit new 12.8
    stand_in_toolkit old 12.6
    rm old/libcublas.so*
    program app 'int cublasCreate_v2(void **); int main(void) { void *h; return cublasCreate_v2(&h); }' new/libcublas.so -Wl,-rpath-link,new
    export LD_LIBRARY_PATH=$PWD/old:$PWD/new
    diagnoses "two releases are mixed" ./app
    fix_works "$LINKLAB" explain ./app
}

@test "an earlier copy shadows a later one, lazily bound or only misbehaving" {
    library later/libouter.so.1 libouter.so.1 'int outer(void) { return 0; }'
    library early/libouter.so.1 libouter.so.1 'int older(void) { return 0; }'
    program app "$CALL" later/libouter.so.1 -Wl,-z,lazy "$RUNPATH,$PWD/later"
    export LD_LIBRARY_PATH=$PWD/early
    diagnoses "lacks outer, which app needs" ./app
    fix_works ./app
    library early/libouter.so.1 libouter.so.1 'int outer(void) { return 3; }'
    diagnoses "shadows a different, later one" ./app
    fix_works ./app
}

@test "a plug-in with undefined symbols, whether or not the host carries on" {
    library lib/libhelper.so libhelper.so 'int helper(void) { return 0; }'
    library lib/plugin.so plugin.so 'int helper(void); int outer(void) { return helper(); }'
    for flags in RTLD_NOW RTLD_LAZY; do
        host $flags
        diagnoses "plugin.so has undefined symbols that nothing in its reach provides: helper" ./app lib/plugin.so
        fix_works ./app lib/plugin.so
    done
    ON_FAILURE=0 host RTLD_NOW
    diagnoses "helper" ./app lib/libhelper.so lib/plugin.so
    says RTLD_GLOBAL
    library lib/plugin.so plugin.so 'int from_host(void); int outer(void) { return from_host(); }'
    diagnoses "from_host" ./app lib/plugin.so
    says "-rdynamic"
    host RTLD_NOW -rdynamic
    run -0 linklab explain ./app lib/plugin.so
}

@test "what is printed holds no home, user or host, and its fix still works" {
    export HOME=$PWD/my\ home USER=quentin
    library "$HOME/quentin/$(uname -n)/libouter.so" libouter.so 'int outer(void) { return 0; }'
    library "$HOME/quentin/$(uname -n)/libmid.so" libmid.so 'int outer(void); int mid(void) { return outer(); }' "$HOME"/*/*/libouter.so
    program app 'int mid(void); int main(void) { return mid(); }' "$HOME"/*/*/libmid.so -Wl,--allow-shlib-undefined "$RUNPATH,$(echo "$HOME"/*/*)"
    run -1 --separate-stderr linklab explain -- ./app
    says "\$HOME/\$USER/\$HOSTNAME/libouter.so"
    never_says quentin
    never_says "my home"
    fix_works ./app
}

@test "a program that cannot be observed or started is an error" {
    run -2 linklab explain -- ./absent
    program app 'int main(void) { return 0; }' -Wl,--dynamic-linker=/no/loader
    run -2 linklab explain -- ./app
    says "/no/loader"
}

@test "a folder in several RPATHs is credited to the nearest file that names it" {
    library lib/libdeep.so libdeep.so 'int deep(void) { return 0; }'
    library lib/libouter.so libouter.so 'int deep(void); int outer(void) { return deep(); }' lib/libdeep.so "$RPATH,\$ORIGIN"
    program app "$CALL" lib/libouter.so "$RPATH,$PWD/lib"
    run -0 linklab explain -- ./app
    says "libouter.so (by RPATH of app;"
    says "libdeep.so (by RPATH of libouter.so;"
}

@test "a Jetson's libcuda.so.1.1 is no mismatched release, but an older numbered one is" {
    needs_no_real_driver
    unshare -m true || skip "mount namespaces are not allowed here"
    [ -d /proc/driver ] || skip "this kernel has no /proc/driver to stand in for"
    driver tegra 1.1 0
    driver old 535.1.2 0
    program app 'int cuInit(unsigned); int main(void) { return cuInit(0); }' old/libcuda.so.1
    with_module() {
        unshare -m sh -c 'mount -t tmpfs none /proc/driver && mkdir /proc/driver/nvidia &&
            echo "NVRM version: NVIDIA UNIX Open Kernel Module for aarch64  540.4.0" >/proc/driver/nvidia/version &&
            exec "$@"' sh "$@"
    }
    LD_LIBRARY_PATH=$PWD/tegra run -0 with_module "$LINKLAB" explain -- ./app
    LD_LIBRARY_PATH=$PWD/old run -1 with_module "$LINKLAB" explain -- ./app
    says "It is release 535.1.2, and the kernel module is 540.4.0"
}

@test "a cut log or a child out of sight yields no cause, and no clean bill" {
    program alone 'int main(void) { return 127; }' -static
    host RTLD_NOW
    run -2 linklab explain -- sh -c './app libcublas.so.99; exec ./alone'
    says "alone was not watched"
    never_says "ause:"
    never_says "lies elsewhere"
    unshare -m true || skip "mount namespaces are not allowed here"
    mkdir small
    # shellcheck disable=SC2016
    run -2 unshare -m sh -c 'mount -t tmpfs -o size=4k none small && TMPDIR=$PWD/small exec "$@"' sh \
        "$LINKLAB" explain -- sh -c 'for i in $(seq 400); do /bin/true; done'
    says "log was cut (No space left on device)"
    never_says "ause:"
}
