# Runs a script that installs what the stage has already. With no network, such an install would fail.
# Arguments: the installs, one on each line, and then the command.
folder=$(mktemp -d)
printf '%s\n' "$1" >"$folder/.installs"
shift
for program in $(cut -d ' ' -f 1 "$folder/.installs"); do
  # A stand-in does nothing for those lines, and starts the real program for any other.
  printf '%s\n' '#!/bin/sh' \
    "! grep -qxF -e \"$program \$*\" '$folder/.installs' || exit 0" \
    "exec '$(command -v "$program" || :)' \"\$@\"" >"$folder/$program"
  chmod +x "$folder/$program"
done
PATH=$folder:$PATH exec "$@"
