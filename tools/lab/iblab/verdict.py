# SPDX-License-Identifier: GPL-2.0
"""`lab run`: a script in a lab of its own, judged for `git bisect run`."""

import argparse
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from . import boot, options, trouble
from .guest import NODES
from .host import ENVIRONMENT, REPO, KernelError, LabError, process_group, say
from .node import Node

GOOD = 0
BAD = 1
CANNOT_TEST = 125
# From 128 on, a status ends the bisection.
LAB_FAILED = 255

DEFAULT_SECONDS = 600
ANSWER_SECONDS = 60


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_options(parser)
    parser.add_argument("--on", choices=NODES, metavar="NODE",
                        help="run the script in this guest, not on the host")
    parser.add_argument("--timeout", type=options.number_up_to(10**6),
                        default=DEFAULT_SECONDS, metavar="SECONDS",
                        help="after which the script has hung (default: "
                        f"{DEFAULT_SECONDS})")
    parser.add_argument("script", type=options.path_option, metavar="SCRIPT")
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="ARG...")


def interpreter(script: Path) -> list[str]:
    """Empty for a program.  A script need not be executable."""
    if not script.is_file():
        raise LabError(f"the script {script} does not exist")
    with script.open("rb") as file:
        line = file.readline(256)
    if line.startswith(b"\x7fELF"):
        return []
    if line.endswith(b"\r\n"):
        raise LabError(f"the lines of {script} end in CR LF; a shell needs LF")
    if line.startswith(b"#!"):
        return os.fsdecode(line[2:]).strip().split(maxsplit=1)
    return ["sh", "-e"]


def run_script(chosen: argparse.Namespace, folder: Path) -> list[str]:
    """What was wrong with the run"""
    path = chosen.script
    if chosen.on:
        shutil.copy(path, folder / "share")
        path = f"/share/{path.name}"
    words = [*interpreter(chosen.script), str(path), *chosen.words]
    if chosen.on:
        words = ["lab", "exec", chosen.on, "--", *words]
    environment = ENVIRONMENT | {
        "LAB_DIR": str(folder),
        "PATH": f"{REPO / 'tools/lab'}:{ENVIRONMENT['PATH']}"}

    with process_group(words, env=environment) as script:
        try:
            status = script.wait(chosen.timeout)
        except subprocess.TimeoutExpired:
            return [f"the script did not end within {chosen.timeout} s"]
    return [f"{shlex.join(words)} exited with {status}"] * bool(status)


def silence(node: Node) -> list[str]:
    try:
        node.fault("thaw")
        node.shell_output("true", ANSWER_SECONDS)
    except LabError:
        return [f"{node.name}: it has stopped, or does not answer"]
    return []


def logged_trouble(node: Node) -> list[str]:
    return [f"{node.name}: {line}"
            for line in (*trouble.in_console(node.console()),
                         *trouble.in_model_log(node.model_log()))]


def try_script(chosen: argparse.Namespace, folder: Path) -> list[str]:
    guests = options.guests(chosen, folder)
    nodes = [guest.node for guest in guests]
    try:
        boot.up(guests, chosen.back_to_back)
    except boot.StartError as error:
        return [str(error)]
    try:
        problems = run_script(chosen, folder)
        problems += [line for guest in guests if guest.runs_linux
                     for line in silence(guest.node)]
    finally:
        boot.down(folder)
    return problems + [line for node in nodes for line in logged_trouble(node)]


def judge(chosen: argparse.Namespace, folder: Path) -> int:
    interpreter(chosen.script)
    if chosen.on and chosen.on not in options.names_of_nodes(chosen):
        raise LabError(f"--on names {chosen.on}, which this lab does not have")
    boot.refuse_if_up(folder)
    try:
        problems = try_script(chosen, folder)
    except KernelError as error:
        say(f"{error}\nlab: cannot test: the kernel does not build or boot")
        return CANNOT_TEST
    for problem in problems:
        say(problem)
    say(f"bad; the logs are in {folder}" if problems else "good")
    return BAD if problems else GOOD
