# SPDX-License-Identifier: GPL-2.0
"""The commands of tools/lab/lab."""

import argparse
import json
import os
import re
import signal
import termios
import tty
from itertools import pairwise
from pathlib import Path
from typing import Callable

from . import boot, debian, hardware, kernel, profile, protocol, qemu, wiring
from .host import REPO, LabError, say
from .node import Node

# Kept apart from the statuses that commands in a guest commonly return.
EXEC_FAILED = 125
MAX_CPUS = 64
KERNELS = {"debian": kernel.debian_kernel, "debug": kernel.debug_kernel}


def lab_dir() -> Path:
    return Path(os.environ.get("LAB_DIR") or REPO / "build/lab").resolve()


def guid_option(text: str) -> tuple[str, int]:
    node, _, digits = text.partition("=")
    try:
        guid = int(digits.replace(":", ""), 16)
    except ValueError:
        guid = 0
    if node not in boot.NODES or not 0 < guid < 2**64:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not target=HEX, initiator=HEX, initiator2=HEX or "
            "the like, with a 64-bit GUID other than zero")
    return node, guid


def pci_id_option(text: str) -> tuple[int, int]:
    digits = "(?:0x)?([0-9a-f]{4})"
    if not (match := re.fullmatch(f"{digits}:{digits}", text, re.IGNORECASE)):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a vendor and a device in hex, as in 1867:5e8c")
    return int(match[1], 16), int(match[2], 16)


def firmware_option(text: str) -> str:
    if (not re.fullmatch(r"[0-9]+\.[0-9]+\.[0-9]+", text)
            or max(map(int, text.split("."))) > 0xffff):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not three numbers up to 65535, as in 1.0.800")
    return text


def number_up_to(limit: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or not 1 <= int(text) <= limit:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a number from 1 to {limit}")
        return int(text)

    return number


def assign_guids(options: argparse.Namespace) -> dict[str, list[int]]:
    """For each node, the GUIDs of its adapters."""
    step = boot.GUIDS_PER_ADAPTER
    first = boot.DEFAULT_GUIDS | dict(options.guid)
    guids = {name: [first[name]]
             for name in boot.NODES[:1 + options.initiators]}
    guids["target"] += [first["target"] + step * index
                        for index in range(1, options.adapters)]
    for name, _ in options.guid:
        if name not in guids:
            raise LabError(f"--guid names {name}, which needs --initiators "
                           f"{boot.NODES.index(name)}")

    used = sorted(guid for node in guids.values() for guid in node)
    if any(high - low < step for low, high in pairwise([*used, 2**64])):
        raise LabError(f"the adapters' GUIDs must be at least {step} apart, "
                       "and as far below 2^64, because each adapter also uses "
                       "the next three")
    has_switch = len(used) > 2 or (options.ports > 1
                                   and not options.back_to_back)
    if has_switch and any(0 <= wiring.SWITCH_GUID - guid < step
                          for guid in used):
        raise LabError(f"the GUID {wiring.SWITCH_GUID:#018x} is the switch's")
    return guids


def check_up_options(options: argparse.Namespace) -> None:
    if bool(options.kernel_image) != bool(options.module_tree):
        raise LabError("--kernel-image and --module-tree go together")
    if options.kernel_image and options.target:
        raise LabError("--target does not go with --kernel-image, which "
                       "brings its own stack")
    if options.kernel_image and options.kernel != "debian":
        raise LabError("--kernel does not go with --kernel-image")
    if options.stock_module and "mixed" not in (options.target,
                                                options.initiator):
        raise LabError("--stock-module needs a node on the mixed stack")
    if options.initiator == "none" and options.initiators > 1:
        raise LabError("--initiator none leaves the cables bare, so it does "
                       "not go with --initiators")
    if options.ports > 1 and options.hca == "sinai":
        raise LabError("sinai has one port; --ports 2 needs another --hca")
    if options.back_to_back and (options.initiator == "none"
                                 or options.initiators > 1
                                 or options.adapters > 1):
        raise LabError("--back-to-back needs one initiator and one adapter")
    if options.persistent and (options.root or options.kernel_image
                               or options.kernel != "debian"):
        raise LabError("--persistent needs the lab's own root and Debian's "
                       "kernel")
    if options.hidden_memory and options.hca not in hardware.WITH_MEMORY:
        raise LabError(f"{options.hca} has no on-board memory to hide; use "
                       f"--hca {' or '.join(hardware.WITH_MEMORY)}")
    if options.profile and options.cpus > 1:
        raise LabError("--profile needs one CPU")
    if options.root and not options.root.is_file():
        raise LabError(f"the root file system {options.root} does not exist")
    if options.capture and not options.capture.parent.is_dir():
        raise LabError(f"cannot capture to {options.capture}: its folder "
                       "does not exist")


def up(options: argparse.Namespace) -> int:
    check_up_options(options)
    guids = assign_guids(options)
    card = hardware.Card(options.hca, options.hidden_memory, options.pci_id,
                         options.firmware)
    machine = hardware.Machine(options.ports, options.iommu,
                               options.high_addresses)
    initiator_machine = hardware.Machine(
        options.ports if options.back_to_back else 1)

    def guest(name: str, image: kernel.Kernel, stack: str,
              capture: Path | None) -> boot.Guest:
        return boot.Guest(
            Node(lab_dir(), name), image, stack,
            options.stock_module if stack == "mixed" else [], guids[name],
            card, machine if name == "target" else initiator_machine,
            options.cpus, ["count"] * options.count
            + ["profile"] * (options.profile and name == "target"),
            capture.resolve() if capture else None,
            options.persistent or (options.systemd and name == "target"),
            options.persistent,
            options.root.resolve() if options.root and name == "target"
            else None)

    if options.kernel_image:
        image = kernel.given_kernel(options.kernel_image, options.module_tree)
        stack = "given"
    else:
        image, stack = KERNELS[options.kernel](), options.target or "own"
    initiators = [guest(name, kernel.debian_kernel(), options.initiator, None)
                  for name in boot.INITIATORS[:options.initiators]
                  if options.initiator != "none"]
    boot.up(guest("target", image, stack, options.capture), initiators,
            subnet_manager=not (options.no_sm or options.persistent),
            back_to_back=options.back_to_back)
    return 0


def down(options: argparse.Namespace) -> int:
    boot.down(lab_dir())
    return 0


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data):]


def read_stdin() -> bytes:
    try:
        return os.read(0, protocol.CHUNK)
    except OSError:
        return b""


def attach(name: str, words: list[str], kind: int = protocol.RUN) -> int:
    return Node(lab_dir(), name).execute(
        words, read_stdin, lambda data: write_all(1, data),
        lambda data: write_all(2, data), kind=kind)


def execute(options: argparse.Namespace) -> int:
    if not options.words:
        raise LabError("no command given; usage: lab exec NODE -- CMD...")
    return attach(options.node, options.words)


def shell(options: argparse.Namespace) -> int:
    if not os.isatty(0):
        return attach(options.node, ["bash", "-l"])
    columns, rows = os.get_terminal_size(0)
    settings = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSADRAIN)
    try:
        return attach(options.node, [str(rows), str(columns)], protocol.SHELL)
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, settings)


def log(options: argparse.Namespace) -> int:
    node = Node(lab_dir(), options.node)
    text = node.model_log() if options.model else node.console()
    write_all(1, text.encode())
    return 0


def counters(options: argparse.Namespace) -> int:
    node = Node(lab_dir(), options.node, options.adapter)
    print(json.dumps(node.counters()))
    return 0


def profile_target(options: argparse.Namespace) -> int:
    if not options.words:
        raise LabError("no command given; usage: lab profile NODE -- CMD...")
    with profile.recording(Node(lab_dir(), "target")) as costs:
        status = attach(options.node, options.words)
    print(profile.report(costs, options.lines))
    return status


def fault(options: argparse.Namespace) -> int:
    node = Node(lab_dir(), options.node, options.adapter)
    node.fault(options.name, options.argument)
    return 0


def path(options: argparse.Namespace) -> int:
    folders: dict[str, Callable[[], Path]] = {
        "headers": debian.headers_dir,
        "qemu": qemu.qemu_dir,
        "share": lambda: lab_dir() / "share",
    }
    print(folders[options.name]())
    return 0


def add_up_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--target", choices=("own", "mixed", "stock"),
        help="the target's stack (default: own)")
    add("--initiator", choices=("stock", "mixed", "none"), default="stock",
        help="the initiators' stack (default: stock); none leaves the cable "
        "to a scripted peer")
    add("--initiators", type=number_up_to(boot.MAX_INITIATORS), default=1,
        metavar="N", help="initiators; more than one brings a switch")
    add("--adapters", type=number_up_to(boot.MAX_ADAPTERS), default=1,
        metavar="N", help="the target's adapters; more than one brings a "
        "switch")
    add("--stock-module", action="append", default=[],
        choices=("ib_mthca", "ib_srpt"),
        help="on mixed, Debian's module in place of ours; may be repeated")
    add("--hca", choices=hardware.CHIPS, default="sinai",
        help="every node's adapter (default: sinai)")
    add("--hidden-memory", action="store_true",
        help="give the adapters' on-board memory no BAR")
    add("--pci-id", type=pci_id_option, metavar="VENDOR:DEVICE",
        help="the adapters' PCI identity")
    add("--firmware", type=firmware_option, metavar="X.Y.Z",
        help="the version that the adapters report")
    add("--ports", type=number_up_to(2), default=1, metavar="N",
        help="cabled ports on each of the target's adapters; 2 brings a "
        "switch")
    add("--back-to-back", action="store_true",
        help="no switch: cable each of the target's ports to the same port "
        "of the initiator")
    add("--iommu", action="store_true",
        help="put the target's adapters behind a strict IOMMU")
    add("--high-addresses", action="store_true",
        help="put the target's BARs and most of its memory above 4 GiB")
    add("--kernel", choices=KERNELS, default="debian",
        help="the target's kernel")
    add("--kernel-image", type=Path, metavar="FILE",
        help="boot the target on this kernel instead")
    add("--module-tree", type=Path, metavar="DIR",
        help="where the modules of that kernel are installed")
    add("--root", type=Path, metavar="FILE",
        help="the target's root, a squashfs that brings its own modules")
    add("--guid", action="append", default=[], type=guid_option,
        metavar="NODE=HEX", help="a node GUID; may be repeated")
    add("--cpus", type=number_up_to(MAX_CPUS), default=1, metavar="N",
        help="CPUs in each guest (default: 1)")
    add("--count", action="store_true", help="count the guests' instructions")
    add("--profile", action="store_true",
        help="prepare the target for 'lab profile'")
    add("--no-sm", action="store_true", help="do not start OpenSM")
    add("--systemd", action="store_true",
        help="boot the target with systemd and udev, after copying the "
             "lab's share/etc over its /etc")
    add("--persistent", action="store_true",
        help="boot every guest as --systemd does the target, and let it "
        "reboot with its changes; the lab starts no OpenSM")
    add("--capture", type=Path, metavar="FILE",
        help="record the target's first cable in a pcap file")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lab", description="Guests joined by modelled InfiniBand "
        "adapters.  LAB_DIR selects the lab (default: build/lab).")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    commands = {}
    for name, action, summary in (
            ("up", up, "build what is stale and boot the nodes"),
            ("exec", execute, "run a command as root in a guest"),
            ("shell", shell, "open a shell in a guest"),
            ("log", log, "print a guest's console so far"),
            ("counters", counters, "print an adapter's counters as JSON"),
            ("profile", profile_target, "run a command in a guest, and list "
             "what the target's kernel executed meanwhile"),
            ("fault", fault, "inject a fault into an adapter"),
            ("path", path, "print where something is on the host"),
            ("down", down, "stop this lab")):
        commands[name] = subparsers.add_parser(name, help=summary,
                                               description=summary)
        commands[name].set_defaults(action=action)

    add_up_options(commands["up"])
    for name in ("exec", "shell", "log", "counters", "profile", "fault"):
        commands[name].add_argument("node", choices=boot.NODES,
                                    metavar="NODE", help="target, initiator, "
                                    "initiator2 and so on")
    for name in ("counters", "fault"):
        commands[name].add_argument(
            "--adapter", type=number_up_to(boot.MAX_ADAPTERS), metavar="N",
            help="which of the node's adapters (default: the first)")
    for name in ("exec", "profile"):
        commands[name].add_argument("words", nargs=argparse.REMAINDER,
                                    metavar="-- CMD...")
    commands["profile"].add_argument(
        "--lines", type=number_up_to(100_000), default=30, metavar="N",
        help="functions to list (default: 30)")
    commands["log"].add_argument("--model", action="store_true",
                                 help="print the model's messages instead")
    commands["fault"].add_argument(
        "name", help="fail-command N|NAME, hang-command N|NAME, log-commands, "
        "catastrophic, hold-completions, release-completions, lose-flushes N, "
        "link-down, link-up, drop-packets N, duplicate-packets N, no-msix, "
        "limit-vectors N, no-intx, no-srq, freeze, thaw, vanish, "
        "pci-error correctable|nonfatal|fatal or clear")
    commands["fault"].add_argument("argument", nargs="?")
    commands["path"].add_argument("name", choices=("headers", "qemu", "share"))
    return parser


def main() -> int:
    options = build_parser().parse_args()
    # So that a lab that is half up is stopped, as on an interrupt.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status: int = options.action(options)
        return status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except (LabError, OSError) as error:
        say(str(error))
        return EXEC_FAILED if options.action in (execute, shell) else 1
