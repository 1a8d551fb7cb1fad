# SPDX-License-Identifier: GPL-2.0
"""Failing steps and lost adapters, on the debug kernel."""

import re
import threading

import pytest

import adapter
import lio
import rig
from harness import wait_for
from injection import allocation, firmware, soak
from injection.phases import PHASES
from injection.sweep import Sweep
from injection.tally import Tally
from peer import iu

LAB_OPTIONS = rig.OPTIONS
SLOW = pytest.mark.slow
DEVICE_MANAGEMENT = 1 << 19


def empty(bench):
    bench.clean()
    assert not any(adapter.holdings(bench.node).values())


@pytest.fixture(scope="module")
def cabled(lab):
    with rig.Rig(lab) as bench:
        yield bench
        empty(bench)
        assert adapter.leaked_memory(lab.target) == ""


@pytest.fixture
def bench(cabled):
    """Starts with no module, and so checks what the test before has left."""
    empty(cabled)
    return cabled


@pytest.fixture(scope="class")
def serving(cabled):
    """A configured target, which each test leaves serving"""
    empty(cabled)
    cabled.node.run("modprobe ib_mthca fw_cmd_timeout=5")
    cabled.serve()
    return cabled


@pytest.fixture
def console(lab):
    return adapter.Console(lab.target)


def assert_clean(tally):
    assert (tally.failures, tally.background) == ({}, [])
    assert tally.tried


def test_add_one_names_each_failing_step_and_undoes_it(bench):
    sweep = Sweep(PHASES["attach"](bench), Tally("attach"))
    for name in ("SW2HW_MPT", "SW2HW_SRQ", "SET_IB"):
        sweep.strike(name, firmware.FailedCommand(bench.node, name))
    assert_clean(sweep.tally)
    assert [re.search("ib_srpt: mthca0: cannot (.*): -E", log)[1]
            for log in sweep.logs] == [
                "allocate a protection domain and its memory key",
                "create the shared receive queue", "listen for logins"]


def test_target_attaches_to_a_restarted_adapter_after_a_failure(bench):
    bench.serve()
    console = adapter.Console(bench.node)
    bench.node.fault("fail-command", "SET_IB")
    bench.node.fault("catastrophic")
    console.wait_for("client ib_cm could not attach: -EIO")
    console.wait_for("client ib_srpt has attached now")
    bench.connect()


def test_port_serves_although_discovery_cannot_start(bench, console):
    bench.node.run("modprobe -a ib_mthca ib_cm")
    bench.node.fault("fail-command", "SET_IB")
    bench.serve()
    wait_for("device management to be offered", lambda: int(
        bench.node.port_attribute("cap_mask"), 16) & DEVICE_MANAGEMENT)
    assert "port 1: cannot offer device management: -EIO" in console.text()
    assert adapter.clients(bench.node) == [
        "ib_cm attached", "rdma_cm attached", "ib_srpt attached"]


def test_add_one_falls_back_on_an_adapter_without_srqs(bench, console):
    bench.node.fault("no-srq")
    bench.serve(use_srq=1)
    assert "has no shared receive queues" in console.text()
    assert bench.node.counters()["live_srqs"] == 0


@pytest.mark.parametrize("phase", ["login", pytest.param("teardown",
                                                         marks=SLOW)])
def test_firmware_failures_are_survived(bench, phase):
    sweep = Sweep(PHASES[phase](bench), Tally(phase))
    firmware.run(sweep, lambda names: [0, len(names) - 1])
    assert_clean(sweep.tally)


@pytest.mark.parametrize("phase, allocator", [
    pytest.param("probe", "page", marks=SLOW), ("login", "slab"),
    pytest.param("attach", "slab", marks=SLOW),
    pytest.param("user-attach", "slab", marks=SLOW)])
def test_allocation_failures_are_survived(bench, phase, allocator):
    sweep = Sweep(PHASES[phase](bench), Tally(phase))
    allocation.sample(sweep, allocator, 2)
    assert_clean(sweep.tally)


@SLOW
def test_first_command_is_busy_after_each_allocation_failure(bench):
    sweep = Sweep(PHASES["first-command"](bench), Tally("first-command"))
    allocation.run(sweep, "slab")
    assert_clean(sweep.tally)
    # The queue, the I_T nexus, and the backstore with its workqueue and name
    assert sum("memory is short" in log for log in sweep.logs) >= 5


def test_port_events_while_attaching_fails(bench, console):
    bench.node.run("modprobe -a ib_mthca ib_cm")
    done = threading.Event()

    def flap():
        while not done.is_set():
            bench.peer.activate()
            bench.node.fault("link-down")
            bench.node.fault("link-up")

    flapper = threading.Thread(target=flap)
    flapper.start()
    try:
        for _ in range(3):
            bench.node.fault("fail-command", "SET_IB")
            bench.node.run("modprobe ib_srpt; rmmod ib_srpt")
        assert flapper.is_alive()
    finally:
        done.set()
        flapper.join()
    assert console.text().count("cannot offer device management") == 3


def test_unanswered_command_names_itself_and_the_firmware(bench, console):
    bench.node.fault("hang-command", "CONF_SPECIAL_QP")
    bench.node.run("modprobe ib_mthca fw_cmd_timeout=2")
    assert ("firmware command CONF_SPECIAL_QP got no answer in 2 s while "
            "configuring QP0 and QP1 (firmware 1.2.0)") in console.text()
    assert not any(adapter.holdings(bench.node).values())
    bench.node.run(adapter.BIND)
    bench.peer.activate()


def start_writes(channel):
    for lba in range(0, 1024, 64):
        channel.submit(iu.write(lba, 64), data_out=bytes(64 * iu.BLOCK))


def test_unbinding_a_dead_adapter_does_not_wait_for_its_firmware(bench):
    bench.node.run("modprobe ib_mthca catas_reset_disable=1 "
                   "fw_cmd_timeout=3600")
    start_writes(bench.serve())
    group = lio.portal_group(bench.node)
    bench.node.fault("catastrophic")
    bench.node.run(adapter.UNBIND)

    # The configuration outlives its adapter.
    bench.node.run(f"echo 0 >{group}/enable; echo 1 >{group}/enable\n"
                   f"echo 1 >{group}/attrib/use_srq")
    lio.unexport(bench.node)
    assert not bench.node.succeeds(f"[ -e {group} ]")


def test_driver_never_outlives_the_core_in_any_order_of_removal(bench):
    tally = Tally("orders")
    soak.orders(bench, [("unbind", "unload", "remove", "load", "rescan"),
                        ("remove", "rescan", "load", "unload", "unbind")],
                tally)
    assert_clean(tally)
    for module in ("ib_core", "ib_cm", "ib_srpt"):
        assert "in use" in bench.node.run(f"rmmod {module}",
                                          check=False).stderr


class TestTargetServesAgain:
    @pytest.fixture(autouse=True)
    def session(self, serving):
        self.rig, self.node = serving, serving.node
        self.channel = serving.connect()
        self.console = adapter.Console(self.node)

    def assert_returns(self):
        self.console.wait_for("mthca0 is ready")
        self.rig.connect()

    def test_after_firmware_hangs_under_io(self):
        self.node.fault("hang-command", "MAD_IFC")
        start_writes(self.channel)
        assert not self.node.succeeds(f"cat {adapter.DEVICE}/ports/1/state")
        assert "its firmware does not answer" in self.console.text()
        self.assert_returns()

    def test_after_a_command_meets_a_catastrophic_error_first(self):
        self.node.fault("catastrophic")
        self.node.run(f"cat {adapter.DEVICE}/ports/1/state", check=False)
        assert "stopped the adapter: catastrophic" in self.console.text()
        self.assert_returns()

    @pytest.mark.parametrize("first_restart", ["works", "fails"])
    def test_after_a_catastrophic_error(self, first_restart):
        if first_restart == "fails":
            self.node.fault("fail-command", "INIT_HCA")
        start_writes(self.channel)
        self.node.fault("catastrophic")
        self.assert_returns()
        log = self.console.text()
        assert "stopped the adapter: catastrophic internal error" in log
        assert ("trying again" in log) == (first_restart == "fails")

    def test_after_the_adapter_vanishes(self):
        start_writes(self.channel)
        self.node.fault("vanish")
        self.console.wait_for("it has vanished from the bus")
        self.console.wait_for("did not restart")
        assert not adapter.is_registered(self.node)

        self.node.run(adapter.REMOVE)
        self.node.fault("clear")
        self.node.run(adapter.RESCAN)
        self.assert_returns()

    @pytest.mark.parametrize("severity", ["nonfatal", "fatal"])
    def test_after_a_pci_error(self, severity):
        self.node.fault("pci-error", "correctable")
        self.console.wait_for("severity=Correct")
        start_writes(rig.exercise(self.channel))

        self.node.fault("pci-error", severity)
        self.console.wait_for("stopped the adapter: an uncorrectable PCI")
        self.console.wait_for("recovery successful")
        self.assert_returns()

    @pytest.mark.parametrize("script", [
        "echo 0 >/sys/module/suspend/parameters/pm_test_delay\n"
        "echo devices >/sys/power/pm_test; echo mem >/sys/power/state",
        f"echo 1 >{adapter.FUNCTION}/reset"], ids=["suspend", "bus-reset"])
    def test_after_disconnecting_for_a_pause(self, script):
        self.node.run(script)
        self.assert_returns()
        assert self.channel.connection.got_dreq

    def test_after_the_subnet_manager_moves(self):
        self.channel.log_out()
        self.rig.peer.activate(lid=77, sm_lid=9)
        assert [self.node.port_attribute(name)
                for name in ("lid", "sm_lid")] == ["0x4d", "0x9"]
        rig.exercise(self.rig.peer.log_in())
