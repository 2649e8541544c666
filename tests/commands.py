"""The command line within the test's own process, which is far quicker than `support.run`."""

import contextlib
import io
import logging
import sys
import threading
from unittest import mock

from fogcast.cli import main


def command(*arguments, ok=True):
    """What it printed; or, if it is not `ok`, its errors."""
    printed, errors = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["fogcast", *map(str, arguments)]),
        mock.patch.object(logging.getLogger("fogcast"), "handlers", []),
        mock.patch.object(threading, "excepthook", threading.__excepthook__),
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(errors),
    ):
        try:
            main()
        except SystemExit as ending:
            status = ending.code
    assert (not status) == ok, (status, printed.getvalue(), errors.getvalue())
    return printed.getvalue() if ok else errors.getvalue() + str(status)
