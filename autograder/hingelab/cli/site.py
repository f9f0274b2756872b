"""What an instructor runs to put the course in a browser."""

import click

commands = click.Group()
