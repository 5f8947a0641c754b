# Completion for bash. Every word comes from linklab itself; anything else completes as a file.
_linklab() {
    local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]} choices=
    local previous=${COMP_WORDS[COMP_CWORD - 1]}
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | awk '/^  / { print $1 }')
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | awk '/^  --/ { print $1 }')
    elif [[ $previous == --format ]]; then
        choices='table md csv json html junit'
    elif [[ $previous == --linkages ]]; then
        choices=$("$program" list linkages --plain | cut -f 1)
    elif [[ $command =~ ^(run|build)$ && ($previous != --* || $previous == --quick) ]]; then
        choices=$("$program" list experiments --plain | cut -f 1)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _linklab linklab
