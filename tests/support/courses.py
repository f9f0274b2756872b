"""Drives a copy of the course through the real commands."""

import csv
import io
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from hingelab.course import layout
from hingelab.course.authoring.stamps import STAMP_FILE
from hingelab.course.grading.totals import read_class
from support.synthetic import write_class

BIN = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


def run(*command, status=0, **options):
    options = {"env": ENVIRONMENT, "capture_output": True, "text": True, "timeout": 200} | options
    done = subprocess.run([str(word) for word in command], check=False, **options)
    assert status is None or done.returncode == status, f"{done.stdout}\n{done.stderr}"
    return done


def by_id(done):
    return {each["id"]: each for each in json.loads(done.stdout)["submissions"]}


def exercise(result, name):
    return next(each for each in result["exercises"] if each["name"] == name)


@dataclass
class Course:
    root: Path

    def run(self, *command, **options):
        return run(*command, cwd=self.root, **options)

    def download(self, notebooks, assignment="02_svm"):
        return write_class(Path(tempfile.mkdtemp(dir=self.root.parent)), notebooks, assignment)

    def grade(self, submissions=None, *flags, assignment="02_svm", **options):
        """Takes a path, or notebooks by student, and gives the results by student."""
        if isinstance(submissions, dict):
            submissions = self.download(submissions, assignment)
        arguments = [assignment, *filter(None, [submissions]), "--json", *flags]
        return by_id(self.run("hingelab", "grade", *arguments, **options))

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        (self.root / path).write_text(text.replace(old, new))

    @contextmanager
    def editing_source(self, assignment="02_svm"):
        """Gives the source notebook to change, and then saves and builds it."""
        from hingelab.course.authoring.build import build  # which imports nbgrader

        path = self.root / "source" / assignment / f"{assignment}.ipynb"
        notebook = json.loads(path.read_bytes())
        yield notebook
        path.write_text(json.dumps(notebook))
        for written in build(layout.Course.at(self.root), [assignment], check_only=False):
            if written.name == STAMP_FILE:
                return  # before the worked solution, which is slow

    def mark(self, student, cell, score=None, extra=None, comment=None):
        """As formgrader saves it, in 02_svm."""
        notebook = f"""(SELECT n.id FROM submitted_notebook n JOIN submitted_assignment a
            ON a.id = n.assignment_id WHERE student_id = '{student}')"""
        row = f"notebook_id = {notebook} AND cell_id IN (SELECT id FROM base_cell WHERE name IN "
        row += f"('{cell}', '{cell}_code'))"
        change = "manual_score = ?, extra_credit = ?, needs_manual_grade = 0"
        self.sql(f"UPDATE grade SET {change} WHERE {row}", score, extra)
        self.sql(f"UPDATE comment SET manual_comment = ? WHERE {row}", comment)

    def export(self, assignment="02_svm"):
        text = self.run("hingelab", "export", assignment).stdout
        return {row["student"]: row for row in csv.DictReader(io.StringIO(text))}

    def students(self, assignment="02_svm"):
        """As the export, the pages and the desk see them."""
        course = layout.Course.at(self.root)
        return {each.id: each for each in read_class(course, course.assignment(assignment))}

    def student(self, name):
        return self.students()[name]

    def reasons(self):
        """Why staff should look, by student and cell."""
        marks = {name: student.marks for name, student in self.students().items()}
        return {(s, cell): m.reason for s in marks for cell, m in marks[s].items() if m.reason}

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.root / "gradebook.db")) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def page(self, student, assignment="02_svm"):
        return (self.root / "feedback" / student / assignment / f"{assignment}.html").read_text()
