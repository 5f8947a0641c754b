#!/bin/bash
# all.sh [NAME...]: runs the benchmarks, all by default. Exits 1 if a target is missed.
set -euo pipefail
(($#)) || set -- commands timer gate gpu torch
echo '| Measure | Result | Target | |'
echo '|---|---|---|---|'
for name; do "$(dirname "$0")/$name.sh"; done | awk '{ print; fflush() } /\| missed \|$/ { missed = 1 } END { exit missed }'
