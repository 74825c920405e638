# Installs packages in a folder of their own, once.
# Arguments: the folder, from the home folder; the installer's command; and the packages.
folder=$HOME/$1 installer=$2
shift 2
[ ! -e "$folder/installed" ] || exit 0
rm -rf "$folder"
mkdir -p "$folder"
cd "$folder"
case $installer in
venv*)
  for versions in ${installer#venv}; do prefer $(echo "$versions" | tr , ' '); done
  installer="${interpreter:-$usual}"
  # To give the environment a pip of its own takes longer than most installs. That of another Python may be too old.
  "$installer" -m venv --without-pip .
  if "$installer" -m pip --python bin/python --version >/dev/null 2>&1; then
    "$installer" -m pip --python bin/python install --disable-pip-version-check -- "$@"
  else
    "$installer" -m venv . && bin/pip install --disable-pip-version-check -- "$@"
  fi || {
    echo "pip could not get the tool $*" >&2 # A hook's repository may have a release that the index lacks.
    exit 1
  }
  ;;
*--global*) $installer --prefix "$folder" --cache "$HOME/.cache/node-packages" -- "$@" ;;
cargo*)
  settings=${CARGO_HOME:-$HOME/.cargo}/config.toml # It may name a mirror.
  [ ! -f "$settings" ] || set -- --config "$settings" "$@"
  CARGO_HOME=$HOME/.cache/verify-tools/crates $installer --root "$folder" "$@"
  ;;
*)
  export GOBIN="$folder/bin" GOMODCACHE="$HOME/.cache/verify-tools/modules" GOFLAGS=-modcacherw
  for package; do $installer "$package"; done # One call takes only the packages of one module.
  ;;
esac
touch installed
