"""The shell: argument parsing and printing, and no logic."""

import atexit
import gc
import signal
import sys
import warnings
from collections.abc import Sequence

from formantstat.errors import FormantstatError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    from formantstat.cli.app import app

    if arguments is None:
        # A batch system's request to stop gets the same tidy ending as Ctrl-C.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        # Looking for cycles among the libraries' objects is a fifth of a short command's time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print(f"Note: {message}", file=sys.stderr)
        try:
            return app.meta(arguments) or 0
        except (FormantstatError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            return 130
