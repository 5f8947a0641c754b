#!/bin/bash
# Fetches from conda-forge, into toolkits/, each version in $CUDA that this machine lacks; with no
# $CUDA, a toolkit with static cuBLAS if the machine has none. FETCH=0 forbids it.
set -euo pipefail
cd "$(dirname "$0")/.."

default_version=12.8
base=(libcublas-dev cuda-cudart-dev cuda-cudart-static cuda-driver-dev cuda-nvcc-tools cuda-nvcc-impl)
conda=$(command -v micromamba mamba conda | head -n 1) || true
log=toolkits/.log

is_found() { # VERSION, or nothing for any toolkit with static cuBLAS
    local found
    found=$(build/linklab list toolkits --plain) || exit
    if [[ -z $1 ]]; then
        cut -f 3 <<<"$found" | grep -qx complete
    else
        cut -f 1 <<<"$found" | grep -qE "^${1//./\\.}(\.|$)"
    fi
}

create() { # FOLDER VERSION ARGUMENT...
    local command=("$conda" create --yes --override-channels --prefix "$1" --channel conda-forge "cuda-version=$2" "${@:3}")
    rm -rf "$1"
    echo "\$ ${command[*]}" >>$log
    "${command[@]}" >>$log 2>&1 || { echo "exit status $?" >>$log && return 1; }
}

download() { # VERSION
    local partial=$PWD/toolkits/.partial-$1 static=(libcublas-static cuda-nvprune)
    # Until 13, libculibos.a came with the static runtime.
    ((${1%%.*} < 13)) || static+=(cuda-culibos-static)
    # Only a channel that lacks the static libraries is a reason to go without them; a broken download is not.
    create "$partial" "$1" "${base[@]}" "${static[@]}" --dry-run || static=()
    if ! create "$partial" "$1" "${base[@]}" "${static[@]}"; then
        rm -rf "$partial"
        echo "linklab: could not fetch CUDA $1; $log says why, and ends:" >&2
        tail -n 8 $log >&2
        return 2
    fi
    ((${#static[@]})) || echo "linklab: CUDA $1 came without static cuBLAS; $log says why." >&2
    rm -rf "toolkits/cuda-$1" && mv "$partial" "toolkits/cuda-$1"
}

fetch() { # as is_found
    local version=${1:-$default_version} reason=FETCH=0
    ! is_found "$1" || return 0
    if [[ ${FETCH:-1} == 0 || -z $conda ]]; then
        [[ -n $conda ]] || reason='there is no micromamba, mamba or conda'
        echo "linklab: not fetching CUDA $version, as $reason. With one of them, 'make toolkits CUDA=$version' fetches it." >&2
        return
    fi
    # One fetch at a time. The one that we waited for may have brought this version.
    mkdir -p toolkits && exec 9>toolkits/.lock || return 2
    flock --nonblock 9 || { echo "linklab: waiting for another fetch into toolkits/" >&2 && flock 9; } || return 2
    ! is_found "$1" || return 0
    echo "linklab: fetching CUDA $version from conda-forge into toolkits/: about 1.2 GB to download and 2.6 GB on disk," \
        "under NVIDIA's licence (https://docs.nvidia.com/cuda/eula/). FETCH=0 forbids this." >&2
    download "$version"
}

[[ -z ${NAMED_TOOLKIT:-} || -n ${CUDA:-} ]] || exit 0
read -ra versions <<<"${CUDA:-}"
for version in "${versions[@]}"; do
    if [[ ! $version =~ ^[1-9][0-9]*(\.[0-9]+)?$ ]]; then
        echo "linklab: CUDA takes versions such as 12.8, not '$version'" >&2
        exit 2
    fi
done
for version in "${versions[@]}"; do fetch "$version"; done
# Nobody asked for this one, so what needs no static cuBLAS goes on without it.
((${#versions[@]})) || fetch '' || true
