"""The command line: arguments and printing. Commands import what they need when they run, so `--help` is instant."""

import io
import os
import sys

import typer

from fogcast import __version__
from fogcast.cli import bots, data, play, research, scenario, simulating

app = typer.Typer(
    help="Where are the opponent's hidden pieces? Beliefs for hex wargames with fog of war.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (*play.COMMANDS, *bots.COMMANDS, *simulating.COMMANDS, *research.COMMANDS):
    app.command()(command)
app.add_typer(data.data_app, name="data")
app.add_typer(scenario.scenario_app, name="scenario")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fogcast {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Print the version."),
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="fogcast")
    except BrokenPipeError:  # whoever was reading has gone
        os._exit(0)
    except (ValueError, OSError) as error:
        from fogcast.cli.printing import plain
        from fogcast.errors import FogcastError

        if not isinstance(error, FogcastError | OSError):
            raise
        sys.exit(f"Error: {plain(error)}")
