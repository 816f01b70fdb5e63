# Bash completion. The words come from lwstune's own help, so they are those of the installed version.
_lwstune() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices at
  COMPREPLY=()
  for ((at = 1; at < COMP_CWORD; at++)); do
    [[ ${COMP_WORDS[at]} == -- ]] || continue
    ((at == COMP_CWORD - 1)) && mapfile -t COMPREPLY < <(compgen -c -- "$word")
    return 0
  done
  if ((COMP_CWORD == 1)); then
    choices=$("$1" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\).*/\1/p')
  elif [[ $before == --level ]]; then
    choices='none fast normal wide exhaustive'
  elif [[ $before == --door ]]; then
    choices='auto layer shim'
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2> /dev/null | grep -oP '^  (-\w,)?\K--[a-z-]+')
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}
complete -o default -F _lwstune lwstune
