# SPDX-License-Identifier: GPL-2.0
"""Runs Debian's targetcli without importing its modules each time.

An emulated CPU takes three seconds over those.  A caller writes its PID to
the FIFO, and lends its standard streams until FIFO.PID is closed.
"""

import importlib
import inspect
import os
import pickle
import signal
import sys
import tempfile
from pathlib import Path
from types import CodeType

PROGRAM = "/usr/bin/targetcli"
PREFERENCES = {"auto_save_on_exit": False, "loglevel_file": "error"}


def borrow_streams(pid: str) -> None:
    for stream, mode in enumerate((os.O_RDONLY, os.O_WRONLY, os.O_WRONLY)):
        os.dup2(os.open(f"/proc/{pid}/fd/{stream}", mode), stream)


def run(code: CodeType) -> None:
    """In a new home, or it would start in a folder that it once visited."""
    sys.argv = [PROGRAM]
    with tempfile.TemporaryDirectory(dir="/run") as home:
        Path(home, "prefs.bin").write_bytes(pickle.dumps(PREFERENCES))
        os.environ["TARGETCLI_HOME"] = home
        exec(code, {"__name__": "__main__"})
    sys.stdout.flush()


def main(fifo: str) -> None:
    importlib.import_module("targetcli")
    # Its log walks the stack, and would look for each frame's module afresh.
    inspect.stack()
    inspect.modulesbyfile[PROGRAM] = "__main__"
    code = compile(Path(PROGRAM).read_text(), PROGRAM, "exec")
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    for line in open(os.open(fifo, os.O_RDWR)):
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.open(f"{fifo}.{line.strip()}", os.O_WRONLY)
            borrow_streams(line.strip())
            run(code)
            # An orderly exit would free each object in turn.
            os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])
