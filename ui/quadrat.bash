# shellcheck shell=bash
# Completion of quadrat's command line. The options, and which take a value, are read from its --help.

_quadrat() {
    local word=$2 previous=$3 usage
    usage=$("${1/#\~\//$HOME/}" --help 2>/dev/null)
    # Bash makes a word of the sign in --report=FILE.
    if [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    elif [[ $word == = ]]; then
        word=
    fi
    local value=FILE takes_value='(, --[a-z-]+)?=([^ ]+)'
    if [[ $previous == -* && $usage =~ " $previous"$takes_value ]]; then
        value=${BASH_REMATCH[2]}
    elif [[ $word == -* ]]; then
        value=OPTION
    fi
    case $value in
    OPTION) mapfile -t COMPREPLY < <(compgen -W "$(sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p' <<<"$usage")" -- "$word") ;;
    FILE* | TRANSCRIPT) compopt -o default ;;
    esac
}

complete -F _quadrat quadrat
