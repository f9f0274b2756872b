"""All that depends on nbgrader's internals or tables."""
