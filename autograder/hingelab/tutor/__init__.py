"""Finds where a wrong function goes wrong. It never changes a score."""
