"""The command line: arguments and printing. Commands import what they need when they run, so `--help` is instant."""

import io
import logging
import os
import sys
import threading
from contextlib import suppress

import typer

from fogcast import __version__
from fogcast.cli import bots, data, play, research, scenario, simulating
from fogcast.cli.printing import note, plain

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


class _Notes(logging.Handler):
    """The library's warnings, on standard error, each once."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self.said:
            self.said.add(message)
            note(message)


def _message(error: Exception) -> str | None:
    """For bad input or a failure of the system; None for a fault of ours, which deserves its traceback."""
    from fogcast.errors import FogcastError
    from fogcast.files import system_failure

    if isinstance(error, FogcastError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    if (reason := system_failure(error)) is None:
        return None
    file = getattr(error, "filename", None)
    return f"{file}: {reason}" if file else f"a read or a write failed: {reason}"


def _thread_failed(failure: threading.ExceptHookArgs) -> None:
    """TensorBoard writes the training curves from a thread of its own."""
    if isinstance(failure.exc_value, Exception) and (message := _message(failure.exc_value)):
        note(message)
    else:
        threading.__excepthook__(failure)


def _flush_output() -> None:
    """While a full disk is still ours to report."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()  # or Python tries again as it exits
        raise


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    logging.getLogger("fogcast").handlers = [_Notes()]
    threading.excepthook = _thread_failed
    try:
        try:
            app(prog_name="fogcast")
        finally:
            _flush_output()
    except BrokenPipeError:  # whoever was reading has gone
        os._exit(0)
    except Exception as error:
        if (message := _message(error)) is None:
            raise
        sys.exit(f"Error: {plain(message)}")
