# shellcheck shell=bash
# Bash completion for assay and cubench. The program itself says what may come next.
_assay() {
  local line=${COMP_LINE:0:COMP_POINT} words answer word
  # Not COMP_WORDS, which is also split at = and :.
  read -ra words <<<"$line"
  [[ $line != *[[:space:]] ]] || words+=("")
  mapfile -t answer < <("${words[0]/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)
  COMPREPLY=()
  if [[ ${answer[0]-} == files ]]; then
    compopt -o default
    return
  fi
  # Bash replaces only $2, the end of the word.
  local kept=${words[-1]%"$2"}
  for word in "${answer[@]:1}"; do
    word=${word%%$'\t'*}
    COMPREPLY+=("${word#"$kept"}")
  done
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}
complete -F _assay assay cubench
