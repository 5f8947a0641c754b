#!/bin/bash
# Fetches from conda-forge, into toolkits/, each version in $CUDA that this machine lacks; with no
# $CUDA, a toolkit with static cuBLAS if the machine has none. FETCH=0 forbids it.
set -euo pipefail
cd "$(dirname "$0")/.."

newest_with_static_cublas=12.8
base=(libcublas-dev cuda-cudart-dev cuda-cudart-static cuda-driver-dev cuda-nvcc-tools cuda-nvcc-impl)

create() { # FOLDER VERSION PACKAGE...
    rm -rf "$1"
    "$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "cuda-version=$2" "${@:3}"
}

fetch() {
    local conda partial=$PWD/toolkits/.partial-$1
    conda=$(command -v micromamba mamba conda | head -n 1) || true
    if [[ ${FETCH:-1} == 0 || -z $conda ]]; then
        [[ -z $conda ]] && reason='there is no micromamba, mamba or conda' || reason='FETCH=0'
        echo "linklab: not fetching CUDA $1, as $reason. With one of them, 'make toolkits CUDA=$1' fetches it." >&2
        return
    fi
    echo "linklab: fetching CUDA $1 from conda-forge into toolkits/: about 1.2 GB to download and 2.6 GB on disk," \
        "under NVIDIA's licence (https://docs.nvidia.com/cuda/eula/). FETCH=0 forbids this." >&2
    mkdir -p toolkits
    # Static cuBLAS is not packaged for every version.
    if create "$partial" "$1" "${base[@]}" libcublas-static cuda-nvprune >toolkits/.log 2>&1 ||
        create "$partial" "$1" "${base[@]}" >>toolkits/.log 2>&1; then
        rm -rf "toolkits/cuda-$1"
        mv "$partial" "toolkits/cuda-$1"
    else
        rm -rf "$partial"
        echo "linklab: could not fetch CUDA $1; toolkits/.log says why." >&2
    fi
}

[[ -z ${NAMED_TOOLKIT:-} || -n ${CUDA:-} ]] || exit 0
found=$(build/linklab list toolkits --plain)
read -ra versions <<<"${CUDA:-}"
if ((${#versions[@]} == 0)) && ! cut -f 3 <<<"$found" | grep -qx complete; then
    fetch $newest_with_static_cublas
fi
for version in "${versions[@]}"; do
    if [[ ! $version =~ ^[0-9]+(\.[0-9]+)?$ ]]; then
        echo "linklab: CUDA takes versions such as 12.8, not '$version'" >&2
        exit 2
    fi
    cut -f 1 <<<"$found" | grep -qE "^${version//./\\.}(\.|$)" || fetch "$version"
done
