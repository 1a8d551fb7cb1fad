# SPDX-License-Identifier: GPL-2.0
"""The buffers that the target may read and write."""

import itertools
from dataclasses import dataclass

# Above 4 GiB and not aligned, so that a careless target shows.
BASE = 0x7654_3210_0003


@dataclass(frozen=True)
class Descriptor:
    address: int
    key: int
    length: int


@dataclass
class Region:
    view: memoryview
    writable: bool
    reached: int = 0  # by the target's RDMA


class Memory:
    def __init__(self) -> None:
        self.keys = itertools.count(0x1000)
        self.regions: dict[int, Region] = {}

    def register(self, view: memoryview, writable: bool) -> Descriptor:
        key = next(self.keys)
        self.regions[key] = Region(view, writable)
        return Descriptor(BASE, key, len(view))

    def release(self, descriptor: Descriptor) -> int:
        """Returns how many of its bytes the target has moved."""
        region = self.regions.pop(descriptor.key, None)
        return region.reached if region else 0

    def find(self, wanted: Descriptor, writing: bool) -> memoryview | None:
        """The bytes that an RDMA request names, if it has a right to them."""
        if not wanted.length:
            return memoryview(bytearray())
        region = self.regions.get(wanted.key)
        start = wanted.address - BASE
        if (not region or region.writable != writing
                or not 0 <= start <= len(region.view) - wanted.length):
            return None
        region.reached = max(region.reached, start + wanted.length)
        return region.view[start:start + wanted.length]
