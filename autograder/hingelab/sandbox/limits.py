"""What student code may use. docs/security.md sets these beside what honest work needs."""

MB = 2**20

EXERCISE_SECONDS = 3
"""CPU time for all the calls of one exercise, and for each statement that the exercises need."""
SCRATCH_SECONDS = 1
"""CPU time for any other statement. Stopping one costs no points."""
LOADING_SECONDS = 10
"""CPU time for all of a notebook's statements."""
WALL_SECONDS = 120
"""The backstop. Only an overloaded machine reaches it, so it gives no score rather than a zero."""

MEMORY = 512 * MB
OUTPUT = 10 * MB
FILE = 16 * MB
SCRATCH_FOLDER = 64 * MB
NEW_FOLDERS = 50
OPEN_FILES = 64
RESULT = 1 * MB
CALLBACKS = 2_000
VERSIONS = 10
"""So many of an exercise's last checks are judged again, and as many of those inside blocks."""
