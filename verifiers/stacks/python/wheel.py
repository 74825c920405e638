"""Works on a wheel of the project, whose packages are in the folder SOURCES.

compare WHEEL SOURCES: says why the wheel may behave otherwise than the sources, or nothing.
install WHEEL SOURCES: puts it in place of the editable install, in the environment that runs this script.
"""
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distributions
from pathlib import Path
from zipfile import ZipFile

SITE = Path(sysconfig.get_path("purelib"))
MOST_NAMES = 10
IMPORT = re.compile(rb"^[ \t]*(?:from|import) (\w+)", re.MULTILINE)
FOLDER_ABOVE = re.compile(rb"__file__.*(?:parents|parent\.parent|\.\.|pardir)|dirname\(.*dirname\(.*__file__")


def git_files(sources, tops, *options):
    """Returns the files that git lists in some top-level packages and modules, by their names in a wheel."""
    command = ["git", "ls-files", "-z", "--exclude-standard", "--exclude=__pycache__", *options]
    listed = subprocess.check_output(command, cwd=sources)
    names = os.fsdecode(listed).split("\0")
    return [name for name in names if top_of(name) in tops and Path(sources, name).is_file()]


def top_of(name):
    return re.sub(r"/.*|\.py$", "", name)


def compare(wheel, sources):
    packed = set(wheel.namelist())
    code = {name: wheel.read(name) for name in sorted(packed) if name.endswith(".py")}
    if not code:
        print("its wheel has no module")
        return
    tops = set(map(top_of, code)) | {name.decode() for text in code.values() for name in IMPORT.findall(text)}
    if sources == "src":
        tops.update(top_of(name) for name in os.listdir(sources) if not name.endswith(".egg-info"))
    files = git_files(sources, tops, "--cached", "--others")
    lacking = [str(Path(sources, name)) for name in files if name not in packed and Path(name).name[0] != "."]
    reaching = [name for name, text in code.items() if FOLDER_ABOVE.search(text)]
    if lacking:
        print("its wheel lacks", listed(lacking))
    elif reaching:
        print("see which files outside the package are read by", listed(reaching))


def listed(names):
    more = f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
    return ", ".join(map(repr, names[:MOST_NAMES])) + more


def install(wheel, sources):
    name = Path(wheel.filename).name.split("-")[0]
    for package in distributions(name=name, path=[str(SITE)]):
        for path in [Path(os.path.normpath(SITE / file)) for file in package.files or []]:
            if SITE in path.parents and path.is_symlink():
                path.unlink()
        for folder in SITE.glob("*.dist-info"):
            if not any(path.is_file() for path in folder.rglob("*")):
                shutil.rmtree(folder)
    for entry in wheel.infolist():
        target = SITE / entry.filename
        if target.is_symlink():  # It would be written through.
            target.unlink()
        os.chmod(wheel.extract(entry, SITE), (entry.external_attr >> 16) & 0o777 | 0o600 | entry.is_dir() * 0o100)
    # The wheel was built without what earlier steps have generated, which CI's may have.
    for file in git_files(sources, set(map(top_of, wheel.namelist())), "--others", "--ignored"):
        if not os.path.lexists(SITE / file) and "__pycache__" not in file:
            (SITE / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(Path(sources, file), SITE / file)


{"compare": compare, "install": install}[sys.argv[1]](ZipFile(sys.argv[2]), sys.argv[3])
