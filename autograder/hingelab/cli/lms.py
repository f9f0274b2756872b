"""What staff run on the downloads of an LMS."""

import click

commands = click.Group()
