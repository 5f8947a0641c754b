#!/bin/bash
# bundle.sh FOLDER: copies into FOLDER the libraries that build/linklab takes from .deps/, and their licences.
set -euo pipefail
folder=$1
rm -rf "$folder"
compgen -G '.deps/libraries/*.pc' >/dev/null || exit 0

loaded=$(LD_TRACE_LOADED_OBJECTS=1 LD_LIBRARY_PATH=.deps/lib build/linklab)
awk '/=> .*\.deps\/lib\// { print $1 }' <<<"$loaded" | while read -r library; do
    record=$(grep -lF "\"lib/$library\"" .deps/conda-meta/*.json | head -n 1)
    # conda's cache, unless it was emptied, has the licence, and the file before this checkout's path was written in.
    original=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)".*/\1/p' "$record")
    [[ -n $original && -e $original/lib/$library ]] || original=.deps
    install -D -m 755 "$original/lib/$library" "$folder/$library"
    licences=$folder/licences/$(basename "$record" .json)
    mkdir -p "$licences"
    grep -E '^  *"(name|version|license)":' "$record" >"$licences/package.txt"
    [[ ! -d $original/info/licenses ]] || cp -R "$original/info/licenses/." "$licences"
done
