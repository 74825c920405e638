# Runs a command with the project's own programs on PATH, as "npm link" puts them there.
# Arguments: a line for each program, with its name, "/" and its file; and then the command.
folder=$(mktemp -d) || exit
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/.files"
printf '%s\n' "$1" | while IFS=/ read -r name file; do
  ln -s "$PWD/$file" "$folder/.files/$name"
  # npm would make the file executable, and no stage may change the mode of a source.
  cat >"$folder/$name" <<'END'
#!/bin/sh
file=$(readlink "${0%/*}/.files/${0##*/}")
exec $(sed -n '1s/^#!//p;q' "$file" | tr -d '\r') "$file" "$@"
END
  chmod +x "$folder/$name"
done
shift
PATH=$folder:$PATH "$@"
