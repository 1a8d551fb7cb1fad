# SPDX-License-Identifier: GPL-2.0
"""What is measured, and on what kind of target."""

from dataclasses import dataclass, replace
from pathlib import Path

KIB = 1024
MIB = KIB * KIB
USED_BYTES = 64 * MIB

Sample = dict[str, float]

COUNTS = ("instructions", "rep_iterations", "interrupts", "mmio_writes")
NULL_DISK = "/dev/nothing"


@dataclass(frozen=True)
class Case:
    direction: str
    size: int
    depth: int
    requests: int
    channels: int = 1
    bursts: bool = False  # all answers are awaited before the next requests
    pages: bool = False  # the initiator's buffers are not in huge pages
    null: bool = False  # to the disk that moves no data

    @property
    def name(self) -> str:
        return (f"{self.direction}-{self.size // KIB}k-"
                f"{'burst' if self.bursts else 'depth'}{self.depth}"
                + f"-{self.channels}ch" * (self.channels > 1)
                + "-pages" * self.pages + "-null" * self.null)


def both_ways(*reads: Case) -> dict[str, Case]:
    cases = (replace(read, direction=direction) for read in reads
             for direction in ("read", "write"))
    return {case.name: case for case in cases}


LONE = Case("read", 4 * KIB, 1, 3000)
DEEP = Case("read", 4 * KIB, 32, 6400)
BURSTS = replace(DEEP, bursts=True, null=True)
LARGE = Case("read", 128 * KIB, 1, 400)

FROM_INITIATOR = both_ways(LONE, DEEP, LARGE, replace(LARGE, pages=True),
                           replace(LARGE, pages=True, null=True))
FROM_HOST = both_ways(LONE, DEEP, replace(DEEP, channels=64), BURSTS,
                      replace(BURSTS, channels=64),
                      replace(BURSTS, depth=128, channels=4), LARGE,
                      Case("read", 4 * MIB, 1, 20))
BESIDE_NVME = both_ways(replace(LONE, null=True), replace(DEEP, null=True))


def null_blk(device: str, memory_backed: bool) -> str:
    """A script that makes one.  Its requests complete as they are issued."""
    return f"""
        modprobe null_blk nr_devices=0; cd /sys/kernel/config/nullb
        mkdir {Path(device).name}; cd {Path(device).name}
        echo {int(memory_backed)} >memory_backed; echo 1024 >size
        echo 0 >irqmode; echo 8192 >max_sectors; echo 1 >power
    """


@dataclass(frozen=True)
class Setting:
    hca: str
    kernel: str
    cpus: int
    backstore: str
    iommu: bool
    profile: bool

    def lab_options(self, stack: str) -> list[str]:
        return ["--target", stack, "--count", "--hca", self.hca,
                "--kernel", self.kernel, "--cpus", str(self.cpus),
                *["--iommu"] * self.iommu, *["--profile"] * self.profile]

    @property
    def preparation(self) -> str:
        """A script that loads the modules, and makes the block devices"""
        script = "modprobe -a $HCA_MODULE ib_srpt" + null_blk(NULL_DISK, False)
        if self.backstore != "block":
            return script
        # LIO passes on brd's limit of 255 sectors, which splits 128 KiB.
        return script + null_blk("/dev/memory", True) + (
            "dd if=/dev/zero of=/dev/memory oflag=direct bs=1M "
            f"count={USED_BYTES // MIB}")

    @property
    def backstores(self) -> dict[str, str]:
        """LUN 0 keeps its data, and LUN 1 does not."""
        return {f"{self.backstore}/ram":
                "/dev/memory" if self.backstore == "block"
                else f"{USED_BYTES // MIB}M", "block/null": NULL_DISK}
