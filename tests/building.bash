# Shared by the tests of building.
# shellcheck disable=SC2154

# product LINKAGE: its program, by the output of the last `run linklab build`.
product() { awk -v linkage="$1" '$2 == linkage { sub(/^[^\/]*/, ""); print }' <<<"$output"; }

# cuda_needs LINKAGE: the shared CUDA libraries, other than the runtime, that its program depends on.
cuda_needs() {
    [ -f "$(product "$1")" ] || echo "no program"
    readelf -d "$(product "$1")" | grep NEEDED | grep -oE 'libcu[A-Za-z]+' | grep -v libcudart | sort | xargs
}

# add_stand_in_library NAME SOURCE: a shared library and an archive in $TOOLKIT.
add_stand_in_library() (
    cd "$TOOLKIT/lib64" || exit
    library "lib$1.so.12" "lib$1.so.12" "$2" -lm
    ln -s "lib$1.so.12" "lib$1.so"
    program member.o "$2" -c -fPIC
    ar rc "lib$1_static.a" member.o
    rm member.o
)

# shell_tool FILE SCRIPT
shell_tool() { printf '#!/bin/bash\n%s\n' "$2" >"$1" && chmod +x "$1"; }
