# Brings a virtual environment up to the project's requirements.
# Arguments: the environment, the installer, whether to add pytest, and then the installer's own.
environment=$1 installer=$2 add_pytest=$3
shift 3
python=$environment/bin/python

pip_install() {
  if "$python" -m pip --version >/dev/null 2>&1; then
    "$python" -m pip install "$@"
  elif command -v uv >/dev/null; then
    uv pip install --python "$python" "$@"
  else
    python3 -m pip --python "$python" install "$@"
  fi
}

if [ "$installer" != uv ] && [ "$environment" = .venv-verify ]; then
  python3 -m venv --clear "$environment"
  echo '*' >"$environment/.gitignore"
fi
case $installer in
uv) UV_PROJECT_ENVIRONMENT=$environment uv sync --frozen --inexact --all-packages "$@" ;;
poetry) VIRTUAL_ENV=$PWD/$environment poetry install --no-interaction "$@" ;;
pip) [ $# -eq 0 ] || pip_install "$@" ;;
esac
[ "$add_pytest" = false ] || pip_install pytest
