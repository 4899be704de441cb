"""Figures as Markdown tables, ready for the docs."""

import click


def heading(*titles):
    click.echo()
    row(*titles)
    click.echo("|---" * len(titles) + "|")


def row(*cells):
    click.echo(
        "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"
    )
