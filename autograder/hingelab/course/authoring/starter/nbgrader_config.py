import sys

c = get_config()  # noqa: F821

try:
    from hingelab.course.nbgrader.commands import use_hingelab

    use_hingelab(c, __file__)
except Exception as error:
    # After an error nbgrader would ignore this whole file, and run students' notebooks unconfined.
    # A hook that does not exist stops it before it reads one.
    c.BaseConverter.pre_convert_hook = "hingelab_is_not_installed.refuse"
    print(f"Cannot load hingelab ({error}). Run `. .venv/bin/activate` first.", file=sys.stderr)

c.CourseDirectory.course_id = "hingelab"
c.CourseDirectory.release_directory = "assignments"
