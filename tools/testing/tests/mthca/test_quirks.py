# SPDX-License-Identifier: GPL-2.0
"""Adapters that are as unfriendly as Debian's driver allows."""

import re
import threading
from contextlib import suppress

import pytest

import adapter
import cards
import demo
import programs
import rig
import srp
import target
from harness import REPO
from iblab.hardware import INFINIHOST_QUIRKS, QUIRKS
from peer import PeerError, cm

SLOW = pytest.mark.slow
PATIENT = cm.Terms(ack_timeout=0)
OPTIONS = {"map-events-once": ("--cpus", "2"),
           "three-vectors": ("--cpus", "2"),
           "no-intx-disable": ("--cpus", "2"),
           "merged-error-cqes": ("--hca", "tavor")}


def test_the_model_the_lab_and_the_manual_name_the_same_quirks():
    source = (REPO / "tools/hcasim/adapter/quirk_names.c").read_text()
    page = (REPO / "Documentation/quirks.rst").read_text() + (
        REPO / "Documentation/connectx-model.rst").read_text().partition(
            "own quirks:")[2].partition("Of those")[0]
    assert re.findall(r'\[QUIRK_\w+\]\s*= "(.*)"', source) == list(QUIRKS)
    assert re.findall(r"(?m)^(?:   \* - )?``([a-z2-]+)``", page) == [*QUIRKS]


def assert_left_clean(node, resets):
    """Each probe resets the chip, and so does each halt."""
    counters = node.counters()
    assert [counters[name] for name in (
        "live_objects", "mapped_pages", "dma_possible", "resets")] == [
            0, 0, 0, resets]


@pytest.mark.newest
@pytest.mark.parametrize("stack", ["own", pytest.param("stock", marks=SLOW)])
@pytest.mark.parametrize("card", cards.params(quick=["sinai"]))
def test_the_main_job_with_every_quirk(boot, card, stack):
    lab = boot(*card.options, "--target", stack, "--quirks", "all",
               "--cpus", "2")
    demo.serve_disk(lab)
    srp.log_out(lab)
    srp.unexport(lab)
    if stack == "own":
        lab.target.run("ibstack-selftest")
    with lab.target.unplugged():
        lab.target.unload_rdma()
    assert_left_clean(lab.target, 2 if stack == "own" else 1)


def test_a_command_that_keeps_failing_hides_no_other_in_the_log(boot):
    lab = boot("--initiator", "none", "--quirks", "teardown-errors")
    with rig.Rig(lab) as bench:
        bench.serve()
        for _ in range(20):
            bench.peer.log_in(multichannel=True)
        console = adapter.Console(bench.node)
        with bench.fault("fail-command", "UNMAP_FA"):
            bench.node.run(adapter.UNBIND)
        assert "firmware command UNMAP_FA failed" in console.text()
        assert 0 < console.text().count("firmware command 2RST_QP failed") < 20


def completion_vectors(bench):
    return int(bench.node.output("grep -c ib_mthca-comp /proc/interrupts"))


def answers_mads_while_busy(bench):
    channel = bench.peer.log_in(multichannel=True, terms=PATIENT)
    rig.fall_silent_in_a_transfer(channel)
    bench.peer.activate(timeout=20)
    rig.exercise(bench.peer.log_in(multichannel=True))


def keeps_its_vectors(bench):
    assert completion_vectors(bench) == 2


def falls_back_to_three_vectors(bench):
    assert completion_vectors(bench) == 1
    warning = target.complaints(bench.node)[-1]
    assert "MSI-X vectors beyond three cannot be set up" in warning


def notices_an_error_while_idle(bench):
    console = adapter.Console(bench.node)
    bench.node.fault("catastrophic")
    console.wait_for("catastrophic internal error[^$]*mthca0 is ready", 30)
    return 2


def blames_the_command_that_failed(bench):
    """A command that fails or is slow makes a driver look for a cause."""
    bench.node.run(adapter.UNBIND)
    log = bench.log()
    with bench.fault("fail-command", "RUN_FW"):
        assert not bench.node.succeeds(adapter.BIND)
    assert all("RUN_FW" in line or "probe" in line
               for line in log.complaints())
    bench.node.run(adapter.BIND)
    return 2


def halts_under_interrupts(bench):
    # A slow grace period widens the gap between a halt and its reset.
    bench.node.run("""
        rmmod ib_mthca; modprobe ib_mthca msi_x=0 fw_cmd_timeout=2
        echo 100 >/sys/module/rcutree/parameters/jiffies_till_first_fqs""")
    channel, done = bench.connect(), threading.Event()
    console = adapter.Console(bench.node)

    def keep_busy():
        while not done.is_set():
            with suppress(PeerError):
                channel.read(0, 1, timeout=1)

    reader = threading.Thread(target=keep_busy)
    reader.start()
    try:
        bench.node.fault("hang-command", 1)
        bench.node.run(f"cat {adapter.DEVICE}/ports/1/state", check=False)
    finally:
        done.set()
        reader.join()
    console.wait_for("mthca0 is ready")
    handled = sum(map(int, bench.node.output(
        f"cat /sys/kernel/irq/$(cat {adapter.FUNCTION}/irq)/per_cpu_count"
    ).split(",")))
    assert handled < 2 * bench.node.counters()["intx_interrupts"]
    return 3


def sleeps_and_wakes(bench):
    console = adapter.Console(bench.node)
    bench.node.run("echo 0 >/sys/module/suspend/parameters/pm_test_delay\n"
                   "echo platform >/sys/power/pm_test\n"
                   "echo freeze >/sys/power/state")
    console.wait_for("mthca0 is ready")
    return 1


def runs_every_verb(bench):
    bench.node.run("modprobe ib_uverbs")
    programs.check(bench.lab, "every_verb")


def flushes_a_transfer(bench):
    rig.fall_silent_in_a_transfer(bench.peer.log_in(terms=PATIENT))
    bench.close_channels()
    assert target.complaints(bench.node) == []


def has_nothing_to_say(bench):
    assert target.complaints(bench.node) == []


# Each returns how many resets it causes.
TRIALS = {"starve-special-qps": answers_mads_while_busy,
          "map-events-once": keeps_its_vectors,
          "three-vectors": falls_back_to_three_vectors,
          "junk-error-buffer": blames_the_command_that_failed,
          "errors-need-eq": notices_an_error_while_idle,
          "no-intx-disable": halts_under_interrupts,
          "slow-wake": sleeps_and_wakes,
          "teardown-errors": runs_every_verb,
          "one-mgid-hash": runs_every_verb,
          "late-flush": flushes_a_transfer,
          "merged-error-cqes": flushes_a_transfer}


@SLOW
@pytest.mark.parametrize("quirk", INFINIHOST_QUIRKS)
def test_one_quirk(boot, quirk):
    lab = boot("--initiator", "none", "--quirks", quirk,
               *OPTIONS.get(quirk, ()))
    with rig.Rig(lab, "options ib_mthca max_restart_delay=1") as bench:
        bench.serve().log_out()
        resets = TRIALS.get(quirk, has_nothing_to_say)(bench) or 0
        bench.connect()
        bench.clean()
    assert_left_clean(lab.target, 1 + resets)
