# SPDX-License-Identifier: GPL-2.0
"""What `make run` and `make trace` do, each in a lab of its own."""

import argparse
import itertools
import signal
import sys
import tempfile
from pathlib import Path

import srp
from harness import REPO, Lab, LabError

TRACING = "/sys/kernel/tracing"
FULL_TRACE = REPO / "build/srpt_add_one.trace"


def say(message: str) -> None:
    print(message, flush=True)


def write_and_verify(lab: Lab, disk: str) -> str:
    """Put a file on a new ext4, read it back, and return its checksum."""
    written, read = lab.initiator.output(f"""
        mkfs.ext4 -qF {disk}
        head -c 8M /dev/urandom >/tmp/data
        sha256sum </tmp/data
        mount {disk} /mnt; cp /tmp/data /mnt; umount /mnt
        blockdev --flushbufs {disk}
        mount {disk} /mnt; sha256sum </mnt/data; umount /mnt
        e2fsck -fn {disk} >&2""").replace("-", "").split()
    if written != read:
        raise LabError(f"wrote data with SHA-256 {written}, but read {read}")
    return written


def serve_disk(lab: Lab) -> None:
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    modules = lab.target.output("cd /sys/module; echo ib_*")
    say(f"target: runs {modules}")

    srp.export(lab, {"fileio/disk": "/tmp/disk 64M"})
    say(f"target: targetcli exported a 64 MiB file on {srp.target_wwn(lab)}")

    login = srp.discover(lab)
    say(f"initiator: ibsrpdm found {login}")
    disk, = srp.log_in(lab, target=login).disks
    say(f"initiator: Debian's ib_srp logged in, and sees {disk}")

    written = write_and_verify(lab, disk)
    say("initiator: made an ext4 file system, wrote 8 MiB and read it back")
    srp.log_out(lab)

    stored = lab.target.output(
        "debugfs -R 'cat /data' /tmp/disk | sha256sum").split()[0]
    if stored != written:
        raise LabError(f"wrote data with SHA-256 {written}, but the target "
                       f"holds {stored}")
    say(f"target: the backing file holds the same data, SHA-256 {stored}")


def trace_attach(lab: Lab) -> str:
    """The function graph of srpt_add_one, on a target with no driver yet."""
    return lab.target.output(f"""
        modprobe ib_srpt use_srq=1
        cd {TRACING}
        echo srpt_add_one >set_graph_function
        echo function_graph >current_tracer
        modprobe ib_mthca
        echo 0 >tracing_on
        cat trace
        echo nop >current_tracer
        echo 1 >tracing_on""")


def print_trace(lab: Lab) -> None:
    trace = trace_attach(lab)
    FULL_TRACE.parent.mkdir(exist_ok=True)
    FULL_TRACE.write_text(trace + "\n")
    ours = (line.partition("|")[2].rstrip(" {;")
            for line in trace.splitlines() if " [ib_" in line)
    for call, repeats in itertools.groupby(ours):
        count = len(list(repeats))
        say(call if count == 1 else f"{call} x {count}")
    say(f"\nThose are the stack's own functions. {FULL_TRACE} has the whole "
        "graph, with the kernel's functions and the times.")


def main() -> int:
    actions = {"run": serve_disk, "trace": print_trace}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=actions)
    action = actions[parser.parse_args().action]

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory() as folder, Lab(Path(folder)) as lab:
            action(lab)
            if problems := lab.new_problems():
                raise LabError("\n".join(problems))
    except LabError as error:
        print(f"demo: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


if __name__ == "__main__":
    sys.exit(main())
