# Runs a command in a copy of the sources, which has no installed dependencies and no outputs.
# Arguments: a regular expression for the ignored files that it needs too, or ""; and the command.
generated=$1
shift
folder=$(git rev-parse --show-prefix 2>/dev/null) || exec "$@"
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
mkdir "$copy/objects"
(
  cd "$(git rev-parse --show-toplevel)"
  export GIT_INDEX_FILE="$copy/index" GIT_OBJECT_DIRECTORY="$copy/objects"
  git -c core.autocrlf=false add --all -- . ':!:*node_modules/*' ':!:*__pycache__/*' ':!:*.coverage' ':!:*.coverage.*'
  [ -z "$generated" ] || git -c core.quotePath=false ls-files --others --ignored --exclude-standard --directory |
    grep -E "$generated" | git update-index --add --stdin
  git -c core.autocrlf=false checkout-index --all --prefix="$copy/sources/"
)
cd "$copy/sources/$folder"
status=0
"$@" >"$copy/output" 2>&1 || status=$?
# Some tools name a file by its absolute path.
sed "s|$copy/sources/||g" "$copy/output"
exit "$status"
