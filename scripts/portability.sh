#!/bin/bash
# portability.sh [SYSTEM...]: sets up, builds, tests and runs the working tree in a root of each system, and runs
# the package there. Takes root. The roots are kept, so only the first run downloads them.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/conda.bash
declare -A debian_suites=([debian-11]=bullseye [debian-13]=trixie)
oldest=glibc-$oldest_glibc

make_debian_root() { # ROOT SUITE
    debootstrap --variant=minbase --include=make "$2" "$1"
}

# The sysroot becomes the root itself, and conda-forge's programs run on it. There is no package manager.
make_oldest_root() { # ROOT
    local sysroot=$1/conda/$conda_triplet/sysroot file name
    oldest_toolchain "$1/conda" bash coreutils diffutils findutils gawk grep gzip make sed tar util-linux
    mv "$sysroot"/* "$1"
    rm -r "$sysroot" && ln -s / "$sysroot"
    mkdir "$1"/{tmp,root}
    ln -s usr/bin "$1/bin"
    ln -s bash "$1/usr/bin/sh"
    for file in "$1"/conda/bin/*; do
        name=${file##*/}
        ln -sf "/conda/bin/$name" "$1/usr/bin/${name#"$conda_triplet"-}"
    done
    for file in "$1"/conda/lib/lib{gcc_s,stdc++,*san}.so.?; do ln -s "${file#"$1"}" "$1/lib64"; done
    # conda wrote the path that the root has outside into its files.
    mkdir -p "$1$(dirname "$1")"
    ln -s / "$1$1"
    printf 'root:x:0:0::/root:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n' >"$1/etc/passwd"
    printf 'root:x:0:\nnogroup:x:65534:\n' >"$1/etc/group"
    echo "PRETTY_NAME=\"conda-forge's sysroot\"" >"$1/etc/os-release"
    chmod 1777 "$1/tmp"
    chroot "$1" /sbin/ldconfig
}

make_root() { # SYSTEM ROOT
    [[ ! -d $2 ]] || return 0
    mkdir -p "$2"
    trap 'rm -rf "$root"' EXIT
    if [[ $1 == "$oldest" ]]; then make_oldest_root "$2"; else make_debian_root "$2" "${debian_suites[$1]}"; fi
    trap - EXIT
}

# The working tree as it is now, the package, and what set-up needs to reach the network as this machine does.
furnish() { # ROOT
    [[ -x $systems_folder/micromamba/bin/micromamba ]] || conda_add "$systems_folder/micromamba" micromamba
    install -D "$systems_folder/micromamba/bin/micromamba" "$1/usr/local/bin/micromamba"
    install -D -m 644 "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" "$1/etc/host-certificates.crt"
    cp --remove-destination -L /etc/{hosts,resolv.conf} "$1/etc"
    mkdir -p "$1"/{dev,proc,sys,mnt,linklab}
    find "$1/linklab" -mindepth 1 -maxdepth 1 ! -name .deps -exec rm -rf {} +
    git ls-files -z --cached --others --exclude-standard |
        tar --create --null --ignore-failed-read --exclude=toolkits --files-from - | tar --extract --directory "$1/linklab"
    cp linklab-*-linux-*.tar.gz "$1/linklab"
    mkdir "$1/linklab/toolkits"
}

# In namespaces of its own, so nothing stays mounted or running; the shell stays as the first process, to reap
# orphans. After a mere chroot, no test could make a user namespace.
enter() { # ROOT COMMAND...
    # shellcheck disable=SC2016 # The inner shell expands them.
    unshare --mount --pid --kill-child bash -ec '
        mount --bind "$0" "$0"
        mount -t proc proc "$0/proc"
        for folder in dev sys; do mount --rbind "/$folder" "$0/$folder"; done
        [[ ! -d toolkits ]] || mount --bind -o ro toolkits/ "$0/linklab/toolkits"
        cd "$0" && pivot_root . mnt && hash -r && umount --lazy /mnt && cd /linklab
        env -i HOME=/root LANG=C.UTF-8 LANGUAGE=en PATH=/usr/local/bin:/usr/bin:/usr/sbin:/sbin \
            MAMBA_SSL_VERIFY=/etc/host-certificates.crt ${http_proxy:+"http_proxy=$http_proxy"} \
            ${https_proxy:+"https_proxy=$https_proxy"} "$@"
        exit' "$@"
}

prove() ( # SYSTEM
    set -e
    root=$systems_folder/$1
    exec 9>"$root.lock"
    flock 9
    make_root "$1" "$root"
    furnish "$root"
    # shellcheck disable=SC2016 # The root's shell expands them.
    enter "$root" sh -ec 'make; scripts/setup.sh test; scripts/setup.sh plots
        PATH=$PWD/.deps/programs:$PATH; git init -q; git add .
        git -c user.name=test -c user.email=test@example.invalid commit -qm "The working tree"
        getconf GNU_LIBC_VERSION; cc --version | head -n 1'
    # From here on there is no network, as on a GPU node.
    status=0
    enter "$root" unshare --net make test FETCH=0 ${TESTS:+"TESTS=$TESTS"} || status=1
    [[ -n ${TESTS:-} ]] || enter "$root" unshare --net make experiment-all QUICK=1 FETCH=0 || status=1
    exit $status
)

(($#)) || set -- "$oldest" debian-11 debian-13
for system; do
    [[ $system == "$oldest" || -n ${debian_suites[$system]:-} ]] ||
        { echo "linklab: SYSTEMS takes $oldest ${!debian_suites[*]}, not '$system'" >&2 && exit 2; }
done
((EUID == 0)) || { echo "linklab: making and entering the roots takes root" >&2 && exit 2; }

mkdir -p "$systems_folder" build/portability
failures=0
for system; do
    log=build/portability/$system.log
    SECONDS=0
    # As the condition of an `if`, prove would not stop at its first error.
    set +e
    prove "$system" >"$log" 2>&1
    status=$?
    set -e
    verdict=passed
    ((status == 0)) || verdict=FAILED failures=$((failures + 1))
    echo "$system: $verdict in $SECONDS s; $(grep -c '^ok' "$log") bats tests ok, of them $(grep -c '^ok.*# skip' "$log") skipped; see $log"
    grep '^not ok' "$log" || true
done
((failures == 0))
