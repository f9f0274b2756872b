"""The marking desk and its rubrics."""
