"""Stores submissions, grades them, and adds up the totals."""
