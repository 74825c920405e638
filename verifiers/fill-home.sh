# Runs a command with the files that its job has put in the home folder.
# Arguments: the lines that make them, and the command.
lines=$1
shift

# A line may fail for want of a folder that only CI's machine has.
fill() {
  mkdir -p "$1/.config" "$1/.local/share"
  HOME=$1 GIT_CONFIG_GLOBAL=$1/.gitconfig sh -c "$lines"
}

link_rest() {
  for entry in "$1"/* "$1"/.[!.]*; do
    if [ -d "$2/${entry##*/}" ]; then
      link_rest "$entry" "$2/${entry##*/}"
    elif [ -e "$entry" ] && [ ! -e "$2/${entry##*/}" ]; then
      ln -s "$entry" "$2"
    fi
  done
}

if [ "${VERIFY_HOME-none}" = "$HOME" ]; then
  fill "$HOME"
  exec "$@"
fi
# With no sandbox, the home is the person's own. So the files go in a new one, with links to all else.
home=$(mktemp -d) || exit
trap 'rm -rf "$home"' EXIT
fill "$home"
link_rest "$HOME" "$home"
HOME=$home "$@"
