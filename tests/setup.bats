#!/usr/bin/env bats
# Set-up, fetching and installation, with mock package managers.
# shellcheck disable=SC2016 # A mock's body is expanded when the mock runs.
load common

setup_file() { stand_in_machine; }

setup() {
    cd "$BATS_TEST_TMPDIR" || exit
    mkdir bin
    PATH=$PWD/bin:$PATH
    mock sudo '[ "$1" != -n ] || shift; "$@"'
}

mock() {
    printf '#!/bin/sh\necho "%s $*" >>"%s/calls"\n%s\n' "$1" "$PWD" "$2" >"bin/$1"
    chmod +x "bin/$1"
}

@test "nothing is installed when nothing is missing" {
    mock apt-get 'exit 1'
    run -0 "$ROOT/scripts/setup.sh" build
    [ ! -e calls ]
}

@test "only what is missing is installed; if that fails, one message says what to run" {
    mock pkg-config '[ "$2" != inih ]'
    mock apt-get true
    run -0 "$ROOT/scripts/setup.sh" build
    says "apt-get install -y libinih-dev"
    grep -q '^apt-get install -y libinih-dev -o' calls
    mock apt-get 'echo no network; exit 100'
    run -2 "$ROOT/scripts/setup.sh" build
    says "(no network). Run as root: apt-get install -y libinih-dev"
}

@test "a toolkit is fetched only when it is needed and allowed" {
    mkdir -p tree/{scripts,build} && cp "$ROOT/scripts/toolkits.sh" tree/scripts
    printf '#!/bin/sh\ncat "%s/found"\n' "$PWD" >tree/build/linklab && chmod +x tree/build/linklab
    mock micromamba 'mkdir -p "$5"'
    printf '13.0\t13.1\tshared only\tinstaller\t/x\n' >found
    FETCH=0 run -0 tree/scripts/toolkits.sh
    says "not fetching"
    NAMED_TOOLKIT=/x tree/scripts/toolkits.sh
    CUDA=13 tree/scripts/toolkits.sh
    [ ! -e calls ]
    FETCH='' CUDA="12.6 13.0" run -0 tree/scripts/toolkits.sh
    says "GB on disk"
    says "licence"
    [ "$(ls tree/toolkits)" = cuda-12.6 ]
    FETCH='' tree/scripts/toolkits.sh
    grep -q 'conda-forge cuda-version=12.8 .*libcublas-static' calls
}

@test "installed from the tarball or a clone, it works with the checkout gone" {
    git -C "$ROOT" rev-parse HEAD || skip "this is not a git checkout"
    unset LINKLAB_EXPERIMENTS LINKLAB_CACHE
    git clone -q "file://$ROOT" clone
    make -C clone dist && tar xf clone/linklab-*.tar.gz
    make -C clone experiment-footprint CFLAGS=-O0 CUDA_HOME="$TOOLKIT" OUT_DIR="$PWD/by make; \"x\""
    [ "$(jq -r '.toolkits[0].version' "by make; \"x\"/run.json")" = 12.4 ]
    make -C clone install PREFIX="$PWD/from clone"
    make -C linklab-* install CFLAGS=-O0 PREFIX="$PWD/from tarball"
    rm -rf clone linklab-*
    for prefix in "$PWD"/from*; do
        XDG_CACHE_HOME=$PWD/cache "$prefix/bin/linklab" run hide load:warm no-driver-link --toolkit "$TOOLKIT" --rounds 1 --out "$prefix/r"
        diff <("$prefix/bin/linklab" list experiments) <(linklab list experiments)
        grep -q '^.TH LINKLAB' "$prefix/share/man/man1/linklab.1"
    done
    # shellcheck disable=SC1091
    . "from clone/share/bash-completion/completions/linklab"
    completes() {
        COMP_WORDS=("from clone/bin/linklab" "$@") COMP_CWORD=$#
        _linklab
        echo "${COMPREPLY[*]}"
    }
    [ "$(completes ex)" = explain ]
    [ "$(completes run thr)" = throughput ]
    [ "$(completes compare --ma)" = --margin ]
}

@test "a tilde that the shell left in a path means the home folder" {
    mkdir "my home" tree && cp -R "$TOOLKIT" "my home/cuda"
    cp -pR "$ROOT"/{Makefile,scripts,src,experiments,docs} tree && mkdir tree/build && cp -pR "$ROOT"/build/{plain,linklab,linklab-audit.so} tree/build
    HOME="$PWD/my home" make -C tree install experiment-footprint 'PREFIX=~/a  b' 'OUT_DIR=~/run' 'CUDA_HOME=~/cuda'
    [ -x "my home/a  b/bin/linklab" ]
    [ "$(jq -r '.toolkits[0].version' "my home/run/run.json")" = 12.4 ]
    [ ! -e "tree/~" ]
}

@test "the manual page and the command reference name every command and option" {
    for command in $(linklab --help | awk '/^  / { print $1 }'); do
        for word in "linklab $command" $(linklab "$command" --help | grep -oE '^  --[a-z]+'); do
            grep -qF -- "$word" "$ROOT/docs/commands.md" || { echo "commands.md lacks $word" && false; }
            sed 's/\\-/-/g' "$ROOT/docs/linklab.1" | grep -qF -- "$word" || { echo "linklab.1 lacks $word" && false; }
        done
    done
}
