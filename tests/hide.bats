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

@test "a copy that a Python wheel renamed goes by its own name" {
    for name in libthing-0a1b2c3d.so.1 libthing.0a1b2c3d.so.1 libthing-0a1b2c3d-4e5f6a7b.so.1.2; do
        library "wheel/$name" "$name" 'int thing(void) { return 0; }'
        for target in libthing thing libthing.so.1 "$name"; do
            run -9 linklab hide "$target" -- ./opener "wheel/$name"
            never_says "never asked"
        done
    done
    library wheel/libthing-extended.so.1 libthing-extended.so.1 'int thing(void) { return 0; }'
    run -0 linklab hide libthing -- ./opener wheel/libthing-extended.so.1
}

@test "two names in one word are refused" {
    run -125 linklab hide 'libthing libother' -- ./app
    says "one by one"
}

@test "a script needs no #! line" {
    echo './app "$@" || exit $#' >script
    chmod +x script
    run -2 linklab hide libthing -- ./script one 'two words'
    says "libthing.so.1: cannot open shared object file"
    run -0 linklab explain -- ./script
    says "libthing.so.1 =>"
}

@test "a helper that ends just after the command is waited for" {
    run -0 linklab hide libother -- sh -c '(sleep 0.1; :) >/dev/null 2>&1 &'
    says "never asked for libother"
}

@test "nothing is called unused when a program can start children behind the C library's back" {
    program go '#include <sys/syscall.h>
        #include <unistd.h>
        __attribute__((section(".go.buildinfo"), used)) char functions[] = "syscall.forkAndExecInChild";
        int main(int argc, char **argv) {
            char *environment[] = {"LD_LIBRARY_PATH=a", 0};
            return syscall(SYS_execve, argv[1], argv + 1, environment);
        }'
    run -0 linklab hide libthing -- ./go ./app
    says "is a Go program"
    never_says "never asked"
    run -0 linklab time --rounds 1 --hide libthing './go ./app'
    says "is a Go program"
    never_says "never asked"
    run -0 linklab explain -- ./go ./app
    says "is a Go program"
}

@test "a command that stops only itself gives the terminal back, and can be resumed" {
    program shell '#define _GNU_SOURCE
        #include <fcntl.h>
        #include <signal.h>
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            int status, master = posix_openpt(O_RDWR | O_NOCTTY);
            if (master < 0 || unlockpt(master))
                return 77;
            if (fork())
                return wait(&status) < 0 || !WIFEXITED(status) ? 1 : WEXITSTATUS(status);
            setsid();
            int terminal = open(ptsname(master), O_RDWR);
            pid_t job = fork();
            if (!job) {
                setpgid(0, 0);
                signal(SIGTTOU, SIG_IGN);
                tcsetpgrp(terminal, getpid());
                execvp(argv[1], argv + 1);
            }
            alarm(20);
            for (int stops = 0; waitpid(job, &status, WUNTRACED) == job; stops++) {
                if (!WIFSTOPPED(status))
                    return 10 * stops + WEXITSTATUS(status);
                kill(-job, SIGCONT);
            }
            return 1;
        }'
    ./shell true || skip "there are no pseudo-terminals here"
    run -23 ./shell "$LINKLAB" hide libthing -- sh -c 'kill -STOP $$; kill -STOP $$; exit 3'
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

@test "a pattern hides by name or by path, and one that cannot work is refused" {
    for pattern in 'libth*' 'th?ng' '*thing*' 'libthing.so.[12]' 'a/libth*'; do
        run -127 linklab hide "$pattern" -- ./app
        never_says "never asked"
    done
    run -0 linklab hide 'libcu*' -- ./app
    says "never asked for libcu*"
    run -125 linklab hide 'a/libcu*' -- ./app
    run -125 linklab hide 'lib{thing,other}' -- ./app
}

# thread_local SIZE [MODEL]: a library with that much TLS, reached as static TLS by default.
thread_local() {
    library "a/libtls$1.so" "libtls$1.so" "__thread char block$1[$1] __attribute__((tls_model(\"${2:-initial-exec}\")));
        int touch$1(void) { return block$1[$1 - 1]; }"
}

can_grow_static_tls() { grep -qaF optional_static_tls "$(ldd ./app | grep -o '/[^ ]*/ld-linux[^ ]*' | head -1)"; }

@test "libraries with much static TLS run, at any depth, with hiding in force" {
    thread_local 3000
    thread_local 900000
    thread_local 5000 global-dynamic
    program heavy '#include <dlfcn.h>
        extern __thread char block5000[5000];
        int touch3000(void), touch900000(void);
        int main(int argc, char **argv) {
            return touch3000() + touch900000() + block5000[1] + (argc == 3 && !*argv[2] ? 0 : 1) + (dlopen(argv[1], RTLD_NOW) ? 0 : 9);
        }' a/libtls{3000,900000,5000}.so -ldl
    ./heavy libthing.so.1 ''
    if ! can_grow_static_tls; then
        run -125 linklab hide libthing -- ./heavy libthing.so.1 ''
        says "heavy was not watched: its libraries need static TLS"
        return
    fi
    run -9 linklab hide libthing -- ./heavy libthing.so.1 ''
    [ -z "$output" ]
    run -9 linklab hide libthing -- sh -c './heavy libthing.so.1 ""'
    LD_PRELOAD=libtls3000.so run -0 "$ROOT/build/linklab" hide libthing -- cat /proc/self/comm
    [ "${lines[0]}" = cat ]
    run -0 linklab hide libthing -- env LD_PRELOAD=libtls3000.so env
    never_says optional_static_tls
}

@test "a plug-in that is too large for static TLS alone is too large here as well" {
    thread_local 3000
    thread_local 1000
    thread_local 4000
    can_grow_static_tls || skip "this glibc cannot add static TLS"
    run -0 linklab hide libthing -- env LD_PRELOAD=libtls3000.so ./opener libtls1000.so
    run -9 linklab hide libthing -- env LD_PRELOAD=libtls3000.so ./opener libtls4000.so
}

@test "a cleared environment is no way out, however the child is started" {
    program starter '#define _GNU_SOURCE
        #include <fcntl.h>
        #include <spawn.h>
        #include <stdlib.h>
        #include <string.h>
        #include <sys/wait.h>
        #include <unistd.h>
        #define BY(name) if (!strcmp(argv[1], name))
        int main(int argc, char **argv) {
            char *words[] = {"./app", 0}, *own[] = {"LD_LIBRARY_PATH=a", 0};
            int child, status;
            clearenv();
            putenv(own[0]);
            BY("execv") execv(*words, words);
            BY("execvp") execvp(*words, words);
            BY("execve") execve(*words, words, own);
            BY("execl") execl(*words, *words, "x", NULL);
            BY("execlp") execlp(*words, *words, NULL);
            BY("execle") execle(*words, *words, "x", NULL, own);
            BY("fexecve") fexecve(open(*words, O_RDONLY), words, own);
            BY("system") return system(*words) != 0;
            BY("spawn") posix_spawn(&child, *words, 0, 0, words, own);
            BY("spawnp") posix_spawnp(0, *words, 0, 0, words, own);
            return wait(&status) > 0 ? WEXITSTATUS(status) : 50;
        }' -fno-plt
    for way in execv execvp execve execl execlp execle fexecve spawn spawnp; do
        run -127 linklab hide libthing -- ./starter $way
        run -0 linklab hide libother -- ./starter $way
        says "never asked for libother"
    done
    run -125 linklab hide libthing -- ./starter system
    says "starter started was not watched"
}

@test "a child that cannot be watched is named, and nothing is then called unused" {
    program alone 'int main(void) { return 0; }' -static
    run -125 linklab hide libthing -- sh -c './alone; true'
    says "alone was not watched: it is fully static"
    never_says "never asked"
    run -4 linklab hide libthing -- sh -c './alone; exit 4'
    run -0 linklab hide libthing -- sh -c '/sbin/ldconfig -p >/dev/null; ./absent; true'
    says "never asked"
    mkfifo gate
    run -0 linklab hide libthing -- sh -c 'cat gate >/dev/null 2>&1 &'
    : >gate
    says "outlived the command"
    never_says "never asked"
}

@test "a log that was cut harms no command, and nothing is then called unused" {
    run -125 linklab hide libthing -- sh -c 'ulimit -f 0; /bin/true && exec true'
    says "log was cut (File too large)"
    says "the command succeeded"
    mkdir tmp
    TMPDIR=$PWD/tmp run -125 linklab hide libthing -- sh -c 'rm tmp/*; ./app; true'
    says "log was cut"
    never_says "never asked"
}

# Prints how its child ended, as wait() tells it. The child leads a process group, and writes its pid.
build_parent() {
    program parent '#include <signal.h>
        #include <stdio.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            int status;
            if (!fork()) {
                for (int number = 1; number < 32; number++) signal(number, SIG_DFL);
                setpgid(0, 0);
                FILE *file = fopen("pid", "w");
                fprintf(file, "%d", getpid());
                fclose(file);
                execvp(argv[1], argv + 1);
            }
            wait(&status);
            printf(WIFSIGNALED(status) ? "signal %d\n" : "exit %d\n", WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
        }'
}

@test "a signal reaches the command as itself and once, whether sent to linklab or to its group" {
    build_parent
    program counter '#include <signal.h>
        #include <stdio.h>
        #include <unistd.h>
        static volatile int count, last;
        static void note(int number) { count++; last = number; }
        int main(void) {
            signal(SIGTERM, note), signal(SIGINT, note), signal(SIGHUP, note), signal(SIGUSR1, note);
            fclose(fopen("ready", "w"));
            for (int i = 0; i < 2000 && !count; i++) usleep(10000);
            for (int i = 0; i < 20; i++) usleep(10000);
            return count * 100 + last;
        }'
    for name in TERM INT HUP USR1; do
        for group in '' -; do
            rm -f ready
            ./parent "$LINKLAB" hide libthing -- ./counter >ending &
            eventually test -e ready
            kill -s $name -- "$group$(<pid)"
            wait $!
            [ "$(<ending)" = "exit $((100 + $(kill -l $name)))" ]
        done
    done
}

@test "a signal that ends the command ends linklab the same way, and leaves no log" {
    build_parent
    mkdir tmp
    for wrapper in "hide libthing" explain; do
        rm -f ready
        # shellcheck disable=SC2086
        TMPDIR=$PWD/tmp ./parent "$LINKLAB" $wrapper -- sh -c ': >ready; exec sleep 20' >ending &
        eventually test -e ready
        kill -TERM "$(<pid)"
        wait $!
        [ "$(tail -1 ending)" = "signal 15" ]
        [ -z "$(ls tmp)" ]
    done
    run -0 ./parent "$LINKLAB" hide libthing -- sh -c 'kill -USR2 $$'
    says "signal $(kill -l USR2)"
}

@test "dispositions, mask, limits and descriptors are the caller's" {
    program caller '#include <signal.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            sigset_t mask;
            sigemptyset(&mask), sigaddset(&mask, SIGUSR2), sigprocmask(SIG_SETMASK, &mask, 0);
            signal(SIGPIPE, argv[1][0] == *"i" ? SIG_IGN : SIG_DFL), signal(SIGCHLD, argv[1][0] == *"i" ? SIG_IGN : SIG_DFL);
            /* make leaves these two ignored. They belong to glibc, which takes them over in any threaded program. */
            static const long default_action[8];
            for (int number = 32; number <= 33; number++)
                syscall(SYS_rt_sigaction, number, default_action, 0, 8);
            dup2(1, 40), close(0);
            return execvp(argv[2], argv + 2);
        }'
    local wrappers=("hide libthing --")
    ! unshare -m true || wrappers+=("hide --mount a/libthing.so.1 --")
    for disposition in ignored default; do
        for look in "grep -E ^Sig(Blk|Ign) /proc/self/status" "cat /proc/self/limits" "ls /proc/self/fd"; do
            for wrapper in "${wrappers[@]}"; do
                # shellcheck disable=SC2086
                [ "$(./caller $disposition "$ROOT/build/linklab" $wrapper $look)" = "$(./caller $disposition $look)" ]
            done
        done
    done
}

@test "an allocator runs whatever its TLS model, and is not called before the C library is ready" {
    can_grow_static_tls || skip "this glibc cannot add static TLS"
    for model in initial-exec global-dynamic; do
        library a/libheap.so libheap.so "#define _GNU_SOURCE
            #include <unistd.h>
            void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t);
            static __thread volatile char cache[3000] __attribute__((tls_model(\"$model\")));
            void *malloc(size_t size) { cache[0]++; return __libc_malloc(size); }
            void *calloc(size_t count, size_t size) { if (!environ) _exit(77); return __libc_calloc(count, size); }"
        run -9 linklab hide libthing -- env LD_PRELOAD=libheap.so ./opener libthing.so.1
    done
    # Enough blocks of TLS to outgrow a thread's first table of them.
    thread_local 8 global-dynamic
    for i in {1..40}; do cp a/libtls8.so "a/copy$i.so"; done
    program many '#include <dlfcn.h>
        int main(int argc, char **argv) {
            while (*++argv) if (((int (*)(void))dlsym(dlopen(*argv, RTLD_NOW), "touch8"))()) return 1;
        }' -ldl
    run -0 linklab hide libthing -- env LD_PRELOAD=libheap.so ./many a/copy*.so
}
