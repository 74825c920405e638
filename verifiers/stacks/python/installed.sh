# Runs tests again with the project's wheel in place of its sources, if the two may differ.
# Arguments: the tests' environment, the line that builds the wheel, the folder of the sources, the manifest,
# the tests' folder, and their command.
lender=$PWD/$1 build=$2 sources=$3 manifest=$4 folder=$5 work=$(mktemp -d)
shift 5

# The tests have been counted once, so nothing is printed of a pass.
quietly() {
  "$@" >"$work/log" 2>&1 || { cat "$work/log" && return 1; }
}

quietly sh -ec "$PACKAGE_SCRIPT" package "$build --outdir '$work'"
difference=$("$lender/bin/python" -Ic "$WHEEL_SCRIPT" compare "$work"/*.whl "$sources")
[ -n "$difference" ] || exit 0

shared=$(sed -n 's/^include-system-site-packages *= *true.*/--system-site-packages/p' "$lender/pyvenv.cfg")
export VIRTUAL_ENV="$work/environment" PATH="$work/environment/bin:${PATH#*:}"
"$lender/bin/python" -m venv --without-pip $shared "$VIRTUAL_ENV"
python -Ic "$BORROW_SCRIPT" link "$lender"
python -Ic "$WHEEL_SCRIPT" install "$work"/*.whl "$sources"
! python -Ic 'import pytest_cov' 2>/dev/null || export PYTEST_ADDOPTS="${PYTEST_ADDOPTS-} --no-cov"

cd "$folder"
quietly "$@" && exit 0
echo "$manifest:1: error: the tests pass on the sources, but fail on the package that CI installs; $difference"
exit 1
