# Completion for cilbridge. Commands, options and choices are read from --help, and all else is a file's name.

_cilbridge() {
  local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} program=${COMP_WORDS[0]/#\~/$HOME}
  local command=() pattern choices
  COMPREPLY=()
  if ((COMP_CWORD > 1)); then command=("${COMP_WORDS[1]}"); fi
  # In --jit=quick, the shell makes a word of the sign.
  if [[ $word == = ]]; then word=; fi
  if [[ $option == = ]]; then option=${COMP_WORDS[COMP_CWORD - 2]}; fi

  if [[ $word == -* ]]; then
    pattern='\(-[^ ]*\)'
  elif ((COMP_CWORD == 1)); then
    pattern='\([a-z][a-z]*\)'
  elif [[ $option =~ ^--[a-z-]+$ ]]; then
    pattern="$option"' \([a-z]*|[a-z|]*\)'
  else
    return
  fi
  choices=$("$program" "${command[@]}" --help 2>/dev/null | sed -n "s/^  $pattern.*/\1/p" | tr ',|' '\n\n')
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _cilbridge cilbridge
