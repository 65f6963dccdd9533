"""Setting up the process for a command: its text streams, and Ctrl-C."""

import os
import signal
import sys
from io import TextIOWrapper

INTERRUPTED = 130  # the exit status that shells give to Ctrl-C


def write_any_letter() -> None:
    """On Windows a pipe or a file gets a code page such as cp1252, which cannot hold every market's name."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def stop_at_ctrl_c() -> None:
    """Let the system end the process. Python's KeyboardInterrupt would wait for compiled code and for other threads.

    Nothing is lost: files take their place only when whole, and the store changes only in transactions.
    """
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # as for a script's background job
        return
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    import polars  # noqa: F401  (it sets a handler of its own when imported, so that must come first)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
