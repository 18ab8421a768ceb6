"""The `upliftstudy` command. It stands outside the package so that it runs before the package's imports do."""

import signal


def main() -> None:
    # A Ctrl-C while Polars and NumPy load should end the process, not print a traceback.
    usual = signal.signal(signal.SIGINT, signal.SIG_DFL)
    from upliftstudy import cli

    signal.signal(signal.SIGINT, usual)
    cli.main()
