# Completion for cilbridge. The commands and their options are read from --help, and all else is a file's name.

_cilbridge() {
  local word=${COMP_WORDS[COMP_CWORD]} program=${COMP_WORDS[0]/#\~/$HOME} command=() pattern
  COMPREPLY=()
  if ((COMP_CWORD > 1)); then command=("${COMP_WORDS[1]}"); fi
  if [[ $word == -* ]]; then
    pattern='-[^ ]*'
  elif ((COMP_CWORD == 1)); then
    pattern='[a-z][a-z]*'
  else
    return
  fi
  local choices
  choices=$("$program" "${command[@]}" --help 2>/dev/null | sed -n "s/^  \($pattern\).*/\1/p" | tr , '\n')
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _cilbridge cilbridge
