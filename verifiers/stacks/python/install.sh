# Brings a virtual environment up to the project's requirements.
# Arguments: the environment, and then lines of shell, which may use the functions here and in find-python.sh.
environment=$PWD/$1
shift
export VIRTUAL_ENV="$environment" UV_PROJECT_ENVIRONMENT="$environment" PIPENV_VERBOSITY=-1 PDM_CHECK_UPDATE=0

python() {
  for program in "$environment/bin/python" "$environment/Scripts/python.exe"; do
    [ ! -e "$program" ] || break
  done
  "$program" "$@"
}

has_pip() { "$1" -Ic 'import pip.__main__' 2>/dev/null; }

create() {
  if [ ! -e "$environment/pyvenv.cfg" ]; then
    # Where uv cannot get the pinned Python, it checks that this machine's will do.
    [ "$1" != uv ] || uv venv ${interpreter:+--python "$interpreter"} "$environment" || :
    [ -e "$environment/pyvenv.cfg" ] || "${interpreter:-$usual}" -m venv "$environment"
    echo '*' >"$environment/.gitignore"
    echo "$requirements" >"$environment/made-by-verify"
  fi
  export UV_PYTHON="$environment"
}

install() {
  if has_pip python; then
    python -m pip install --disable-pip-version-check "$@"
  elif (unset -f uv && command -v uv >/dev/null); then
    uv pip install "$@"
  else
    "$usual" -m pip --python "$environment" install "$@"
  fi
}

# Starts from links to the packages of another environment, so that those need no download.
# One without pip was made by uv, whose cache has them.
borrow() {
  has_pip "$1/bin/python" || return 0
  rm -rf "$environment"
  shared=$(sed -n 's/^include-system-site-packages *= *true.*/--system-site-packages/p' "$1/pyvenv.cfg")
  "$1/bin/python" -m venv --without-pip $shared "$environment"
  python -Ic "$BORROW_SCRIPT" link "$PWD/$1"
  export PIP_LOG="$environment/pip.log"
}

# Removes the borrowed packages that neither pip nor a lock file has asked for.
give_back() {
  [ -z "${PIP_LOG-}" ] || python -Ic "$BORROW_SCRIPT" unlink "$PIP_LOG" poetry.lock pdm.lock Pipfile.lock
}

# uv builds a package of the project again only when its manifest changes, and would miss an edit to its README.
uv() {
  if [ "$1" = sync ] || [ "$1 ${2-}" = "pip install" ]; then
    rm -rf "$(command uv cache dir)"/sdists-v*/editable
    for origin in "$environment"/lib/*/site-packages/*.dist-info/direct_url.json; do
      grep -qs '"file:' "$origin" || continue
      package=$(basename "$(dirname "$origin")")
      set -- "$@" --reinstall-package "${package%%-*}"
    done
  fi
  command uv "$@"
}

# A package that is no longer required must not stay. But this also runs after an edit
# of a source that the install reads, as for its version, and then the packages may.
requirements=$({
  echo "$@"
  cat pyproject.toml setup.py setup.cfg ./*.lock Pipfile ./*requirements*.txt requirements/*.txt test*/requirements.txt 2>/dev/null || :
} | cksum)
if [ -e "$environment/made-by-verify" ] && [ "$(cat "$environment/made-by-verify")" != "$requirements" ]; then
  rm -rf "$environment"
fi
for line; do
  eval "$line"
done
