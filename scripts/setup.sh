#!/bin/bash
# setup.sh PURPOSE...: installs what build, plots, test, lint, bench, ci or portability lack, from the system's
# packages or, into .deps/, from conda-forge. NO_ROOT=1 forbids the first, and FETCH=0 the second.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/conda.bash

# Purpose, what to look for, its least version, and its packages for conda, apt-get, dnf, zypper and pacman.
# After a slash comes the repository that RHEL keeps it in. hwloc's other conda build would load the driver.
table='
build program:cc - - gcc gcc gcc gcc
build program:c++ - - g++ gcc-c++ gcc-c++ gcc
build program:pkg-config - pkg-config pkg-config pkgconf-pkg-config pkg-config pkgconf
build library:hwloc 2.2 libhwloc=*=default_* libhwloc-dev hwloc-devel/CRB hwloc-devel hwloc
build library:libelf - elfutils libelf-dev elfutils-libelf-devel libelf-devel libelf
build library:jansson 2.11 jansson libjansson-dev jansson-devel/CRB libjansson-devel jansson
plots program:gnuplot - - gnuplot-nox gnuplot gnuplot gnuplot
test flag:-fsanitize=address - - gcc libasan gcc gcc
test flag:-fsanitize=undefined - - gcc libubsan gcc gcc
test library:cmocka 1.1 cmocka libcmocka-dev libcmocka-devel/CRB libcmocka-devel cmocka
test program:bats 1.7 bats-core bats bats/EPEL bats bats
test program:jq 1.6 jq jq jq jq jq
test program:git - git git git git git
test program:pgrep - procps-ng procps procps-ng procps procps-ng
test program:pkill - procps-ng procps procps-ng procps procps-ng
test program:xmllint - libxml2 libxml2-utils libxml2 libxml2-tools libxml2
lint program:clang-format - - clang-format clang-tools-extra clang-tools clang
lint program:clang-tidy - - clang-tidy clang-tools-extra clang-tools clang
lint program:shellcheck - shellcheck shellcheck ShellCheck/EPEL ShellCheck shellcheck
bench program:hyperfine - hyperfine hyperfine hyperfine/EPEL hyperfine hyperfine
ci program:slurmctld - - slurm-wlm slurm-slurmctld/EPEL slurm slurm-llnl
ci program:cmake - cmake cmake cmake cmake cmake
ci program:ninja - ninja ninja-build ninja-build/CRB ninja ninja
ci file:/usr/share/i18n/locales/de_DE - - locales glibc-locale-source glibc-i18ndata glibc
portability program:debootstrap - - debootstrap debootstrap/EPEL debootstrap debootstrap
'
managers=(apt-get dnf zypper pacman)
verbs=('install -y' 'install -y' 'install -y' '-S --noconfirm')
column=0
for i in 3 2 1 0; do
    if command -v "${managers[i]}" >/dev/null; then column=$i; fi
done
manager=${managers[column]}
purposes=" $* "
export PATH=$PWD/.deps/programs:$PATH PKG_CONFIG_PATH=.deps/libraries${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}

is_present() { # NEED
    local name=${1#*:}
    case $1 in
    program:cc) [[ -n ${CC:-} ]] || command -v cc ;;
    program:*) command -v "$name" ;;
    file:*) [[ -e $name ]] ;;
    flag:*) ${CC:-cc} "$name" -xc - -o /dev/null <<<'int main(void) { return 0; }' ;;
    library:*) pkg-config --exists "$name" ;;
    esac >/dev/null 2>&1
}

version_of() { # NEED
    case $1 in
    program:*) "${1#*:}" --version ;;
    library:*) pkg-config --modversion "${1#*:}" ;;
    esac | grep -m 1 -oE '[0-9]+(\.[0-9]+)+' || true
}

# Sorts what is lacking: `missing` holds the system's packages for it, `outdated` a sentence for each that is too
# old, and `conda_needs` and `conda_packages` what conda-forge has of both. Fails if anything is lacking.
survey() {
    local purpose need least conda_package packages names version
    missing=() outdated=() conda_needs=() conda_packages=()
    while read -r purpose need least conda_package packages; do
        [[ -n $purpose && $purposes == *" $purpose "* ]] || continue
        if is_present "$need"; then
            [[ $least != - ]] || continue
            version=$(version_of "$need")
            ! printf '%s\n' "$least" "$version" | sort --version-sort --check=quiet || continue
            outdated+=("${need#*:} is ${version:-of an unknown version}, and $least or later is needed.")
        else
            read -ra names <<<"$packages"
            [[ " ${missing[*]} " == *" ${names[column]} "* ]] || missing+=("${names[column]}")
        fi
        [[ $conda_package == - ]] || conda_needs+=("$need") conda_packages+=("$conda_package")
    done <<<"$table"
    ((${#missing[@]} + ${#outdated[@]} == 0))
}

system_command() { echo "$manager ${verbs[column]} ${missing[*]%/*}"; }

from_system() {
    [[ ${NO_ROOT:-0} == 0 && ${#missing[@]} != 0 ]] && command -v "$manager" >/dev/null || return 0
    local as_root=(env DEBIAN_FRONTEND=noninteractive) command
    if ((EUID != 0)); then
        if [[ -t 0 ]]; then as_root=(sudo "${as_root[@]}"); else as_root=(sudo -n "${as_root[@]}"); fi
    fi
    read -ra command <<<"$(system_command)"
    echo "linklab: installing missing packages: ${command[*]}" >&2
    case $manager in
    apt-get)
        # Without retries, a machine with no network is told so in a moment.
        "${as_root[@]}" apt-get -o Acquire::Retries=0 -o Acquire::http::Timeout=10 update >>$log 2>&1 || true
        command+=(-o Acquire::Retries=0 --no-install-recommends)
        ;;
    dnf) command+=(--setopt=strict=0) ;; # a disabled repository must not hold back the other packages
    esac
    "${as_root[@]}" "${command[@]}" >>$log 2>&1 || note_failure
}

# Shows the build one thing of the environment; the rest of it must not shadow the system's.
expose() { # NEED
    local name=${1#*:} description
    mkdir -p .deps/{programs,libraries}
    if [[ $1 == program:* ]]; then
        printf '#!/bin/bash\nexec %q "$@"\n' "$PWD/.deps/bin/$name" >".deps/programs/$name"
        chmod +x ".deps/programs/$name"
    else
        # A relative path holds no blank, and the private libraries are for static links alone.
        description=$(grep -v '^Requires.private' ".deps/lib/pkgconfig/$name.pc")
        echo "${description//"$PWD/"/}" >".deps/libraries/$name.pc"
    fi
}

from_conda() {
    [[ -n $conda && ${FETCH:-1} != 0 && ${#conda_needs[@]} != 0 ]] || return 0
    echo "linklab: installing into .deps/ from conda-forge: ${conda_packages[*]%%=*}" >&2
    if conda_add "$PWD/.deps" "${conda_packages[@]}" >>$log 2>&1; then
        for need in "${conda_needs[@]}"; do expose "$need"; done
        hash -r
    else
        note_failure
    fi
}

note_failure() { reasons+=("$(grep . $log | tail -n 1)"); }

advice() {
    ((${#outdated[@]} == 0)) || echo -n "${outdated[*]} "
    ((${#missing[@]} == 0)) || echo -n "Run as root: $(system_command)"
    [[ ${missing[*]} != */CRB* ]] || echo -ne "\nOn RHEL and its rebuilds, first enable CodeReady Builder:" \
        "dnf config-manager --set-enabled crb (on 8, powertools; on RHEL itself, codeready-builder-for-rhel-\\*-rpms)"
    [[ ${missing[*]} != */EPEL* ]] || echo -ne "\nOn RHEL and its rebuilds, first enable EPEL: dnf install epel-release"
    ! grep -qsx ID=ubuntu /etc/os-release || ((${#missing[@]} == 0)) ||
        echo -ne "\nOn Ubuntu, universe must be enabled: add-apt-repository universe"
    [[ -n $conda || ${#conda_needs[@]} == 0 ]] ||
        echo -ne "\nWith micromamba, mamba or conda on PATH, make needs no root to get: ${conda_needs[*]#*:}"
}

! survey || exit 0
log=build/setup.log
mkdir -p build && : >$log
reasons=()

# Who is not root is asked for a password only when conda cannot help.
sources=(from_system from_conda)
((EUID == 0)) || sources=(from_conda from_system)
for source in "${sources[@]}"; do
    "$source"
    ! survey || exit 0
done

why=${reasons[*]:+ (${reasons[*]}; more in $log)}
if [[ $* == plots ]]; then
    echo "linklab: going on without figures$why. $(advice)" >&2
else
    echo "linklab: cannot install what is needed$why. $(advice)" >&2
    exit 2
fi
