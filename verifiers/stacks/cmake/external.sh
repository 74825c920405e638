# Runs the CMake command of the stage $1, fetch or build, with that stage's part of the external projects in folder $2.
stage=$1 folder=$2 lists=$2/verify-external
shift 2

configure() {
  shift
  mkdir -p "$lists"
  printenv VERIFY_INCLUDE >"$lists/include.cmake"
  cmake -DCMAKE_PROJECT_INCLUDE_BEFORE="$PWD/$lists/include.cmake" "$@"
}

build_listed() {
  [ -f "$lists/sources.txt" ] || return 0
  while read -r stamp; do rm -f "$stamp"; done <"$lists/$stage-stamps.txt"
  for list in "$lists/$stage-updates.txt" "$lists/$stage-targets.txt"; do
    [ ! -s "$list" ] || xargs cmake --build "$folder" --parallel 4 --target <"$list"
  done
}

if [ "$stage" = build ]; then
  build_listed
  exec "$@"
fi
configure "$@"
# CMake's stamps would hide a new tag or patch.
if [ -f "$lists/fetched.txt" ] && ! cmake -E compare_files "$lists/fetched.txt" "$lists/sources.txt"; then
  rm -rf "./$folder"
  configure "$@"
fi
[ ! -f "$lists/sources.txt" ] || cp "$lists/sources.txt" "$lists/fetched.txt"
build_listed
