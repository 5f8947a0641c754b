#!/bin/bash
# setup.sh PURPOSE...: installs the system packages that build, plots, test, lint or bench lack.
set -euo pipefail

# Purpose, what to look for, and its package for apt-get, dnf, zypper and pacman.
table='
build program:cc gcc gcc gcc gcc
build program:c++ g++ gcc-c++ gcc-c++ gcc
build program:pkg-config pkg-config pkgconf-pkg-config pkg-config pkgconf
build library:hwloc libhwloc-dev hwloc-devel hwloc-devel hwloc
build library:libelf libelf-dev elfutils-libelf-devel libelf-devel libelf
build library:jansson libjansson-dev jansson-devel libjansson-devel jansson
build library:inih libinih-dev inih-devel libinih-devel libinih
plots program:gnuplot gnuplot-nox gnuplot gnuplot gnuplot
test library:cmocka libcmocka-dev libcmocka-devel libcmocka-devel cmocka
test program:bats bats bats bats bats
test program:jq jq jq jq jq
test program:git git git git git
test program:pgrep procps procps-ng procps procps-ng
test program:xmllint libxml2-utils libxml2 libxml2-tools libxml2
lint program:clang-format clang-format clang-tools-extra clang-tools clang
lint program:clang-tidy clang-tidy clang-tools-extra clang-tools clang
lint program:shellcheck shellcheck ShellCheck ShellCheck shellcheck
bench program:hyperfine hyperfine hyperfine hyperfine hyperfine
ci program:slurmctld slurm-wlm slurm-slurmctld slurm slurm-llnl
ci file:/usr/share/i18n/locales/de_DE locales glibc-locale-source glibc-i18ndata glibc
'
managers=(apt-get dnf zypper pacman)
verbs=('install -y' 'install -y' 'install -y' '-S --noconfirm')

column=0
for i in 3 2 1 0; do
    if command -v "${managers[i]}" >/dev/null; then column=$i; fi
done

missing=()
while read -r purpose need packages; do
    [[ -n $purpose && " $* " == *" $purpose "* ]] || continue
    case $need in
    program:cc) [[ -n ${CC:-} ]] || command -v cc >/dev/null ;;
    program:*) command -v "${need#*:}" >/dev/null ;;
    file:*) [[ -e ${need#*:} ]] ;;
    *) pkg-config --exists "${need#*:}" 2>/dev/null ;;
    esac && continue
    read -ra names <<<"$packages"
    missing+=("${names[column]}")
done <<<"$table"
((${#missing[@]})) || exit 0

read -ra verb <<<"${verbs[column]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then
    if [[ -t 0 ]]; then as_root=(sudo "${as_root[@]}"); else as_root=(sudo -n "${as_root[@]}"); fi
fi
command=("${managers[column]}" "${verb[@]}" "${missing[@]}")
echo "linklab: installing missing packages: ${command[*]}" >&2

# Without retries, a machine with no network is told so in a moment.
log=$(mktemp)
trap 'rm -f "$log"' EXIT
if ((column == 0)); then
    "${as_root[@]}" apt-get -o Acquire::Retries=0 -o Acquire::http::Timeout=10 update >"$log" 2>&1 || true
    command+=(-o Acquire::Retries=0 --no-install-recommends)
fi
"${as_root[@]}" "${command[@]}" >"$log" 2>&1 && exit 0

reason=$(tail -n 1 "$log")
if [[ $* == plots ]]; then
    echo "linklab: going on without figures ($reason). For them, run as root: ${managers[column]} ${verb[*]} ${missing[*]}" >&2
else
    echo "linklab: cannot install them ($reason). Run as root: ${managers[column]} ${verb[*]} ${missing[*]}" >&2
    exit 2
fi
