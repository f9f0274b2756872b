"""Writes a static JupyterLite site, in which the assignments run with nothing installed."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment
from jupyter_core.paths import jupyter_path
from wheel.wheelfile import WheelFile

from hingelab.course.authoring.leaks import refuse_solutions
from hingelab.course.authoring.stamps import released_folders
from hingelab.course.authoring.wheel import wheel, zip_entry
from hingelab.course.layout import Course
from hingelab.errors import GraderError, UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.student.self_study import ANSWERS_FILE, seal

EXTENSIONS = ("@jupyterlite/pyodide-kernel-extension", "@jupyter-widgets/jupyterlab-manager")
FROM_PYODIDE = ("matplotlib", "msgpack", "numpy", "pillow", "tqdm")
REPACKED = ("comm", "ipywidgets")
"""Pyodide does not have these, and a class should not depend on a package index."""
FROM_THE_KERNELS_WORKER = "../../../.."
"""Pyodide resolves a wheel's address from extensions/@jupyterlite/<extension>/static/."""
DOWNLOAD = {
    "name": "hand-in",
    "label": "Download to hand in",
    "icon": "ui-components:download",
    "caption": "Save this notebook, and download it",
    "command": "apputils:run-all-enabled",
    "args": {"commands": ["docmanager:save", "docmanager:download"]},
    "rank": 45,
}
SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 5},
    "@jupyterlab/notebook-extension:panel": {"toolbar": [DOWNLOAD]},
}


def write_site(course: Course, ids: Sequence[str], self_study: bool, pyodide: Path | None) -> Path:
    if not (find_spec("jupyterlite_core") and find_spec("jupyterlite_pyodide_kernel")):
        raise UserError(
            "A site needs JupyterLite. Install hingelab again with [site] after its name; "
            "in a clone, pip install -e '.[site]'"
        )
    if pyodide and not (pyodide / "pyodide-lock.json").is_file():
        raise UserError(f"{pyodide} is not an unpacked Pyodide: it has no pyodide-lock.json.")
    assignments = [course.assignment(name) for name in ids]
    contents = released_folders(course, ids)
    engine, page = wheel(course, ids), _front_page(assignments, self_study)
    refuse_solutions(course, contents | engine | {"index.html": page})
    if self_study:
        for each in assignments:
            source = Assignment.read(course.source(each.id))
            contents[f"{each.id}/{ANSWERS_FILE}"] = seal(each, source)

    site = course.root / "dist" / "site"
    site.parent.mkdir(exist_ok=True)
    # Built aside, so that a failure leaves the last site, and a success leaves nothing of it.
    with tempfile.TemporaryDirectory(dir=site.parent, prefix=".site-") as name:
        new = Path(name, "site")
        _build_jupyterlite(Path(name, "input"), new / "jupyter", contents, engine, pyodide)
        _write(new, {"index.html": page, ".nojekyll": b""})
        if site.exists():
            site.rename(Path(name, "old"))
        new.rename(site)
    return site


def _build_jupyterlite(
    folder: Path,
    output: Path,
    contents: Mapping[str, bytes],
    engine: Mapping[str, bytes],
    pyodide: Path | None,
) -> None:
    wheels = {
        # A new address for new bytes, so that no cache serves last week's engine.
        f"wheels/{hashlib.sha256(content).hexdigest()[:12]}/{name}": content
        for name, content in (*engine.items(), *map(_repacked, REPACKED))
    }
    packages = [*FROM_PYODIDE, *(f"{FROM_THE_KERNELS_WORKER}/{path}" for path in wheels)]
    if any(name.endswith(".py") and b"pytest" in code for name, code in contents.items()):
        packages.append("pytest")  # which takes seconds to load
    kernel = {"loadPyodideOptions": {"packages": packages}}
    page_config = {
        "appName": "hingelab",
        "litePluginSettings": {f"{EXTENSIONS[0]}:kernel": kernel},
    }
    build_config = {
        "apps": ["lab"],
        "contents": ["files"],
        "federated_extensions": [str(_extension(name)) for name in EXTENSIONS],
        "ignore_sys_prefix": ["federated_extensions"],  # nbgrader's need a server
        "no_sourcemaps": True,
        "output_dir": str(output),
    }
    documents = {
        "jupyter-lite.json": {"jupyter-lite-schema-version": 0, "jupyter-config-data": page_config},
        "jupyter_lite_config.json": {"LiteBuildConfig": build_config},
        "overrides.json": SETTINGS,
    }
    _write(folder, {name: json.dumps(each).encode() for name, each in documents.items()})
    _write(folder / "files", contents)
    if pyodide:
        shutil.copytree(pyodide, folder / "static" / "pyodide")
    command = [sys.executable, "-m", "jupyterlite_core", "build"]
    built = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if built.returncode:
        raise GraderError(f"JupyterLite could not build the site:\n{built.stderr[-2000:]}")
    _write(output, wheels)


def _extension(name: str) -> Path:
    for folder in jupyter_path("labextensions"):
        if Path(folder, name).is_dir():
            return Path(folder, name)
    raise UserError(f"The JupyterLab extension {name} is missing. Install hingelab[site] again.")


def _repacked(name: str) -> tuple[str, bytes]:
    """The wheel of an installed package of pure Python."""
    installed = distribution(name)
    left_out = re.compile(r"__pycache__|/tests/|^\.\.|\.dist-info/(RECORD|INSTALLER|REQUESTED)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{name}-{installed.version}-py3-none-any.whl")
        with WheelFile(path, "w") as archive:
            for file in installed.files or []:
                if not left_out.search(file.as_posix()):
                    content = file.read_binary()
                    archive.writestr(zip_entry(file.as_posix(), content), content)
        return path.name, path.read_bytes()


def _front_page(assignments: Sequence[Assignment], self_study: bool) -> bytes:
    text = Path(__file__).with_name("site.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True).from_string(text)
    return template.render(assignments=assignments, self_study=self_study).encode()


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
