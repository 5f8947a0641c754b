#!/bin/sh
# The real linker, with the system's library folders seen as on a node without a driver.
for argument; do
    shift
    folder=${argument#-L}
    case $argument in
    -L*/stubs | -L*/stubs/ | -L[!/]*) ;;
    -L*)
        if [ -e "$folder/libcuda.so" ]; then
            view=$(mktemp -dp .)
            ln -s "$folder"/* "$view" && rm "$view"/libcuda.so*
            argument=-L$view
        fi
        ;;
    esac
    set -- "$@" "$argument"
    # -nostdlib also ends the search for what a shared library needs, such as libdl.so.2 before glibc 2.34.
    case $argument in -L/* | -L./*) set -- "$@" "-rpath-link=${argument#-L}" ;; esac
done
exec ld -nostdlib "$@"
