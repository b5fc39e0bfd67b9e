"""Dispatch to a command, and turn a user's mistake into one line."""

import atexit
import gc
import io
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from lpp_gplvm.cli.arguments import PROGRAM, build_parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if argv is None:
        # The process is ours. Collecting garbage as libraries load and at exit would take a second.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)

    # Leaving by an exception lets half-written output be removed.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _say("warning", message)
            _dispatch(arguments)
    except OSError as error:
        _say("error", f"{error.filename}: {error.strerror}" if error.filename else error)
        return 1
    except (ValueError, MemoryError) as error:
        _say("error", error)
        return 1
    except KeyboardInterrupt:
        _say("error", "interrupted")
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0


def _dispatch(arguments: list[str]) -> None:
    # Each command imports its own libraries, so that --help waits for none.
    if arguments[:1] == ["run"]:
        import_module("lpp_gplvm.cli.run").run(arguments[1:])
    options = build_parser().parse_args(arguments)
    module = import_module(f"lpp_gplvm.cli.{'fit' if options.command == 'fit' else 'apply'}")
    threads = import_module("lpp_gplvm.gp.threads")
    # BLAS starts a thread for each of the host's cores, even in a container that may use fewer.
    with threads.limited_blas(threads.thread_count()):
        getattr(module, options.command)(options)


def _say(kind: str, message: object) -> None:
    line = " ".join(str(message).split()) or type(message).__name__
    print(f"{PROGRAM}: {kind}: {line}", file=sys.stderr)
