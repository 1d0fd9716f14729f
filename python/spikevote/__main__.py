"""The `spikevote` command: hands over to the compiled program."""

import os
import signal
import sys
from importlib.resources import files


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited.
    os.execv(str(files("spikevote") / "bin" / "spikevote"), ["spikevote", *sys.argv[1:]])


if __name__ == "__main__":
    main()
