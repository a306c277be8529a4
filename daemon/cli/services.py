"""Commands that keep running, or that make a store of their own."""

import typer


def add_services(app: typer.Typer) -> None:
    pass
