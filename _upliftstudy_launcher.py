"""The `upliftstudy` command. It stands outside the package so that it runs before the package's imports do."""

import gc
import signal
import sys


def main() -> None:
    # A Ctrl-C while Polars and NumPy load should end the process, not print a traceback.
    usual = signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()  # Imports make many objects and no garbage.
    from upliftstudy import cli

    cli.app_for(sys.argv[1:])  # It imports the command.
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGINT, usual)
    cli.main()
