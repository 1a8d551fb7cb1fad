# SPDX-License-Identifier: GPL-2.0
"""The lab's handling of bad input, and all else that needs no guest."""

import json
import subprocess

import pytest

from harness import Lab
from iblab import trouble
from iblab.processes import identity


@pytest.fixture
def idle(tmp_path):
    return Lab(tmp_path / "lab")


@pytest.mark.parametrize("arguments, complaint", [
    ("", "required: COMMAND"),
    ("up --target theirs", "invalid choice: 'theirs'"),
    ("up --initiator own", "invalid choice: 'own'"),
    ("up --hca connectx", "take sinai"),
    ("up --ports 2", "sinai has one port"),
    ("up --hca tavor --ports 3", "not a number from 1 to 2"),
    ("up --hca arbel --hidden-memory", "no on-board memory to hide"),
    ("up --quirks has-lam,slow", "there is no quirk 'slow'; take all, or"),
    ("up --quirks ,", "there is no quirk ','"),
    ("up --initiator ipxe --hca tavor", "iPXE has no driver for tavor"),
    ("up --pci-id 6274", "as in 1867:5e8c"),
    ("up --firmware 1.2", "as in 1.0.800"),
    ("up --firmware 1.2.65536", "up to 65535"),
    ("up --root {absent}", "does not exist"),
    ("up --kernel other", "choose from debian"),
    ("up --linux {empty}", "is not a Linux source tree"),
    ("up --linux-on all", "need --linux"),
    ("up --linux {empty} --kernel debug", "--linux-on initiators"),
    ("up --linux {empty} --linux-config {absent}", "does not exist"),
    ("up --linux {empty} --linux-on initiators --initiator none", "needs an"),
    ("up --kernel-args initiator2:quiet", "which this lab does not have"),
    ("up --qemu-args 'a", "No closing quotation"),
    ("up --package Vim", "not a list of Debian packages"),
    ("up --keep-disk --kernel debug", "do not go with"),
    ("up --binding vfio-user --hca tavor", "needs the in-process binding"),
    ("up --binding vfio-user --count", "--count needs the in-process"),
    ("reboot target", "not running"),
    ("gdb target", "not running"),
    ("console target", "not running"),
    ("copy {file} target:", "not running"),
    ("copy {file} {empty}", "are NODE:PATH"),
    ("cache --prune soon", "usage: lab cache"),
    ("up --cpus 0", "not a number from 1"),
    ("up --guid target=0", "GUID other than zero"),
    ("up --guid target=xyz", "not target=HEX"),
    ("up --guid switch=12", "not target=HEX"),
    ("up --guid target=10 --guid initiator=11", "at least 4 apart"),
    ("up --guid target=fffffffffffffffd", "below 2^64"),
    ("up --initiators 0", "not a number from 1 to 8"),
    ("up --initiators 9", "not a number from 1 to 8"),
    ("up --adapters two", "not a number from 1 to 4"),
    ("up --adapters 5", "not a number from 1 to 4"),
    ("up --initiator none --initiators 2", "leaves the cables bare"),
    ("up --initiators 2 --guid initiator3=10", "needs --initiators 3"),
    ("up --initiators 2 --guid initiator2=2c90200217b12", "at least 4 apart"),
    ("up --adapters 2 --guid target=10 --guid initiator=14", "4 apart"),
    ("up --adapters 2 --guid target=fffffffffffffffc", "below 2^64"),
    ("up --adapters 2 --guid initiator=2c902003fffff", "is the switch's"),
    ("up --stock-module ib_srpt", "needs a node on the mixed stack"),
    ("up --target mixed --stock-module ib_core", "invalid choice"),
    ("up --capture {absent}/cable.pcap", "folder does not exist"),
    ("up --kernel-image {absent}", "go together"),
    ("up --kernel-image {absent} --module-tree {empty}", "does not exist"),
    ("up --kernel-image {file} --module-tree {empty}", "modules.dep"),
    ("exec switch -- true", "invalid choice: 'switch'"),
    ("exec target", "no command given"),
    ("exec target -- true", "not running"),
    ("shell target", "not running"),
    ("counters target", "not running"),
    ("fault target clear", "not running"),
    ("log target", "no lab has run"),
    ("log initiator2", "with a node called initiator2"),
    ("exec initiator9 -- true", "invalid choice: 'initiator9'"),
    ("counters target --adapter 0", "not a number from 1"),
    ("fault target link-down --adapter 2", "not running"),
    ("fault target freeze --adapter 1", "takes no adapter"),
])
def test_bad_input_is_named(idle, tmp_path, arguments, complaint):
    result = idle.command(*(
        word.format(absent=tmp_path / "absent", empty=tmp_path, file=__file__)
        for word in arguments.split()))
    assert result.returncode != 0
    assert complaint in result.stderr.decode()
    assert b"Traceback" not in result.stderr


@pytest.mark.parametrize("arguments, complaint", [
    ("", "required: SCRIPT"),
    ("--target theirs {file}", "invalid choice"),
    ("{absent}", "does not exist"),
    ("--linux {empty} {file}", "is not a Linux source tree"),
    ("--on initiator2 {file}", "which this lab does not have")])
def test_a_mistake_in_calling_run_ends_a_bisection(idle, tmp_path, arguments,
                                                   complaint):
    result = idle.command("run", *(
        word.format(absent=tmp_path / "absent", empty=tmp_path, file=__file__)
        for word in arguments.split()))
    assert result.returncode == 255
    assert complaint in result.stderr.decode()


def test_a_tree_that_was_built_in_place_is_left_alone(idle, tmp_path):
    (tmp_path / "init").mkdir()
    for name in ("Kbuild", "init/main.c", ".config"):
        (tmp_path / name).touch()
    assert b"make mrproper" in idle.command("up", "--linux", tmp_path).stderr
    assert (tmp_path / ".config").exists()


def test_status_without_a_lab_says_so(idle):
    assert b"no lab is up" in idle.command("status").stdout
    assert json.loads(idle.command("status", "--json").stdout)["nodes"] == []


def test_down_without_a_lab_does_nothing(idle):
    assert idle.command("down").returncode == 0
    assert not idle.folder.exists()


def test_down_spares_a_process_that_took_over_a_pid(idle):
    idle.folder.mkdir()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        (idle.folder / "pids").write_text(
            f"{bystander.pid} {identity(bystander.pid)}0\n")
        assert idle.command("down").returncode == 0
        assert bystander.poll() is None


def test_path_names_the_guests_headers(idle):
    headers = idle.command("path", "headers").stdout.decode().strip()
    with open(f"{headers}/include/generated/utsrelease.h") as release:
        assert '"6.12.' in release.read()


@pytest.mark.parametrize("options, blamed", [
    ((), ["target"]),
    (("--target", "stock"), []),
    (("--target", "mixed", "--initiator", "mixed"), ["target", "initiator"]),
    (("--initiators", "2"), ["target"]),
    (("--target", "stock", "--initiator", "mixed", "--initiators", "2"),
     ["initiator", "initiator2"]),
])
def test_warnings_count_once_and_only_on_our_code(tmp_path, options, blamed):
    lab = Lab(tmp_path, *options)
    for node in lab.nodes:
        node.file("console").write_text(
            "[ 1.0] all is well\n[ 2.0] WARNING: CPU: 0 PID: 1 at a.c:1\n")
    assert [line.split(":")[0] for line in lab.new_problems()] == blamed
    assert lab.new_problems() == []


@pytest.mark.parametrize("lines, count", [
    ("injected stack", 0), ("injected injected stack stack", 0),
    ("injected stack stack", 1), ("stack injected stack", 1),
    ("injected warning stack", 1)])
def test_an_injected_failure_excuses_its_own_stack_only(lines, count):
    texts = {"injected": "FAULT_INJECTION: forcing a failure.",
             "stack": "Call Trace:", "warning": "WARNING: CPU: 0"}
    console = "\n".join(texts[line] for line in lines.split())
    assert len(trouble.in_console(console)) == count
