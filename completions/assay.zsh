#compdef assay cubench
# The program itself says what may come next.
local -a answer whole keys
answer=("${(@f)$(${${(Q)words[1]}/#\~\//$HOME/} --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
if [[ $answer[1] == files ]]; then
  compset -P 1 '--[^=]#='
  _files
  return
fi
shift answer
answer=("${(@)answer//:/\\:}")
keys=(${(M)answer:#*=})
whole=("${(@)${(@)answer:#*=}/$'\t'/:}")
_describe argument whole -- keys -S ''
