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
done
exec ld -nostdlib "$@"
