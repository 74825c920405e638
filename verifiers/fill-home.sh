# Runs a command with the files that its job has put in the home folder.
# They go in a new one, with links to all else, since a command with no sandbox has the person's own.
# Arguments: the lines that make them, and the command.
home=$(mktemp -d) || exit
trap 'rm -rf "$home"' EXIT
mkdir -p "$home/.config" "$home/.local/share"
HOME=$home sh -c "$1" # A line may fail for want of a folder that only CI's machine has.
shift
link_rest() {
  for entry in "$1"/* "$1"/.[!.]*; do
    if [ -d "$2/${entry##*/}" ]; then
      link_rest "$entry" "$2/${entry##*/}"
    elif [ -e "$entry" ] && [ ! -e "$2/${entry##*/}" ]; then
      ln -s "$entry" "$2"
    fi
  done
}
link_rest "$HOME" "$home"
HOME=$home "$@"
