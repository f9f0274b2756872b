"""Assembles a Pyodide for the browser tests from npm and PyPI, by name, and keeps it in a cache.

Matplotlib and Pillow publish no wheels for it, so this one runs checks and draws no plot.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pooch
from jupyterlite_pyodide_kernel.constants import PYODIDE_VERSION
from packaging.utils import canonicalize_name

from hingelab.course.authoring.site import FROM_PYODIDE

FOR_THE_KERNEL = ("ipython", "jedi", "micropip")
UNPUBLISHED = ("atomicwrites", "matplotlib", "pillow")


def pyodide():
    wanted = [*FOR_THE_KERNEL, *FROM_PYODIDE, "pytest"]
    digest = hashlib.sha256(repr(wanted).encode()).hexdigest()[:8]
    folder = pooch.os_cache("hingelab-tests") / f"pyodide-{PYODIDE_VERSION}-{digest}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            npm = [shutil.which("npm") or "npm", "pack", "--silent", f"pyodide@{PYODIDE_VERSION}"]
            subprocess.run(npm, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(Path(scratch, f"pyodide-{PYODIDE_VERSION}.tgz")) as archive:
                archive.extractall(scratch, filter="data")
            add_packages(Path(scratch, "package"), wanted)
            Path(scratch, "package").rename(folder)
    return folder


def add_packages(folder, wanted):
    """Download the versions in Pyodide's lock file, and point the lock file at them."""
    lock = json.loads((folder / "pyodide-lock.json").read_text())
    packages = {}
    waiting = list(wanted)
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in packages and name not in UNPUBLISHED:
            packages[name] = lock["packages"][name]
            waiting += packages[name]["depends"]
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
    command += ["--only-binary", ":all:", "--python-version", lock["info"]["python"]]
    command += ["--platform", f"pyemscripten_{lock['info']['abi_version']}_wasm32"]
    # The makers of compiled packages began to publish for Pyodide later than its lock file.
    requirements = [
        name if "wasm32" in package["file_name"] else f"{name}=={package['version']}"
        for name, package in packages.items()
    ]
    subprocess.run([*command, *requirements], check=True)
    for path in folder.glob("*.whl"):
        name, version = path.name.split("-")[:2]
        packages[canonicalize_name(name)].update(
            file_name=path.name,
            version=version,
            sha256=hashlib.sha256(path.read_bytes()).hexdigest(),
        )
    for name in UNPUBLISHED:
        packages[name] = packages["six"] | {"name": name, "imports": []}
    (folder / "pyodide-lock.json").write_text(json.dumps(lock | {"packages": packages}))


if __name__ == "__main__":
    print(pyodide())
