#!/usr/bin/env bats
load common

setup() { cd "$BATS_TEST_TMPDIR" || exit; }

@test "a real difference gets its verdict" {
    run -0 linklab time --seconds 2 --out r 'sleep 0.04' 'sleep 0.2' 'true'
    [ "$(rows r 'map(select(.metric == "wall") | .verdict) | join(",")')" = ",slower,faster" ]
    says "times as much time as sleep 0.04"
}

@test "a command may be timed against itself, and with a control" {
    linklab time --rounds 3 --control --out r true true
    [ "$(rows r 'map(select(.metric == "wall") | "\(.linkage):\(.n)") | join(",")')" = "true:3,true (2):3,control:3" ]
}

@test "a kept run has the reference program as a cell of its own, in a shuffled place" {
    linklab time --rounds 30 --out r true true
    [ "$(jq -r 'select(.type == "sample") | .linkage[0:1]' r/samples.jsonl | xargs -n 3 | sort -u | wc -l)" = 3 ]
    [ "$(rows r 'map(select(.metric == "pace") | "\(.linkage) \(.n)") | join(",")')" = "(reference) 30" ]
}

@test "the end of a CDATA section in a command stays text in the figures" {
    command -v gnuplot || skip "gnuplot is not installed"
    linklab time --rounds 6 --out r true 'true "]]>" <&'
    xmllint --noout r/figures/{launches,ratios}.svg
}

@test "there is no shell in between" {
    linklab time --rounds 1 "touch 'a b' \$HOME \"c;d\" e\\ f"
    ls 'a b' "\$HOME" 'c;d' 'e f'
    run -2 linklab time 'echo a | cat'
    says "without a shell"
    run -2 linklab time "echo 'open"
}

@test "a command that fails, at once or later, is an error and no timing" {
    run -2 linklab time true 'sh -c "echo fatal: nope >&2; exit 4"'
    says "exit 4: fatal: nope"
    never_says ratio
    run -2 linklab time true "sh -c 'echo >>count; test \$(wc -l <count) -lt 4'"
    never_says ratio
    run -2 linklab time ./absent
    run -2 linklab time --timeout 0.2 'sleep 20'
    says hung
}

@test "--hide and --cold" {
    library libthing.so libthing.so 'int thing(void) { return 0; }'
    program app 'int thing(void); int main(void) { return thing(); }' libthing.so -Wl,-rpath,"$PWD"
    run -2 linklab time --hide libthing ./app
    says "cannot open shared object file"
    [ "$(stat -fc %T .)" != tmpfs ] || skip "the temporary folder is in memory"
    linklab time --cold --rounds 2 --out r ./app
    [ "$(rows r '.[] | select(.metric == "wall") | "\(.variant) \(.n)"')" = "cold 2" ]
    run -2 linklab time --cold "bash -c true"
    says "stays in the page cache"
}
