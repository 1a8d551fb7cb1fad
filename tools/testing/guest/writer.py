# SPDX-License-Identifier: GPL-2.0
"""Writes to a disk and records each acknowledgement; or checks the record.

Usage: writer.py write|check DISK SEED RECORD

Each slot of the disk is written once, so a lost write stays lost.  A write
that fails is repeated.  Writing ends once the file RECORD.stop exists.
"""

import itertools
import mmap
import os
import sys
import threading
import time

SLOT = 32768
DEPTH = 4


def content(seed: str, slot: int) -> bytes:
    """Small enough for immediate data in one slot, too large in the next"""
    sectors = SLOT // 512 if slot % 2 else 8
    return b"".join(f"{seed} {slot} {sector} ".encode().ljust(32) * 16
                    for sector in range(sectors))


def write(disk: int, seed: str, record: str) -> None:
    log = os.open(record, os.O_WRONLY | os.O_APPEND)
    slots = itertools.count()
    end = os.lseek(disk, 0, os.SEEK_END) // SLOT

    def work() -> None:
        slot = next(slots)
        while slot < end and not os.path.exists(f"{record}.stop"):
            data = content(seed, slot)
            with mmap.mmap(-1, len(data)) as aligned:
                aligned.write(data)
                try:
                    written = os.pwrite(disk, aligned, slot * SLOT)
                except OSError:
                    written = 0
            if written == len(data):
                os.write(log, b"%d\n" % slot)
                slot = next(slots)
            else:
                time.sleep(0.1)

    workers = [threading.Thread(target=work) for _ in range(DEPTH)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    os.unlink(f"{record}.stop")


def check(disk: int, seed: str, record: str) -> None:
    with open(record) as lines:
        for slot in map(int, lines):
            data = content(seed, slot)
            with mmap.mmap(-1, len(data)) as aligned:
                os.preadv(disk, [aligned], slot * SLOT)
                if aligned[:] != data:
                    sys.exit(f"slot {slot} holds {aligned[:32]!r}")


if __name__ == "__main__":
    action = {"write": write, "check": check}[sys.argv[1]]
    action(os.open(sys.argv[2], os.O_RDWR | os.O_DIRECT), *sys.argv[3:5])
