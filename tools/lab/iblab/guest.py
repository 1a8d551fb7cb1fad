# SPDX-License-Identifier: GPL-2.0
"""What a guest is made of, and the command line of its QEMU."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from . import qemu, rootfs
from .hardware import Card, Machine
from .kernel import Kernel
from .node import Node, adapter_id

MAX_INITIATORS = 8
MAX_ADAPTERS = 4
INITIATORS = ("initiator",
              *(f"initiator{n}" for n in range(2, MAX_INITIATORS + 1)))
NODES = ("target", *INITIATORS)
DEFAULT_GUIDS = {"target": 0x0002c90200215a3c} | {
    name: 0x0002c90200217b10 + 0x10 * index
    for index, name in enumerate(INITIATORS)}
# The three GUIDs after an adapter's own are its ports' and its system's.
GUIDS_PER_ADAPTER = 4
MEMORY = "2G"

# Instruction counts depend on the CPU model, and on the clock source.
CPU_MODEL = "Nehalem"
KERNEL_OPTIONS = ("console=ttyS0 loglevel=5 panic=-1 mitigations=off nokaslr "
                  "tsc=reliable no_timer_check ipv6.disable_ipv6=1 "
                  "cryptomgr.notests "
                  # QEMU translates a program again for each new address.
                  "norandmaps")
# Linux 7.3 loses the port when it resets the device for a suspend.  It spares
# one that keeps its state in D3hot, which takes a PCIe slot.  That slot is the
# last, so that the adapters have the first buses.
AGENT_DEVICE = (
    "-device", "pcie-root-port,id=last,chassis=98,addr=0x1e,hotplug=off",
    "-device", "virtio-serial-pci,bus=last,max_ports=2,"
               "x-pcie-pm-no-soft-reset=on")
# The agent serves the console.
SYSTEMD_OPTIONS = ("LAB_INIT=systemd systemd.wants=lab-agent.service "
                   "systemd.mask=serial-getty@ttyS0.service")

START_INITIATOR = "modprobe -a {driver} ib_umad ib_uverbs ib_srp sd_mod sg"
START_SM = "opensm --daemon --sweep 1"

BIOS_ON_SERIAL = ("-machine", "graphics=off")

# A vfio-user server reaches the guest's memory through this.
SHARED_MEMORY = ("-object",
                 f"memory-backend-memfd,id=ram,size={MEMORY},share=on",
                 "-machine", "memory-backend=ram")


def kvm_works() -> bool:
    """/dev/kvm can open on a CPU that cannot run a guest."""
    flags = Path("/proc/cpuinfo").read_text()
    return (bool(re.search(r"\b(vmx|svm)\b", flags))
            and os.access("/dev/kvm", os.R_OK | os.W_OK))


def tsc_option() -> str:
    """Guests read the host's TSC, and on a busy host they miscalibrate it."""
    cpus = Path("/proc/cpuinfo").read_text()
    # On x86, BogoMIPS are twice the TSC's frequency in MHz.
    bogomips = float(re.findall(r"^bogomips\s*: (.+)", cpus, re.MULTILINE)[0])
    return f"tsc_early_khz={round(bogomips * 500)}"


def quoted(path: Path) -> str:
    """A path as the value of a QEMU option."""
    return str(path).replace(",", ",,")


@dataclass(frozen=True)
class Guest:
    node: Node
    kernel: Kernel
    stack: str
    stock_modules: list[str]
    guids: list[int]  # one for each adapter
    card: Card
    machine: Machine
    cpus: int
    plugins: list[str]
    capture: Path | None
    systemd: bool
    keeps_disk: bool  # and can reboot by itself
    root: Path | None  # with modules of its own
    packages: list[str]
    kernel_args: list[str]
    qemu_args: list[str]
    vfio_user: bool
    start_scripts: list[str]  # run after each boot that the lab starts

    @property
    def number(self) -> int:
        return NODES.index(self.node.name) + 1

    @property
    def cables(self) -> int:
        return len(self.guids) * self.machine.ports

    @property
    def runs_linux(self) -> bool:
        return self.stack != "ipxe"

    def root_image(self) -> Path:
        return self.root or rootfs.image(self.packages)

    def accelerator(self, model: Path) -> list[str]:
        if not self.plugins:
            return ["-accel", "kvm"] * kvm_works() + ["-accel", "tcg"]
        options = ["-accel", "tcg,thread=single"]
        for name in self.plugins:
            options += ["-plugin", f"{quoted(model / name)}.so,"
                                   f"to={self.node.name}.{name}"]
        return options

    def adapters(self, cables: list[int]) -> list[str]:
        options = []
        for number, guid in enumerate(self.guids, 1):
            slot, place = self.machine.slot(self.card, number)
            adapter = (f"infinihost,id={adapter_id(number)},{place},"
                       f"{self.card.properties()},guid={guid:#x}")
            for port in range(1, self.machine.ports + 1):
                adapter += f",cable{port}={cables.pop(0)}"
            if self.capture and number == 1:
                adapter += f",capture1={quoted(self.capture)}"
            options += [*slot, "-device", adapter]
        return options

    def served_adapters(self) -> list[str]:
        options = list(SHARED_MEMORY)
        for number in range(1, len(self.guids) + 1):
            slot, place = self.machine.slot(self.card, number)
            options += [*slot, "-device", json.dumps({
                "driver": "vfio-user-pci", "id": adapter_id(number),
                "bus": place.removeprefix("bus="),
                "socket": {"type": "unix",
                           "path": f"{self.node.name}.adapter{number}"}})]
        return options

    def command_line(self, names: Sequence[str]) -> str:
        return " ".join((
            KERNEL_OPTIONS, tsc_option(), *self.machine.kernel_options(),
            f"LAB_NODE={self.node.name}", f"LAB_ADDRESS=192.0.2.{self.number}",
            f"LAB_HOSTS={','.join(names)}", *[SYSTEMD_OPTIONS] * self.systemd,
            *["LAB_KEEP_DISK=1"] * self.keeps_disk, *self.kernel_args))

    def linux_options(self, names: Sequence[str], ethernet: int,
                      agent: int) -> list[str]:
        name = self.node.name
        disk = "if=virtio,format=raw,readonly=on,file="
        changes = f"if=virtio,format=raw,cache=unsafe,file={name}.changes"

        return [
            "-append", self.command_line(names),
            "-drive", disk + quoted(self.root_image()),
            "-drive", f"{disk}{name}.modules",
            *(("-drive", changes) if self.keeps_disk else ("-no-reboot",)),
            "-virtfs", "local,path=share,mount_tag=share,security_model=none",
            "-netdev", f"dgram,id=ethernet,local.type=fd,local.str={ethernet}",
            "-device", "virtio-net-pci,netdev=ethernet,romfile=,"
                       f"mac=52:54:00:00:00:{self.number:02x}",
            "-chardev", f"socket,id=agent,fd={agent}",
            *AGENT_DEVICE,
            "-device", "virtserialport,chardev=agent",
            "-device", "virtio-rng-pci"]

    def qemu_command(self, model: Path, names: Sequence[str], ethernet: int,
                     agent: int, *cables: int) -> list[str | Path]:
        name = self.node.name
        listening = "server=on,wait=off"

        return [
            qemu.STOCK_EXECUTABLE if self.vfio_user else qemu.executable(),
            "-name", name, "-nodefaults", "-no-user-config",
            "-display", "none",
            "-L", "/usr/share/seabios", "-L", "/usr/share/qemu",
            "-machine", "q35,sata=off,smbus=off", *self.accelerator(model),
            "-cpu", CPU_MODEL, "-smp", str(self.cpus), "-m", MEMORY,
            "-kernel", self.kernel.image, "-initrd", f"{name}.initramfs",
            *self.machine.options(),
            "-chardev", f"socket,id=console,path={name}.terminal,{listening},"
                        f"logfile={name}.console",
            "-serial", "chardev:console",
            "-qmp", f"unix:{name}.monitor,{listening}",
            "-gdb", f"unix:{name}.gdb,{listening}",
            *(self.linux_options(names, ethernet, agent) if self.runs_linux
              else BIOS_ON_SERIAL),
            *(self.served_adapters() if self.vfio_user
              else self.adapters(list(cables))),
            *self.qemu_args,
        ]
