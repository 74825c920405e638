# Builds and checks the distributions in a copy of the sources, which has no virtual environment to pack by mistake.
# Arguments: lines of shell.
top=$(git rev-parse --show-toplevel) folder=$(git rev-parse --show-prefix) copy=$(mktemp -d)
git clone --quiet --shared --no-checkout "$top" "$copy"
cd "$top"
git ls-files --cached --others --exclude-standard --exclude=__pycache__ -z |
  python -c 'import os, shutil, sys
for name in filter(os.path.lexists, sys.stdin.buffer.read().split(b"\0")):
    target = os.path.join(os.fsencode(sys.argv[1]), name)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if os.path.islink(name) or os.path.isfile(name):
        shutil.copy(name, target, follow_symlinks=False)' "$copy"
cd "$copy/$folder"
git add --all --force "$copy"
for line; do
  eval "$line"
done
