# Fish completion. It is installed as assay.fish and cubench.fish. The program itself says what may come next.
function __assay_answer
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~/' $HOME/ -- $words[1])
    set -e words[1]
    command -q $program; and $program --complete $words "$typed" 2>/dev/null
end

set -l name (basename (status filename) .fish)
complete -c $name -f -a '(__assay_answer)[2..]'
complete -c $name -F -n 'contains -- files (__assay_answer)[1]'
