# SPDX-License-Identifier: GPL-2.0
"""SRP between several initiators and adapters; srp.py is for one of each."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Iterator

import srp
from harness import Lab, LabError, Node, wait_for

PATIENCE = 180
COMMANDS_AS_PROOF = 100


def log_in(pair: Lab, options: str = "", luns: int = 1) -> list[str]:
    """The disks, in the order of their LUNs."""
    extension = srp.initiator_extension(pair)
    line = f"{srp.discover(pair)},initiator_ext={extension}"
    return srp.log_in(pair, options, luns=luns, target=line).disks


def block_attribute(node: Node, disk: str, name: str) -> list[int]:
    text = node.output(f"disk=$(readlink -f {disk}); "
                       f"cat /sys/block/${{disk##*/}}/{name}")
    return list(map(int, text.split()))


def wait_for_io(node: Node, disk: str) -> None:
    """Wait until the disk has finished many more commands."""
    def finished() -> int:
        reads, _, _, _, writes, *_ = block_attribute(node, disk, "stat")
        return reads + writes

    goal = finished() + COMMANDS_AS_PROOF
    wait_for(f"I/O on the {node.name}'s {disk}", lambda: finished() >= goal,
             PATIENCE)


@contextmanager
def load(node: Node, disk: str,
         **options: str | int) -> Iterator[dict[str, Any]]:
    """Write and verify without a pause for as long as the block lasts.

    No command may fail.  Afterwards the dictionary holds fio's report.
    """
    job = {"name": "load", "filename": disk, "ioengine": "libaio", "direct": 1,
           "rw": "randwrite", "bsrange": "4k-64k", "iodepth": 8,
           "randrepeat": 0, "verify": "crc32c", "verify_backlog": 16,
           "verify_fatal": 1, "verify_state_save": 0, "time_based": 1,
           "runtime": "1h", **options}
    arguments = " ".join(f"--{name}={value}" for name, value in job.items())
    report: dict[str, Any] = {}

    with ThreadPoolExecutor() as pool:
        fio = pool.submit(node.run, "echo $$ >/tmp/load; "
                          f"exec fio --output-format=json {arguments}",
                          check=False, timeout=5 * PATIENCE)
        try:
            wait_for_io(node, disk)
            yield report
        finally:
            ended_early = fio.done()
            node.run("kill $(cat /tmp/load)", check=False)
            result = fio.result()
            if ended_early:
                raise LabError(f"fio gave up on the {node.name}'s {disk}:\n"
                               f"{result.stderr}")

    report.update(
        json.loads(result.stdout[result.stdout.index("{"):])["jobs"][0])
    if report["error"] or not report["read"]["io_bytes"]:
        raise LabError(f"fio read {report['read']['io_bytes']} bytes of the "
                       f"{node.name}'s {disk}, with error {report['error']}:\n"
                       f"{result.stderr}")
