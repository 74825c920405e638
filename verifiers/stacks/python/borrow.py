"""Lends the packages of one virtual environment to the one that runs this script.

link ENVIRONMENT: links to each file of each package there.
unlink FILE...:   removes each linked package that these logs of pip and lock files do not name.
"""
import os
import re
import sys
import sysconfig
from importlib.metadata import distributions
from pathlib import Path

SITE = Path(sysconfig.get_path("purelib"))
NAMED = re.compile(r'(?:Requirement already satisfied: |^name = "|^ {8}")([\w.-]+)', re.MULTILINE)


def normal(name):
    return re.sub(r"[-_.]+", "-", name or "").lower()


def files_of(package):
    """Yields where each of a package's files belongs in this environment."""
    for file in package.files or []:
        path = Path(os.path.normpath(SITE / file))
        if Path(sys.prefix) in path.parents:
            yield path


def link(lender):
    theirs = Path(lender, SITE.relative_to(sys.prefix))
    for package in distributions(path=[str(theirs)]):
        for path in files_of(package):
            source = Path(lender, path.relative_to(sys.prefix))
            if not source.is_file() or os.path.lexists(path):
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.parent == Path(sys.prefix, "bin"):  # A script names its environment's Python.
                path.write_bytes(source.read_bytes().replace(os.fsencode(lender), os.fsencode(sys.prefix)))
                path.chmod(0o755)
            else:
                path.symlink_to(os.path.relpath(source, path.parent))


def unlink(*records):
    wanted = {"pip", "setuptools"} if sys.version_info < (3, 12) else {"pip"}  # as in any new environment
    for record in filter(os.path.exists, records):
        wanted.update(map(normal, NAMED.findall(Path(record).read_text(errors="replace"))))
    kept, spare = set(), set()
    for package in distributions(path=[str(SITE)]):
        files = list(files_of(package))
        is_borrowed = any(path.name in ("METADATA", "PKG-INFO") and path.is_symlink() for path in files)
        (spare if is_borrowed and normal(package.metadata["Name"]) not in wanted else kept).update(files)
    for path in filter(os.path.lexists, spare - kept):
        path.unlink()
    for folder, _, _ in os.walk(SITE, topdown=False):  # An empty folder can be imported.
        if not os.listdir(folder):
            os.rmdir(folder)


{"link": link, "unlink": unlink}[sys.argv[1]](*sys.argv[2:])
