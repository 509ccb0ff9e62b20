"""The entry point, and the one place where a failure becomes output."""

import gc
import os
import sys

from sdp_hook.console import warn
from sdp_hook.errors import SdpError
from sdp_hook.parallel import stop_workers

INTERRUPTED = 130


def _run(arguments: list[str]) -> None:
    # Worker processes import this module too, so the command line's libraries load only here.
    if arguments[:1] == ["check"]:
        from sdp_hook.check.run import check
        from sdp_hook.commands.plain_check import read_request

        if request := read_request(arguments[1:]):
            sys.exit(check(request))
    from sdp_hook.commands.app import run

    run(arguments)


def main() -> None:
    gc.set_threshold(200_000)  # sdp makes many small objects and few cycles
    os.environ["PYTHONSAFEPATH"] = "1"  # or workers would import the repository's `random.py` as they start
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112  # or Windows would run its git.exe
    # A console that lacks a character shows an escape in its place.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        _run(sys.argv[1:])
    except SdpError as error:
        warn(str(error))
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if os.environ.get("SDP_DEBUG"):
            raise
        cause = str(error) if isinstance(error, OSError) else f"internal error, {error!r}"
        warn(f"{cause}. Set SDP_DEBUG=1 to see where.")
        sys.exit(SdpError.exit_code)
    finally:
        stop_workers()
