# SPDX-License-Identifier: GPL-2.0
"""The options of `lab up` and `lab run`, and the lab that they describe."""

import argparse
import re
import shlex
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Callable

from . import hardware, ipxe, kernel, linux, wiring
from .guest import (DEFAULT_GUIDS, GUIDS_PER_ADAPTER, INITIATORS, MAX_ADAPTERS,
                    MAX_INITIATORS, NODES, START_INITIATOR, START_SM, Guest)
from .host import LabError
from .node import Node

MAX_CPUS = 64


def guid_option(text: str) -> tuple[str, int]:
    node, _, digits = text.partition("=")
    try:
        guid = int(digits.replace(":", ""), 16)
    except ValueError:
        guid = 0
    if node not in NODES or not 0 < guid < 2**64:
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


def arguments_option(text: str) -> tuple[str | None, str]:
    """The node, if one is named, and its arguments"""
    node, _, rest = text.partition(":")
    try:
        shlex.split(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r}: {error}") from None
    return (node, rest) if node in NODES else (None, text)


def hca_option(text: str) -> tuple[str | None, str]:
    """The node, if one is named, and its adapter"""
    node, _, name = text.rpartition(":")
    chip = name.lower().replace("connectx-", "connectx")
    if chip not in hardware.CHIPS:
        raise argparse.ArgumentTypeError(
            f"there is no adapter {name!r}; take " + ", ".join(hardware.CHIPS))
    return node or None, chip


def packages_option(text: str) -> list[str]:
    names = text.replace(",", " ").split()
    if not names or not all(re.fullmatch(r"[a-z0-9][a-z0-9+.-]+", name)
                            for name in names):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a list of Debian packages, as in nvme-cli,tmux")
    return names


def quirks_option(text: str) -> list[str]:
    names = text.lower().replace("_", "-").replace(",", " ").split()
    for name in names or [text]:
        if name not in ("all", *hardware.QUIRKS):
            raise argparse.ArgumentTypeError(
                f"there is no quirk {name!r}; take all, or some of "
                + ", ".join(hardware.QUIRKS))
    return names


def path_option(text: str) -> Path:
    """The shell leaves the tilde of --option=~/path."""
    return Path(text).expanduser().resolve()


def assign_guids(options: argparse.Namespace) -> dict[str, list[int]]:
    """For each node, the GUIDs of its adapters."""
    step = GUIDS_PER_ADAPTER
    first = DEFAULT_GUIDS | dict(options.guid)
    guids = {name: [first[name]]
             for name in NODES[:1 + options.initiators]}
    guids["target"] += [first["target"] + step * index
                        for index in range(1, options.adapters)]
    for name, _ in options.guid:
        if name not in guids:
            raise LabError(f"--guid names {name}, which needs --initiators "
                           f"{NODES.index(name)}")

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


def names_of_nodes(options: argparse.Namespace) -> tuple[str, ...]:
    return NODES[:1 + options.initiators * (options.initiator != "none")]


def boots_tree(options: argparse.Namespace, name: str) -> bool:
    role = "target" if name == "target" else "initiators"
    return bool(options.linux) and (options.linux_on or "target") in (role,
                                                                      "all")


def check_kernel_options(options: argparse.Namespace) -> None:
    if bool(options.kernel_image) != bool(options.module_tree):
        raise LabError("--kernel-image and --module-tree go together")
    if options.kernel_image and options.target:
        raise LabError("--target does not go with --kernel-image, which "
                       "brings its own stack")
    if options.kernel_image and options.kernel != "debian":
        raise LabError("--kernel does not go with --kernel-image")
    if not options.linux and (options.linux_on or options.linux_config):
        raise LabError("--linux-on and --linux-config need --linux")
    if boots_tree(options, "target") and (options.kernel_image or options.root
                                          or options.kernel != "debian"):
        raise LabError("--linux gives the target its kernel, so --kernel, "
                       "--kernel-image and --root need --linux-on initiators")
    if options.linux_on == "initiators" and options.initiator == "none":
        raise LabError("--linux-on initiators needs an initiator")
    for fragment in options.linux_config:
        if not fragment.is_file():
            raise LabError(f"the file of options {fragment} does not exist")
    if (options.persistent or options.keep_disk) and (
            options.root or options.kernel_image or options.kernel == "debug"):
        raise LabError("--persistent and --keep-disk do not go with --root, "
                       "--kernel-image or the debug kernel")


def card_of(options: argparse.Namespace, name: str) -> hardware.Card:
    chips = dict(options.hca)
    return hardware.Card(chips.get(name, chips.get(None, "sinai")),
                         options.hidden_memory, options.pci_id,
                         options.firmware, tuple(options.quirks))


def check_card(options: argparse.Namespace, name: str) -> None:
    card, stack = card_of(options, name), stack_of(options, name)
    if stack == "ipxe" and card.chip not in ipxe.CHIPS:
        raise LabError(f"iPXE has no driver for {card.chip}; use --hca "
                       + " or ".join(ipxe.CHIPS))
    if (options.ports > 1 and card.chip == "sinai"
            and (name == "target" or options.back_to_back)):
        raise LabError("sinai has one port; --ports 2 needs another --hca")
    if card.hidden_memory and card.chip not in hardware.WITH_MEMORY:
        raise LabError(f"{card.chip} has no on-board memory to hide; use "
                       f"--hca {' or '.join(hardware.WITH_MEMORY)}")
    for quirk in card.quirks:
        if quirk not in ("all", *card.possible_quirks):
            raise LabError(f"{card.chip} has no quirk {quirk!r}; take all, "
                           "or some of " + ", ".join(card.possible_quirks))


def check_binding_options(options: argparse.Namespace) -> None:
    lacking = {"--hca tavor": "tavor" in dict(options.hca).values(),
               "--initiator none": options.initiator == "none",
               **{f"--{name}": getattr(options, name.replace("-", "_"))
                  for name in ("hidden-memory", "pci-id", "firmware", "iommu",
                               "high-addresses", "count", "profile",
                               "capture")}}
    for name, is_given in lacking.items():
        if is_given and options.binding == "vfio-user":
            raise LabError(f"{name} needs the in-process binding")


def check_ipxe_options(options: argparse.Namespace) -> None:
    if options.initiator == "ipxe" and boots_tree(options, INITIATORS[0]):
        raise LabError("--initiator ipxe boots no Linux tree")


def check(options: argparse.Namespace) -> None:
    check_ipxe_options(options)
    check_kernel_options(options)
    check_binding_options(options)
    for name, _ in (*options.kernel_args, *options.qemu_args):
        if name and name not in names_of_nodes(options):
            raise LabError(f"arguments are given for {name}, which this lab "
                           "does not have")
    for name, _ in options.hca:
        if name and name not in names_of_nodes(options):
            raise LabError(f"an adapter is given for {name}, which this lab "
                           "does not have")
    for name in names_of_nodes(options):
        check_card(options, name)
    if options.stock_module and "mixed" not in (options.target,
                                                options.initiator):
        raise LabError("--stock-module needs a node on the mixed stack")
    if options.initiator == "none" and options.initiators > 1:
        raise LabError("--initiator none leaves the cables bare, so it does "
                       "not go with --initiators")
    if options.back_to_back and (options.initiator == "none"
                                 or options.initiators > 1
                                 or options.adapters > 1):
        raise LabError("--back-to-back needs one initiator and one adapter")
    if options.profile and options.cpus > 1:
        raise LabError("--profile needs one CPU")
    if options.root and not options.root.is_file():
        raise LabError(f"the root file system {options.root} does not exist")
    if options.capture and not options.capture.parent.is_dir():
        raise LabError(f"cannot capture to {options.capture}: its folder "
                       "does not exist")


def stack_of(options: argparse.Namespace, name: str) -> str:
    if name != "target":
        return str(options.initiator)
    if options.kernel_image:
        return "given"
    # A patch to the tree's RDMA stack is not to go untested by mistake.
    return options.target or ("stock" if boots_tree(options, name) else "own")


def start_scripts(options: argparse.Namespace, name: str) -> list[str]:
    if name == "target" or options.persistent or options.initiator == "ipxe":
        return []
    manages = name == INITIATORS[0] and not options.no_sm
    return [START_INITIATOR.format(driver=card_of(options, name).driver),
            *[START_SM] * manages]


def guests(options: argparse.Namespace, folder: Path) -> list[Guest]:
    """The target first.  This builds their kernels."""
    check(options)
    guids = assign_guids(options)

    @cache
    def tree() -> kernel.Kernel:
        return kernel.built_kernel(str(options.linux), linux.tree_build(
            options.linux, options.linux_config))

    def kernel_of(name: str) -> kernel.Kernel:
        if boots_tree(options, name):
            return tree()
        if stack_of(options, name) == "ipxe":
            return ipxe.kernel()
        if name != "target":
            return kernel.debian_kernel()
        if options.kernel_image:
            return kernel.given_kernel(options.kernel_image,
                                       options.module_tree)
        return kernel.KERNELS[options.kernel]()

    def guest(name: str) -> Guest:
        is_target, stack = name == "target", stack_of(options, name)
        ports = options.ports if is_target or options.back_to_back else 1
        return Guest(
            Node(folder, name), kernel_of(name), stack,
            stock_modules=options.stock_module * (stack == "mixed"),
            guids=guids[name],
            card=card_of(options, name),
            machine=hardware.Machine(ports, options.iommu and is_target,
                                     options.high_addresses and is_target),
            cpus=options.cpus,
            plugins=(["count"] * options.count
                     + ["profile"] * (options.profile and is_target)),
            capture=options.capture if is_target else None,
            systemd=options.persistent or (options.systemd and is_target),
            keeps_disk=options.persistent or options.keep_disk,
            root=options.root if is_target else None,
            packages=options.package,
            kernel_args=[text for node, text in options.kernel_args
                         if node in (None, name)],
            qemu_args=[word for node, text in options.qemu_args
                       if node in (None, name) for word in shlex.split(text)],
            vfio_user=options.binding == "vfio-user",
            start_scripts=start_scripts(options, name))

    return [guest(name) for name in names_of_nodes(options)]


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--target", choices=("own", "mixed", "stock"),
        help="the target's stack (default: own, or on the kernel of --linux "
        "stock, which is the tree's)")
    add("--initiator", choices=("stock", "mixed", "ipxe", "none"),
        default="stock", help="the initiators' stack (default: stock); ipxe "
        "boots from the target, and none leaves the cable to a scripted peer")
    add("--initiators", type=number_up_to(MAX_INITIATORS), default=1,
        metavar="N", help="initiators; more than one brings a switch")
    add("--adapters", type=number_up_to(MAX_ADAPTERS), default=1,
        metavar="N", help="the target's adapters; more than one brings a "
        "switch")
    add("--stock-module", action="append", default=[],
        choices=("ib_mthca", "ib_srpt"),
        help="on mixed, Debian's module in place of ours; may be repeated")
    add("--hca", type=hca_option, action="append", default=[],
        metavar="[NODE:]CHIP", help="every node's adapter, or one node's: "
        + ", ".join(hardware.CHIPS) + " (default: sinai); may be repeated")
    add("--hidden-memory", action="store_true",
        help="give the adapters' on-board memory no BAR")
    add("--pci-id", type=pci_id_option, metavar="VENDOR:DEVICE",
        help="the adapters' PCI identity")
    add("--firmware", type=firmware_option, metavar="X.Y.Z",
        help="the version that the adapters report")
    add("--quirks", type=quirks_option, action="extend", default=[],
        metavar="NAME,...|all", help="unfriendly behaviour of the adapters")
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
    add("--kernel", choices=kernel.KERNELS, default="debian",
        help="the target's kernel")
    add("--linux", type=path_option, metavar="DIR",
        help="build this Linux tree, and boot it")
    add("--linux-on", choices=("target", "initiators", "all"),
        help="which nodes boot it (default: target)")
    add("--linux-config", type=path_option, action="append", default=[],
        metavar="FILE", help="more CONFIG_ lines for it; may be repeated")
    add("--kernel-args", type=arguments_option, action="append", default=[],
        metavar="[NODE:]ARGS", help="more arguments for the kernels")
    add("--qemu-args", type=arguments_option, action="append", default=[],
        metavar="[NODE:]ARGS", help="more arguments for QEMU")
    add("--package", type=packages_option, action="extend", default=[],
        metavar="NAME,...", help="more Debian packages for the guests")
    add("--binding", choices=("in-process", "vfio-user"), default="in-process",
        help="how the model joins QEMU; vfio-user runs Debian's own QEMU")
    add("--kernel-image", type=path_option, metavar="FILE",
        help="boot the target on this kernel instead")
    add("--module-tree", type=path_option, metavar="DIR",
        help="where the modules of that kernel are installed")
    add("--root", type=path_option, metavar="FILE",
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
    add("--keep-disk", action="store_true",
        help="let the guests reboot by themselves, and keep their files")
    add("--persistent", action="store_true",
        help="boot every guest as --systemd does the target, and let it "
        "reboot with its changes; the lab starts no OpenSM")
    add("--capture", type=path_option, metavar="FILE",
        help="record the target's first cable in a pcap file")
