"""Runs student code: from a notebook's cells to its functions, and one call of them.

`program`, `statements` and `plan` choose what runs, and `loader` runs it. `calls` observes a call.
These serve alike in a student's kernel (`here`) and in a confined process (`child/`), which
`launcher` starts and `session` talks to over the `wire`.
"""
