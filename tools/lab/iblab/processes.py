# SPDX-License-Identifier: GPL-2.0
"""The processes of one lab, which outlive the command that starts them."""

import os
import select
import signal
import subprocess
from pathlib import Path
from typing import Sequence

from .host import ENVIRONMENT, EXIT_SECONDS, LabError


def identity(pid: int) -> str | None:
    """What tells a live process from a later one with the same number."""
    try:
        stat = Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return None
    state, *fields = stat.rpartition(")")[2].split()
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return None if state == "Z" else f"{boot}/{fields[18]}"


class Processes:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record = folder / "pids"

    def start(self, command: Sequence[str | Path], log: Path,
              descriptors: Sequence[int], **environment: str) -> int:
        with log.open("ab") as output:
            process = subprocess.Popen(
                command, cwd=self.folder, env=ENVIRONMENT | environment,
                stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                pass_fds=descriptors, start_new_session=True)
        with self.record.open("a") as record:
            print(process.pid, identity(process.pid), file=record)
        return process.pid

    def alive(self) -> list[int]:
        if not self.record.exists():
            return []
        rows = map(str.split, self.record.read_text().splitlines())
        return [int(pid) for pid, known in rows if identity(int(pid)) == known]

    def stop(self) -> None:
        for pid in self.alive():
            try:
                handle = os.pidfd_open(pid)
            except ProcessLookupError:
                continue
            try:
                signal.pidfd_send_signal(handle, signal.SIGKILL)
                if not select.select([handle], [], [], EXIT_SECONDS)[0]:
                    raise LabError(f"process {pid} does not end")
            except ProcessLookupError:
                pass
            finally:
                os.close(handle)
        self.record.unlink(missing_ok=True)
