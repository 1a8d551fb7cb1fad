# SPDX-License-Identifier: GPL-2.0
"""Starting, rebooting and stopping a lab's guests."""

import socket
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from . import disks, ipxe, qemu, record, wiring
from .guest import MAX_ADAPTERS, NODES, Guest
from .host import REPO, KernelError, LabError, locked, need_packages, run, say
from .node import Node, Rebooted, socket_address
from .processes import Processes

# The disk for a guest's changes, a sparse file
CHANGES_SIZE = "4G"
# The debug kernel takes 25 s on an idle core, and over 300 s on a busy host.
BOOT_SECONDS = 900
BOOT_ID = "cat /proc/sys/kernel/random/boot_id"

LOGS = ("console", "model", "count", "profile")
WORKING_FILES = ("exec", "monitor", "terminal", "gdb", "modules", "initramfs",
                 "changes", "so", *(f"{name}{number + 1}"
                                    for name in ("cable", "adapter", "control")
                                    for number in range(2 * MAX_ADAPTERS)))


class StartError(LabError):
    """A guest has booted, but its driver or its OpenSM does not start."""


def remove_files(folder: Path, *suffixes: str) -> None:
    for path in (*folder.glob("switch.port*"), folder / record.NAME,
                 *(Node(folder, name).file(suffix)
                   for name in NODES for suffix in suffixes)):
        path.unlink(missing_ok=True)


def prepare(guest: Guest, target: Guest) -> None:
    node = guest.node
    node.file("console").touch()
    if not guest.runs_linux:
        node.file("initramfs").write_text(ipxe.script(target.guids[0]))
        return
    guest.root_image()
    if guest.root:
        disks.build_empty_disk(node.file("modules"))
    else:
        disks.provide_module_disk(guest.kernel, guest.stack,
                                  guest.stock_modules, node.file("modules"))
    disks.build_initramfs(guest.kernel, node.file("initramfs"))
    if guest.keeps_disk:
        run("mkfs.ext4", "-q", node.file("changes"), CHANGES_SIZE)


def start_server(node: Node, module: str, served: socket.socket,
                 suffix: str) -> None:
    """Start one of the modules here that offer a socket to callers."""
    with socket.socket(socket.AF_UNIX) as listener:
        with socket_address(node.file(suffix)) as address:
            listener.bind(address)
        listener.listen()
        ends = (served.fileno(), listener.fileno())
        Processes(node.folder).start(
            ["python3", "-m", f"iblab.{module}", *map(str, ends)],
            node.file("model"), ends, PYTHONPATH=str(REPO / "tools/lab"))


def launch(guest: Guest, model: Path, names: list[str],
           cables: list[socket.socket], ethernet: socket.socket) -> None:
    node = guest.node
    environment = {}
    if not guest.vfio_user:
        # LD_PRELOAD would split a path at its spaces and colons.
        node.file("so").symlink_to(model / "infinihost.so")
        environment["LD_PRELOAD"] = f"./{node.file('so').name}"
    inside, outside = socket.socketpair()
    with inside, outside:
        ends = [end.fileno() for end in (ethernet, inside, *cables)]
        Processes(node.folder).start(guest.qemu_command(model, names, *ends),
                                     node.file("model"), ends, **environment)
        if guest.runs_linux:
            start_server(node, "relay", outside, "exec")


def serve_adapters(guests: list[Guest], model: Path, has_switch: bool) -> None:
    """Start a vfio-user server for each adapter."""
    target = guests[0]
    if has_switch:
        cables = [f"--cable={name}" for name in wiring.start_switch(
            target.node.folder, model, sum(guest.cables for guest in guests))]
    else:
        cables = [f"--{option}=target.cable{number + 1}"
                  for option in ("cable-listen", "cable")
                  for number in range(target.cables)]
    for guest in guests:
        for number, guid in enumerate(guest.guids, 1):
            wiring.start_listener(
                [model / "hcasim-server", f"--hca={guest.card.chip}",
                 f"--guid={guid:x}", f"--quirks={','.join(guest.card.quirks)}",
                 *(cables.pop(0) for _ in range(guest.machine.ports)),
                 f"--control={guest.node.name}.control{number}",
                 f"{guest.node.name}.adapter{number}"],
                guest.node.file("model"))


def launch_all(guests: list[Guest], model: Path, back_to_back: bool) -> None:
    target = guests[0]
    folder = target.node.folder
    # A target that is alone still has a cable, and a name for its far end.
    names = list(NODES[:max(len(guests), 2)])
    ports = sum(guest.cables for guest in guests)
    has_switch = len(guests) > 1 and ports > 2 and not back_to_back

    cables: list[socket.socket] = []
    loose: list[socket.socket] = []
    if target.vfio_user:
        serve_adapters(guests, model, has_switch)
    elif has_switch:
        cables = [wiring.plug_into(folder / name)
                  for name in wiring.start_switch(folder, model, ports)]
    else:
        cables, loose = wiring.bare_cables(target.cables)
        if len(guests) > 1:
            cables, loose = cables + loose, []
    links = wiring.ethernet(folder, len(names))

    with ExitStack() as ends:
        for end in (*cables, *loose, *links):
            ends.enter_context(end)
        for guest, link in zip(guests, links):
            launch(guest, model, names, cables[:guest.cables], link)
            del cables[:guest.cables]
        for number, end in enumerate(loose, 1):
            start_server(target.node, "loose_end", end, f"cable{number}")


def wait_for_boot(node: Node) -> None:
    try:
        node.shell_output("true", BOOT_SECONDS)
    except LabError as error:
        # With a silent console, it is QEMU that did not start.
        if node.console() or not node.model_log():
            raise KernelError(error) from None
        raise


def start(node: Node, scripts: list[str]) -> None:
    try:
        if scripts:
            node.shell_output(" && ".join(scripts), BOOT_SECONDS)
    except LabError as error:
        raise StartError(f"{error}\n{node.last_words()}") from None


def refuse_if_up(folder: Path) -> None:
    if Processes(folder).alive():
        raise LabError(f"a lab is already up in {folder}; stop it with "
                       "'lab down', or set LAB_DIR to another folder")


def up(guests: list[Guest], back_to_back: bool) -> None:
    target = guests[0]
    folder = target.node.folder
    processes = Processes(folder)
    (folder / "share").mkdir(parents=True, exist_ok=True)

    with locked(processes.record):
        refuse_if_up(folder)
        if target.vfio_user:
            need_packages("qemu")
        model = qemu.server_dir() if target.vfio_user else qemu.model_dir()
        (folder / wiring.LOG).unlink(missing_ok=True)
        remove_files(folder, *LOGS, *WORKING_FILES)
        for guest in guests:
            prepare(guest, target)
        record.write(folder, guests)

        say("booting " + ", ".join(f"{guest.node.name} ({guest.stack})"
                                   for guest in guests))
        try:
            launch_all(guests, model, back_to_back)
            # The subnet manager's node comes last, and finds the others ready.
            for guest in (*guests[2:], *guests[1:2], target):
                if guest.runs_linux:
                    wait_for_boot(guest.node)
                start(guest.node, guest.start_scripts)
        except BaseException:
            processes.stop()
            raise


def reboot_from_inside(node: Node, has_systemd: bool) -> None:
    old, deadline = node.shell_output(BOOT_ID), time.monotonic() + BOOT_SECONDS
    with suppress(LabError):
        node.shell_output("systemctl reboot" if has_systemd else
                          "sync; systemctl reboot --force --force",
                          BOOT_SECONDS)
    # While systemd stops its services, a command may run, die or be lost.
    while time.monotonic() < deadline:
        printed = bytearray()
        with suppress(Rebooted):
            node.execute(BOOT_ID.split(), bytes, printed.extend, bytes,
                         BOOT_SECONDS)
        if printed and printed.decode() != old:
            return
    raise LabError(f"the {node.name} does not reboot:\n{node.last_words()}")


def reboot(node: Node, hard: bool) -> None:
    guest = record.read_node(node)
    if guest.stack == "ipxe":
        node.monitor("system_reset")
        return
    node.monitor("set-action", reboot="reset")
    try:
        if hard:
            node.monitor("system_reset")
            node.monitor("cont")
            with suppress(Rebooted):
                node.shell_output("true", BOOT_SECONDS)
        else:
            reboot_from_inside(node, guest.systemd)
        start(node, guest.start_scripts)
    finally:
        if not guest.keeps_disk:
            node.monitor("set-action", reboot="shutdown")


def down(folder: Path) -> None:
    """Stop the lab.  Its logs and its shared folder stay."""
    processes = Processes(folder)
    if not folder.is_dir():
        return
    with locked(processes.record):
        processes.stop()
        remove_files(folder, *WORKING_FILES)
