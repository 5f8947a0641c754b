#!/bin/bash
# experiment.sh NAME|all: turns make's variables into a linklab run.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/toolkits.sh

arguments=()
[[ $1 == all ]] || arguments+=("$1")
[[ ${QUICK:-0} == 0 ]] || arguments+=(--quick)
[[ -z ${OUT_DIR:-} ]] || arguments+=(--out "$OUT_DIR")
[[ -z ${NAMED_TOOLKIT:-} ]] || arguments+=(--toolkit "$NAMED_TOOLKIT")
read -ra versions <<<"${CUDA:-}"
for version in "${versions[@]}"; do arguments+=(--toolkit "$version"); done
exec build/linklab run "${arguments[@]}"
