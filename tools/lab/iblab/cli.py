# SPDX-License-Identifier: GPL-2.0
"""The commands of tools/lab/lab."""

import argparse
import json
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import Callable

from . import (boot, debugger, kernel, linux, profile, qemu, status, terminal,
               transfer, verdict)
from .guest import MAX_ADAPTERS, NODES
from .host import REPO, LabError, say
from .node import Node
from .options import add_options, check, guests, number_up_to

# Kept apart from the statuses that commands in a guest commonly return.
EXEC_FAILED = 125

PATHS: dict[str, Callable[[], Path]] = {
    "headers": kernel.headers_dir,
    "newest-headers": lambda: kernel.headers_dir("newest"),
    "linux-source": linux.tarball,
    "qemu": qemu.qemu_dir,
    "libvfio-user": qemu.libvfio_user_dir,
    "share": lambda: lab_dir() / "share",
}


def lab_dir() -> Path:
    return Path(os.environ.get("LAB_DIR") or REPO / "build/lab").resolve()


def node_of(options: argparse.Namespace) -> Node:
    return Node(lab_dir(), options.node, getattr(options, "adapter", None))


def up(options: argparse.Namespace) -> int:
    check(options)
    # Before a build changes the symbols of a kernel that runs
    boot.refuse_if_up(lab_dir())
    boot.up(guests(options, lab_dir()), options.back_to_back)
    return 0


def run(options: argparse.Namespace) -> int:
    return verdict.judge(options, lab_dir())


def down(options: argparse.Namespace) -> int:
    boot.down(lab_dir())
    return 0


def reboot(options: argparse.Namespace) -> int:
    boot.reboot(node_of(options), options.hard)
    return 0


def show_status(options: argparse.Namespace) -> int:
    facts = status.collect(lab_dir())
    print(json.dumps(facts, indent=2) if options.json
          else status.as_text(facts))
    return 0


def execute(options: argparse.Namespace) -> int:
    if not options.words:
        raise LabError("no command given; usage: lab exec NODE -- CMD...")
    return terminal.attach(node_of(options), options.words)


def shell(options: argparse.Namespace) -> int:
    return terminal.shell(node_of(options))


def console(options: argparse.Namespace) -> int:
    terminal.console(node_of(options))
    return 0


def copy(options: argparse.Namespace) -> int:
    transfer.copy(lab_dir(), options.paths)
    return 0


def gdb(options: argparse.Namespace) -> int:
    return debugger.debug(node_of(options), options.words)


def log(options: argparse.Namespace) -> int:
    node = node_of(options)
    text = node.model_log() if options.model else node.console()
    terminal.write_all(1, text.encode())
    return 0


def counters(options: argparse.Namespace) -> int:
    print(json.dumps(node_of(options).counters()))
    return 0


def profile_target(options: argparse.Namespace) -> int:
    if not options.words:
        raise LabError("no command given; usage: lab profile NODE -- CMD...")
    with profile.recording(Node(lab_dir(), "target")) as costs:
        result = terminal.attach(node_of(options), options.words)
    print(profile.report(costs, options.lines))
    return result


def fault(options: argparse.Namespace) -> int:
    node_of(options).fault(options.name, options.argument)
    return 0


def path(options: argparse.Namespace) -> int:
    print(PATHS[options.name]())
    return 0


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lab", description="Guests joined by modelled InfiniBand "
        "adapters.  LAB_DIR selects the lab (default: build/lab).")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    commands = {}
    for name, action, summary in (
            ("up", up, "build what is stale and boot the nodes"),
            ("run", run, "boot, run a script and stop, for git bisect run"),
            ("status", show_status, "show the nodes, ports and faults"),
            ("exec", execute, "run a command as root in a guest"),
            ("shell", shell, "open a shell in a guest"),
            ("console", console, "type on a guest's console"),
            ("copy", copy, "copy files into or out of a guest"),
            ("gdb", gdb, "attach gdb to a guest's kernel"),
            ("reboot", reboot, "reboot a guest, and wait for it"),
            ("log", log, "print a guest's console so far"),
            ("counters", counters, "print an adapter's counters as JSON"),
            ("profile", profile_target, "run a command in a guest, and list "
             "what the target's kernel executed meanwhile"),
            ("fault", fault, "inject a fault into an adapter"),
            ("path", path, "print where something is on the host"),
            # tools/lab/lab passes this one to scripts/cache.
            ("cache", None, "show the cache's size, or --prune it"),
            ("down", down, "stop this lab")):
        commands[name] = subparsers.add_parser(name, help=summary,
                                               description=summary)
        commands[name].set_defaults(action=action)

    add_options(commands["up"])
    verdict.add_options(commands["run"])
    for name in ("exec", "shell", "console", "gdb", "reboot", "log",
                 "counters", "profile", "fault"):
        commands[name].add_argument("node", choices=NODES,
                                    metavar="NODE", help="target, initiator, "
                                    "initiator2 and so on")
    for name in ("counters", "fault"):
        commands[name].add_argument(
            "--adapter", type=number_up_to(MAX_ADAPTERS), metavar="N",
            help="which of the node's adapters (default: the first)")
    for name in ("exec", "profile"):
        commands[name].add_argument("words", nargs=argparse.REMAINDER,
                                    metavar="-- CMD...")
    commands["gdb"].add_argument("words", nargs=argparse.REMAINDER,
                                 metavar="-- GDB-OPTION...")
    commands["status"].add_argument("--json", action="store_true")
    commands["reboot"].add_argument("--hard", action="store_true",
                                    help="press the reset button")
    commands["copy"].add_argument("paths", nargs="+", metavar="[NODE:]PATH",
                                  help="the sources, then the destination")
    commands["profile"].add_argument(
        "--lines", type=number_up_to(100_000), default=30, metavar="N",
        help="functions to list (default: 30)")
    commands["log"].add_argument("--model", action="store_true",
                                 help="print the model's messages instead")
    commands["fault"].add_argument(
        "name", help="fail-command N|NAME, hang-command N|NAME, log-commands, "
        "catastrophic, hold-completions, release-completions, lose-flushes N, "
        "fail-cqs N, link-down, link-up, drop-packets N, duplicate-packets N, "
        "no-msix, limit-vectors N, no-intx, no-srq, ethernet-port N, freeze, "
        "thaw, vanish, pci-error correctable|nonfatal|fatal or clear")
    commands["fault"].add_argument("argument", nargs="?")
    commands["path"].add_argument("name", choices=PATHS)
    return parser


def carry_out(options: argparse.Namespace) -> int:
    # So that a lab that is half up is stopped, as on an interrupt.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        result: int = options.action(options)
        return result
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except (LabError, OSError) as error:
        say(str(error))
        return {execute: EXEC_FAILED, shell: EXEC_FAILED,
                run: verdict.LAB_FAILED}.get(options.action, 1)


def main() -> int:
    if sys.argv[1:2] != ["run"]:
        return carry_out(build_parser().parse_args())
    # git bisect would take argparse's 2 or Python's 1 for a bad commit.
    try:
        return carry_out(build_parser().parse_args())
    except SystemExit as request:
        return verdict.LAB_FAILED if request.code else 0
    except Exception:
        traceback.print_exc()
        return verdict.LAB_FAILED
