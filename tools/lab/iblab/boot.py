# SPDX-License-Identifier: GPL-2.0
"""Starting and stopping a lab."""

import os
import re
import socket
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from . import kernel, qemu, rootfs, wiring
from .hardware import Card, Machine
from .host import REPO, LabError, locked, run, say
from .node import Node, adapter_id, socket_address
from .processes import Processes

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
# The disk for a persistent guest's changes, a sparse file
CHANGES_SIZE = "4G"
# The debug kernel takes 25 s on an idle core, and over 300 s on a busy host.
BOOT_SECONDS = 900

LOGS = ("console", "model", "count", "profile")
WORKING_FILES = ("exec", "monitor", "modules", "initramfs", "changes", "so",
                 *(f"cable{n + 1}" for n in range(2 * MAX_ADAPTERS)))

# Instruction counts depend on the CPU model, and on the clock source.
CPU_MODEL = "Nehalem"
KERNEL_OPTIONS = ("console=ttyS0 loglevel=5 panic=-1 mitigations=off "
                  "tsc=reliable no_timer_check ipv6.disable_ipv6=1 "
                  # QEMU translates a program again for each new address.
                  "norandmaps")

SYSTEMD_OPTIONS = "LAB_INIT=systemd systemd.wants=lab-agent.service"

START_INITIATOR = "modprobe -a ib_mthca ib_umad ib_uverbs ib_srp sd_mod sg"
START_SM = "opensm --daemon --sweep 1"


@dataclass(frozen=True)
class Guest:
    node: Node
    kernel: kernel.Kernel
    stack: str
    stock_modules: list[str]
    guids: list[int]  # one for each adapter
    card: Card
    machine: Machine
    cpus: int
    plugins: list[str]
    capture: Path | None
    systemd: bool
    persistent: bool  # keeps its changes on a disk, and can reboot
    root: Path | None  # with modules of its own

    @property
    def number(self) -> int:
        return NODES.index(self.node.name) + 1

    @property
    def cables(self) -> int:
        return len(self.guids) * self.machine.ports


def kvm_works() -> bool:
    """/dev/kvm can open on a CPU that cannot run a guest."""
    flags = Path("/proc/cpuinfo").read_text()
    return (bool(re.search(r"\b(vmx|svm)\b", flags))
            and os.access("/dev/kvm", os.R_OK | os.W_OK))


def quoted(path: Path) -> str:
    """A path as the value of a QEMU option."""
    return str(path).replace(",", ",,")


def accelerator(guest: Guest, model: Path) -> list[str]:
    if not guest.plugins:
        return ["-accel", "kvm"] * kvm_works() + ["-accel", "tcg"]
    options = ["-accel", "tcg,thread=single"]
    for name in guest.plugins:
        options += ["-plugin",
                    f"{quoted(model / name)}.so,to={guest.node.name}.{name}"]
    return options


def adapters(guest: Guest, cables: list[int]) -> list[str]:
    options = []
    for number, guid in enumerate(guest.guids, 1):
        slot, place = guest.machine.slot(guest.card, number)
        adapter = (f"infinihost,id={adapter_id(number)},{place},"
                   f"{guest.card.properties()},guid={guid:#x}")
        for port in range(1, guest.machine.ports + 1):
            adapter += f",cable{port}={cables.pop(0)}"
        if guest.capture and number == 1:
            adapter += f",capture1={quoted(guest.capture)}"
        options += [*slot, "-device", adapter]
    return options


def persistence(guest: Guest) -> list[str]:
    if not guest.persistent:
        return ["-no-reboot"]
    return ["-drive", "if=virtio,format=raw,cache=unsafe,"
                      f"file={guest.node.name}.changes"]


def qemu_command(guest: Guest, model: Path, names: list[str], ethernet: int,
                 agent: int, *cables: int) -> list[str | Path]:
    name = guest.node.name
    disk = "if=virtio,format=raw,readonly=on,file="
    command_line = [KERNEL_OPTIONS, *guest.machine.kernel_options(),
                    f"LAB_NODE={name}", f"LAB_ADDRESS=192.0.2.{guest.number}",
                    f"LAB_HOSTS={','.join(names)}",
                    *[SYSTEMD_OPTIONS] * guest.systemd,
                    *["LAB_PERSISTENT=1"] * guest.persistent]

    return [
        qemu.executable(), "-name", name, "-nodefaults", "-no-user-config",
        "-display", "none",
        "-L", "/usr/share/seabios", "-L", "/usr/share/qemu",
        "-machine", "q35,sata=off,smbus=off", *accelerator(guest, model),
        "-cpu", CPU_MODEL, "-smp", str(guest.cpus), "-m", MEMORY,
        "-kernel", guest.kernel.image, "-initrd", f"{name}.initramfs",
        "-append", " ".join(command_line), *guest.machine.options(),
        "-serial", f"file:{name}.console",
        "-qmp", f"unix:{name}.monitor,server=on,wait=off",
        "-drive", disk + quoted(guest.root or rootfs.image()),
        "-drive", f"{disk}{name}.modules", *persistence(guest),
        "-virtfs", "local,path=share,mount_tag=share,security_model=none",
        "-netdev", f"dgram,id=ethernet,local.type=fd,local.str={ethernet}",
        "-device", "virtio-net-pci,netdev=ethernet,romfile=,"
                   f"mac=52:54:00:00:00:{guest.number:02x}",
        "-chardev", f"socket,id=agent,fd={agent}",
        "-device", "virtio-serial-pci,max_ports=2",
        "-device", "virtserialport,chardev=agent",
        "-device", "virtio-rng-pci",
        *adapters(guest, list(cables)),
    ]


def remove_files(node: Node, *suffixes: str) -> None:
    for suffix in suffixes:
        node.file(suffix).unlink(missing_ok=True)


def prepare(guest: Guest) -> None:
    node = guest.node
    node.file("console").touch()
    if guest.root:
        kernel.build_empty_disk(node.file("modules"))
    else:
        kernel.provide_module_disk(guest.kernel, guest.stack,
                                   guest.stock_modules, node.file("modules"))
    kernel.build_initramfs(guest.kernel, node.file("initramfs"))
    if guest.persistent:
        run("/sbin/mkfs.ext4", "-q", node.file("changes"), CHANGES_SIZE)


def start_server(node: Node, module: str, served: socket.socket,
                 suffix: str) -> None:
    """Start one of the modules here that offer a socket to callers."""
    with socket.socket(socket.AF_UNIX) as listener:
        with socket_address(node.file(suffix)) as address:
            listener.bind(address)
        listener.listen()
        ends = (served.fileno(), listener.fileno())
        Processes(node.folder).start(
            ["/usr/bin/python3", "-m", f"iblab.{module}", *map(str, ends)],
            node.file("model"), ends, PYTHONPATH=str(REPO / "tools/lab"))


def launch(guest: Guest, model: Path, names: list[str],
           cables: list[socket.socket], ethernet: socket.socket) -> None:
    node = guest.node
    processes = Processes(node.folder)
    inside, outside = socket.socketpair()
    with inside, outside:
        ends = [end.fileno() for end in (ethernet, inside, *cables)]
        # LD_PRELOAD would split a path at its spaces and colons.
        library = node.file("so")
        library.symlink_to(model / "infinihost.so")
        processes.start(qemu_command(guest, model, names, *ends),
                        node.file("model"), ends,
                        LD_PRELOAD=f"./{library.name}")
        start_server(node, "relay", outside, "exec")


def launch_all(guests: list[Guest], model: Path, back_to_back: bool) -> None:
    target = guests[0].node
    # A target that is alone still has a cable, and a name for its far end.
    names = list(NODES[:max(len(guests), 2)])
    ports = sum(guest.cables for guest in guests)
    with ExitStack() as ends:
        loose: list[socket.socket] = []
        if back_to_back:
            near, far = wiring.bare_cables(guests[0].cables)
            cables = near + far
        elif len(guests) > 1:
            cables = wiring.infiniband(target.folder, model, ports)
        else:
            cables, loose = wiring.bare_cables(ports)
        links = wiring.ethernet(target.folder, len(names))
        for end in (*cables, *loose, *links):
            ends.enter_context(end)
        for guest, link in zip(guests, links):
            launch(guest, model, names,
                   [cables.pop(0) for _ in range(guest.cables)], link)
        for number, end in enumerate(loose, 1):
            start_server(target, "loose_end", end, f"cable{number}")


def run_at_boot(node: Node, script: str) -> None:
    output = bytearray()
    if node.execute(["sh", "-c", script], bytes, output.extend, output.extend,
                    BOOT_SECONDS):
        raise LabError(f"'{script}' failed on the {node.name}:\n"
                       f"{output.decode(errors='replace')}{node.last_words()}")


def up(target: Guest, initiators: list[Guest], subnet_manager: bool,
       back_to_back: bool) -> None:
    folder = target.node.folder
    processes = Processes(folder)
    (folder / "share").mkdir(parents=True, exist_ok=True)

    with locked(processes.record):
        if processes.alive():
            raise LabError(f"a lab is already up in {folder}; stop it with "
                           "'lab down', or set LAB_DIR to another folder")
        model = qemu.model_dir()
        rootfs.image()
        guests = [target, *initiators]
        (folder / wiring.LOG).unlink(missing_ok=True)
        for name in NODES:
            remove_files(Node(folder, name), *LOGS, *WORKING_FILES)
        for guest in guests:
            prepare(guest)

        say("booting " + ", ".join(f"{guest.node.name} ({guest.stack})"
                                   for guest in guests))
        try:
            launch_all(guests, model, back_to_back)
            for initiator in initiators:
                run_at_boot(initiator.node,
                            "true" if initiator.systemd else START_INITIATOR)
            if initiators and subnet_manager:
                run_at_boot(initiators[0].node, START_SM)
            run_at_boot(target.node, "true")
        except BaseException:
            processes.stop()
            raise


def down(folder: Path) -> None:
    """Stop the lab.  Its logs and its shared folder stay."""
    processes = Processes(folder)
    if not folder.is_dir():
        return
    with locked(processes.record):
        processes.stop()
        for name in NODES:
            remove_files(Node(folder, name), *WORKING_FILES)
