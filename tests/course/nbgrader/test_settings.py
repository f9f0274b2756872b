"""Each of nbgrader's settings is honoured, or refused by name."""

import json
import shutil

import pytest
from nbgrader import converters, preprocessors

from hingelab.course.nbgrader.commands import GUARDS
from hingelab.course.nbgrader.settings import REPLACED, read_settings
from hingelab.errors import UserError
from support.synthetic import ROOT


@pytest.fixture
def settings_with(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "user"))
    (tmp_path / "user").mkdir()
    (tmp_path / "source/week1").mkdir(parents=True)
    (tmp_path / "source/week1/answers.md").write_text("For staff. " * 200)

    def read(lines, users=""):
        shutil.copy(ROOT / "nbgrader_config.json", tmp_path)
        ours = (ROOT / "nbgrader_config.py").read_text()
        (tmp_path / "nbgrader_config.py").write_text(f"{ours}{lines}\n")
        (tmp_path / "user/nbgrader_config.py").write_text(users)
        return read_settings(tmp_path)

    return read


@pytest.mark.parametrize(
    "line",
    [
        'c.CourseDirectory.db_url = "postgresql://grades"',
        'c.CourseDirectory.db_url = "sqlite:///other.db"',
        'c.NbGrader.db_url = "sqlite:///other.db"',
        'c.CourseDirectory.submitted_directory = "uploads"',
        'c.CourseDirectory.release_directory = "release"',
        'c.CourseDirectory.root = "/srv/another"',
        'c.CourseDirectory.directory_structure = "{student_id}/{nbgrader_step}/{assignment_id}"',
        "c.CourseDirectory.groupshared = True",
        'c.LateSubmissionPlugin.penalty_method = "zero"',
        'c.AssignLatePenalties.plugin_class = "late.SubMarks"',
        'c.CourseDirectory.student_id_exclude = ["s001"]',
        'c.CourseDirectory.ignore = ["answers.*"]',
        'c.CourseDirectory.ignore.append("answers.md")',
        'c.CourseDirectory.include = ["*.ipynb"]',
        "c.CourseDirectory.max_file_size = 1",
        "c.Execute.timeout = 600",
        "c.ExecutePreprocessor.timeout = 600",
        "c.Autograde.create_student = False",
        'c.Autograde.exclude_overwriting = {"02_svm": ["data.csv"]}',
        'c.BaseConverter.post_convert_hook = "hooks.after"',
        'c.ExportApp.plugin_class = "canvas.Exporter"',
        'c.IncludeHeaderFooter.header = "source/header.ipynb"',
    ],
)
def test_what_would_be_ignored_is_refused_by_name(settings_with, line):
    for where in ({"lines": line}, {"lines": "", "users": line}):
        if "users" in where and ".root" in line:
            continue
        with pytest.raises(UserError, match=".".join(line.split()[0].split(".")[1:3])):
            settings_with(**where)


def test_what_is_honoured(settings_with, tmp_path, capsys):
    settings = settings_with(f"""
c.CourseDirectory.course_id = "cs101"
c.CourseDirectory.student_id_exclude = "s001, s002"
c.CourseDirectory.root = {str(tmp_path)!r}
c.CourseDirectory.db_url = "sqlite:///gradebook.db"
c.CourseDirectory.ignore = ["*.pyc"]
c.Exchange.root = "/srv/exchange"
c.NbGrader.logfile = "nbgrader.log"
print("loaded")""")
    assert (settings.course_id, settings.excluded) == ("cs101", {"s001", "s002"})
    assert not settings.warnings and not capsys.readouterr().out


def test_a_users_settings_for_another_course_do_not_apply(settings_with):
    theirs = 'c.CourseDirectory.root = "/srv/another"\nc.CourseDirectory.student_id_exclude = "a"'
    assert not settings_with("", users=theirs).excluded


def test_an_error_is_placed(settings_with):
    with pytest.raises(UserError, match=r"nbgrader_config.py has an error.*line \d+"):
        settings_with('c.Exchange.root = "/srv')


def test_every_step_of_nbgraders_is_accounted_for():
    listed = {part for parts in REPLACED.values() for part in parts.split()}
    unused = {"NbGraderException", "GenerateSolution", "GenerateSourceWithTests"}
    assert {*preprocessors.__all__, *converters.__all__} - listed == unused


def test_the_json_file_holds_the_guards():
    assert json.loads((ROOT / "nbgrader_config.json").read_text()) == GUARDS
