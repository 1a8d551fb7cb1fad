# SPDX-License-Identifier: GPL-2.0
"""The character devices against careless programs, on the debug kernel."""

import random
from collections import Counter

import pytest

import adapter
import programs
import rig
from harness import wait_for
from injection import allocation, firmware
from injection.phases import PHASES
from injection.sweep import Sweep
from injection.tally import Tally

ON_CONNECTX = ("own",)
LAB_OPTIONS = (*rig.OPTIONS, "--cpus", "2")
LOAD = "modprobe -a $HCA_MODULE ib_umad ib_uverbs"
OBJECTS = "/sys/kernel/debug/ib_core/$HCA/objects"


@pytest.fixture(scope="module")
def bench(lab):
    with rig.Rig(lab) as bench:
        lab.target.run(LOAD)
        bench.peer.activate()
        programs.install(lab)
        yield bench
        bench.clean()
        assert adapter.left_by_driver(lab.target) == {}
        assert adapter.leaked_memory(lab.target) == ""


@pytest.fixture
def node(bench):
    """Must end up holding what it held before."""
    def held():
        return (adapter.holdings(bench.node),
                bench.node.output(f"wc -l <{OBJECTS}"))

    before = held()
    yield bench.node
    wait_for(f"the adapter to hold only {before}", lambda: held() == before)


@pytest.mark.parametrize("name", [
    "every_verb", "crossed_cqs", "unprivileged", "extended_create_qp",
    pytest.param("foreign_objects", marks=pytest.mark.infinihost),
    "mad_rules", "transfers_of_every_size", "a_sender_goes_back_and_gives_up",
    "a_receiver_bears_gaps_and_refuses_nonsense"])
def test_check(lab, node, name):
    assert programs.check(lab, name) == ""


@pytest.mark.infinihost
def test_a_doorbell_works_only_through_its_owners_page(lab, node):
    programs.check(lab, "foreign_doorbell")
    refusal, = lab.new_problems()
    assert "not on UAR" in refusal


def test_random_verbs(lab, node):
    successes = Counter()
    for line in programs.check(lab, "random_verbs 1").splitlines():
        code, count = line.split()
        successes[code] += int(count)
    assert min(successes.values()) > 0, successes


def test_random_mads(lab, node):
    assert programs.check(lab, "random_mads 1") == ""


def test_a_killed_process_leaves_nothing(lab, node):
    for commands in random.Random(1).sample(range(120), 3):
        log = programs.start(lab, "every_verb_for_ever")
        goal = node.counters()["firmware_commands"] + commands
        wait_for("it to get on",
                 lambda: node.counters()["firmware_commands"] >= goal)
        node.run("killall -KILL checks")
        wait_for("its objects to go",
                 lambda: not node.succeeds(f"grep -q pid= {OBJECTS}"))
        assert log.read_text() == "ready\n"


@pytest.mark.parametrize("how", ["unbind", "rmmod", "catastrophic"])
def test_removal_does_not_wait_for_open_files(lab, bench, node, how):
    log, console = programs.start(lab, "removal"), adapter.Console(node)
    if how == "catastrophic":
        node.fault(how)
    else:
        node.run(adapter.UNBIND if how == "unbind" else "rmmod $HCA_MODULE")
        assert adapter.left_by_driver(node) == {}
        node.run(adapter.BIND if how == "unbind" else LOAD)
    console.wait_for(adapter.READY)
    wait_for("its verdict", lambda: log.read_text().count("\n") > 1)
    assert log.read_text() == "ready\nevicted\n"

    bench.peer.activate()
    programs.check(lab, "every_verb")
    node.run("killall checks")


@pytest.mark.infinihost
def test_restart_does_not_wait_for_stalled_pages(lab, bench, node):
    log = programs.start(lab, "stalled_pages")
    console = adapter.Console(node)
    node.fault("catastrophic")
    try:
        console.wait_for(adapter.READY)
    finally:
        node.run("echo >/tmp/input")
    wait_for("its verdict", lambda: log.read_text().count("\n") > 1)
    assert log.read_text() == "ready\nrefused\n"
    bench.peer.activate()


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["firmware", "slab"])
def test_a_programs_failures_are_survived(bench, fault):
    sweep = Sweep(PHASES["program"](bench), Tally(fault))
    if fault == "firmware":
        firmware.run(sweep, lambda names: range(3, len(names), 29))
    else:
        allocation.sample(sweep, fault, 3)
    assert sweep.tally.tried and sweep.tally.is_clean, sweep.tally
