# Sourced by the scripts that take packages from conda-forge.
# shellcheck disable=SC2034
conda=$(command -v micromamba mamba conda | head -n 1) || true

# The oldest system that linklab supports: RHEL 8's C library and compiler.
oldest_glibc=2.28
oldest_gcc=8
conda_platform=linux-$(uname -m | sed s/x86_64/64/)
conda_triplet=$(uname -m)-conda-linux-gnu

# What takes minutes to make is kept across checkouts.
systems_folder=${LINKLAB_SYSTEMS:-${XDG_CACHE_HOME:-$HOME/.cache}/linklab-systems}

# conda_add PREFIX PACKAGE...: into a new environment, or one that is there.
conda_add() {
    local verb=create
    [[ ! -d $1/conda-meta ]] || verb=install
    "${conda:?it takes micromamba, mamba or conda}" $verb --yes --override-channels --prefix "$1" --channel conda-forge "${@:2}"
}

# oldest_toolchain PREFIX [PACKAGE...]
oldest_toolchain() {
    CONDA_OVERRIDE_GLIBC=$oldest_glibc conda_add "$1" "sysroot_$conda_platform=$oldest_glibc" \
        "gcc_impl_$conda_platform=$oldest_gcc" "gxx_impl_$conda_platform=$oldest_gcc" "${@:2}" || return
    # This file would write the environment's path into every program as an RPATH, which no system's compiler does.
    rm -f "$1"/lib/gcc/*/*/specs
}
