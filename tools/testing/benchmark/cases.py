# SPDX-License-Identifier: GPL-2.0
"""What is measured, and on what kind of target."""

from dataclasses import dataclass

KIB = 1024
MIB = KIB * KIB
USED_BYTES = 64 * MIB

Sample = dict[str, float]

COUNTS = ("instructions", "rep_iterations", "interrupts", "mmio_writes")


@dataclass(frozen=True)
class Case:
    direction: str
    size: int
    depth: int
    requests: int
    channels: int = 1

    @property
    def name(self) -> str:
        return (f"{self.direction}-{self.size // KIB}k-depth{self.depth}"
                + f"-{self.channels}ch" * (self.channels > 1))


def both_ways(*shapes: tuple[int, ...]) -> dict[str, Case]:
    cases = (Case(direction, *shape) for shape in shapes
             for direction in ("read", "write"))
    return {case.name: case for case in cases}


FROM_INITIATOR = both_ways((4 * KIB, 1, 3000), (4 * KIB, 32, 6000),
                           (128 * KIB, 1, 1000))
FROM_HOST = both_ways((4 * KIB, 1, 3000), (4 * KIB, 32, 8000),
                      (4 * KIB, 32, 8000, 64), (128 * KIB, 1, 400),
                      (4 * MIB, 1, 20))


@dataclass(frozen=True)
class Setting:
    hca: str
    backstore: str
    iommu: bool
    profile: bool

    def lab_options(self, stack: str) -> list[str]:
        return ["--target", stack, "--count", "--hca", self.hca,
                *["--iommu"] * self.iommu, *["--profile"] * self.profile]

    @property
    def preparation(self) -> str:
        """A script that loads the modules, and makes any block device"""
        # LIO passes on brd's limit of 255 sectors, which splits 128 KiB.
        return "modprobe -a $HCA_MODULE ib_srpt" + (
            "; modprobe null_blk memory_backed=1 irqmode=0 max_sectors=8192"
            " gb=1; dd if=/dev/zero of=/dev/nullb0 oflag=direct bs=1M"
            f" count={USED_BYTES // MIB}"
            if self.backstore == "block" else "")

    @property
    def backstores(self) -> dict[str, str]:
        return {f"{self.backstore}/ram":
                "/dev/nullb0" if self.backstore == "block"
                else f"{USED_BYTES // MIB}M"}
