# SPDX-License-Identifier: GPL-2.0
"""An adapter as sysfs, /proc and the kernel's log show it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

VENDORS = ("0x15b3", "0x1867")
INFINIHOST = ("0x6274", "0x5e8c", "0x6282", "0x6278", "0x5a44")
CONNECTX = ("0x6340", "0x634a", "0x6354", "0x6732", "0x673c", "0x6746",
            "0x1003", "0x1007")
WARNING = 4
ARPHRD_INFINIBAND = "32"


class Failure(Exception):
    """What a check has found"""


def read(path: Path) -> str:
    """Empty if the file has gone, or if the adapter does not answer."""
    try:
        return path.read_text().strip()
    except OSError:
        return ""


@dataclass(frozen=True)
class Card:
    function: Path

    @property
    def address(self) -> str:
        return self.function.name

    @property
    def device(self) -> Path | None:
        """udev may rename it, and a probe makes a new one."""
        return next(self.function.glob("infiniband/*"), None)

    @property
    def name(self) -> str:
        if not self.device:
            raise Failure("the adapter is not registered")
        return self.device.name

    @property
    def is_connectx(self) -> bool:
        return read(self.function / "device") in CONNECTX

    @property
    def module(self) -> str:
        return "mlx4_ib" if self.is_connectx else "ib_mthca"

    @property
    def stranger(self) -> str | None:
        """The driver that has the function, unless that is the usual one"""
        link = self.function / "driver"
        name = link.readlink().name if link.exists() else None
        return None if name in ("ib_mthca", "mlx4_core") else name

    @property
    def bound_device(self) -> Path:
        """What our driver binds to.  That spares a ConnectX's Ethernet."""
        if not self.is_connectx:
            return self.function
        if found := next(self.function.glob("mlx4_core.ib.*"), None):
            return found
        raise Failure("mlx4_core has not brought the adapter up")

    def set_bound(self, is_bound: bool) -> None:
        device = self.bound_device
        driver = "mlx4_core.ib" if self.is_connectx else "ib_mthca"
        if (device / "driver").exists() != is_bound:
            (device / "subsystem/drivers" / driver
             / ("bind" if is_bound else "unbind")).write_text(device.name)

    def ports(self) -> list[int]:
        return sorted(int(port.name)
                      for port in self.function.glob("infiniband/*/ports/*")
                      if read(port / "link_layer") != "Ethernet")

    def port_attribute(self, port: int, name: str) -> str:
        return read(self.function / f"infiniband/{self.name}/ports/{port}"
                    / name)

    def interrupts(self) -> dict[str, int]:
        """How often each handler has run, by its name"""
        rows = re.findall(r"(?m)^ *\d+:((?: +\d+)+) .*?((?:ib_mthca|mlx4)"
                          r"[-\w]*)@(?:pci:)?" + re.escape(self.address),
                          read(Path("/proc/interrupts")))
        return {name: sum(map(int, counts.split())) for counts, name in rows}

    def processes(self) -> Iterator[str]:
        nodes = {f"/dev/infiniband/{path.name}"
                 for path in self.function.glob("infiniband_verbs/*")}
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if nodes & {os.readlink(file)
                            for file in (process / "fd").iterdir()}:
                    yield f"process {process.name} ({read(process / 'comm')})"

    def users(self) -> list[str]:
        """What a restart of the adapter would cut off"""
        if not self.device:
            return []
        return sorted({
            *(f"the SRP session of {read(channel / 'initiator')}"
              for channel in Path("/sys/kernel/ib_srpt").glob("*")
              if read(channel / "port").startswith(f"{self.name}/")),
            *(f"the SRP session of SCSI {host.name}"
              for host in Path("/sys/class/scsi_host").glob("*")
              if read(host / "local_ib_device") == self.name),
            *(f"the interface {link.name}"
              for link in self.function.glob("net/*")
              if read(link / "operstate") == "up"
              and read(link / "type") == ARPHRD_INFINIBAND),
            *self.processes()})


def cards() -> list[Card]:
    return [Card(function)
            for function in sorted(Path("/sys/bus/pci/devices").glob("*"))
            if read(function / "vendor") in VENDORS
            and read(function / "device") in INFINIHOST + CONNECTX]


class KernelLog:
    """What the kernel says of one adapter from now on"""

    def __init__(self, card: Card) -> None:
        self.subjects = (card.address, f"{card.module}: ")
        self.file = os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK)
        os.lseek(self.file, 0, os.SEEK_END)

    def records(self) -> Iterator[str]:
        while True:
            try:
                yield os.read(self.file, 8192).decode(errors="replace")
            except BrokenPipeError:
                continue  # Some have been overwritten.
            except BlockingIOError:
                return

    def new_warnings(self) -> list[str]:
        lines = []
        for record in self.records():
            header, _, text = record.splitlines()[0].partition(";")
            if (int(header.split(",")[0]) % 8 <= WARNING
                    and any(subject in text for subject in self.subjects)):
                lines.append(text.split(": ", 1)[-1])
        return lines
