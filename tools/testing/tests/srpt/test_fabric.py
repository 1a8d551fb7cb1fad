# SPDX-License-Identifier: GPL-2.0
"""Three initiators and a target with two adapters, on a switch."""

import json
import os
import re
import signal
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import fabric
import multipath
import srp
import target
from harness import wait_for
from iblab.processes import Processes

pytestmark = pytest.mark.slow

SWITCH_GUID = "0002c90200400000"
DISKS = {f"ramdisk/ram{lun}": "16M" for lun in range(3)}
ONE_DISK = {"ramdisk/ram": "16M"}
CORE = "/sys/kernel/config/target/core"

# Exit statuses of sg3-utils
IN_STANDBY = 12
RESERVATION_CONFLICT = 24


@pytest.fixture(scope="module")
def lab(boot_shared):
    lab = boot_shared("--initiators", "3", "--adapters", "2")
    lab.target.run("modprobe ib_mthca")
    return lab


@pytest.fixture
def pairs(lab):
    """Each initiator with the first adapter.  Nothing outlasts the test."""
    pairs = [lab.pair(initiator) for initiator in (1, 2, 3)]
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    for pair in pairs:
        srp.reload_initiator(pair)
    yield pairs
    for node in lab.nodes:
        node.fault("clear")
    for pair in pairs:
        srp.log_out(pair)
    srp.unexport(lab)


def ports(lab):
    """In the order of the switch's."""
    return [*(lab.pair(adapter=number).target for number in (1, 2)),
            *lab.initiators]


def lid(port):
    return int(port.port_attribute("lid"), 16)


def switch_lid(lab):
    return int(re.search(
        rf'0x{SWITCH_GUID} ports 5 "hcasim switch" base port 0 lid (\d+)',
        lab.initiator.output("ibswitches"))[1])


def test_opensm_discovers_and_routes_the_switch(lab):
    for port in ports(lab):
        port.wait_until_active()
    asker, switch = lab.initiators[2], switch_lid(lab)
    topology = asker.output("ibnetdiscover")
    table = asker.output(f"ibroute {switch}")

    for number, port in enumerate(ports(lab), 1):
        guid = int(srp.port_gid(port)[16:], 16)
        assert re.search(rf"^\[{number}\]\s.*\({guid:x}\).* lid {lid(port)} ",
                         topology, re.M)
        assert f"{lid(port):#06x} {number:03} " in table
        # By LID, and by LID as far as the switch
        for address in (f"nodeinfo {lid(port)}",
                        f"-c nodeinfo {switch} 0,{number}"):
            assert f"{guid:#018x}" in asker.output(f"smpquery {address}")


def test_guests_know_each_other_and_only_the_first_manages(lab):
    assert lab.initiators[1].succeeds("ping -c 1 -W 30 initiator3\n"
                                      "ping -c 1 -W 30 target")
    assert [node.succeeds("pidof opensm") for node in lab.nodes] == [
        False, True, False, False]


def test_faults_and_counters_name_one_adapter(lab):
    def sent(*options):
        counters = lab.command("counters", "target", *options).stdout
        return json.loads(counters)["packets_sent"]

    first, second, *_ = ports(lab)
    lab.command("fault", "target", "link-down", "--adapter", "2")
    try:
        wait_for("the second link to go down",
                 lambda: "DOWN" in second.port_attribute("state"))
        before = sent(), sent("--adapter", "2")
        lab.initiator.run(f"smpquery -t 10000 nodeinfo {lid(first)}")
        assert sent() > before[0] and sent("--adapter", "2") == before[1]
    finally:
        lab.target.fault("clear")
    second.wait_until_active()

    refusal = lab.command("counters", "initiator2", "--adapter", "2")
    assert b"the initiator2 has no adapter 2; it has 1" in refusal.stderr


def own_disks(pairs):
    srp.export(pairs, DISKS)
    return [(pair.initiator, fabric.log_in(pair, luns=len(DISKS))[lun])
            for lun, pair in enumerate(pairs)]


def test_three_initiators_do_verified_io_at_once(lab, pairs):
    log = target.KernelLog(lab)
    disks = own_disks(pairs)
    with ExitStack() as loads:
        for node, disk in disks:
            loads.enter_context(fabric.load(node, disk))
        for node, disk in disks * 2:
            fabric.wait_for_io(node, disk)
    assert log.complaints() == []


@contextmanager
def frozen(lab, node):
    """Its adapter loses what arrives."""
    node.fault("freeze")
    try:
        yield
    finally:
        node.fault("thaw")


@contextmanager
def stopped(lab, node):
    """Its adapter takes nothing, so that packets back up in the switch."""
    qemu, = (pid for pid in Processes(lab.folder).alive()
             if f"\0-name\0{node.name}\0"
             in Path(f"/proc/{pid}/cmdline").read_text())
    switch = switch_lid(lab)
    lab.initiator.run(f"perfquery -R {switch} 5")
    os.kill(qemu, signal.SIGSTOP)
    try:
        yield
        assert re.search(r"PortXmitDiscards:\.*[1-9]",
                         lab.initiator.output(f"perfquery {switch} 5"))
    finally:
        os.kill(qemu, signal.SIGCONT)


@pytest.mark.parametrize("halt", [frozen, stopped])
def test_a_frozen_initiator_does_not_stall_the_others(lab, pairs, halt):
    *others, (victim, its_disk) = own_disks(pairs)
    depth = 32
    # Two reads that were merged would count as one in flight.
    victim.run(f"echo 2 >/sys/block/$(basename {its_disk})/queue/nomerges")
    with ExitStack() as loads:
        reports = [loads.enter_context(fabric.load(*each)) for each in others]
        loads.enter_context(fabric.load(victim, its_disk, rw="randread",
                                        verify=0, bsrange="48k-48k",
                                        iodepth=depth))

        # So that the target has all of the victim's data still to send
        lab.target.fault("hold-completions")
        loads.callback(lab.target.fault, "release-completions")
        wait_for("the victim's reads to wait", lambda: fabric.block_attribute(
            victim, its_disk, "inflight")[0] >= depth)
        with halt(lab, victim):
            lab.target.fault("release-completions")
            for node, disk in others * 2:
                fabric.wait_for_io(node, disk)
        fabric.wait_for_io(victim, its_disk)

    # Waiting until the target gives up on the victim would take 30 s.
    for report in reports:
        for direction in ("read", "write"):
            assert report[direction]["clat_ns"]["max"] < 20e9


def test_multipath_loses_no_io_when_either_cable_is_pulled(lab, pairs):
    routes = [lab.pair(2, adapter) for adapter in (1, 2)]
    node = routes[0].initiator
    srp.export(routes, ONE_DISK)
    srp.reload_initiator(routes[0], fast_io_fail_tmo=1)
    paths = [fabric.log_in(route, "tl_retry_count=2")[0] for route in routes]

    with multipath.disk(node, paths) as disk:
        with fabric.load(node, disk):
            for pulled, route in enumerate(routes):
                fabric.wait_for_io(node, paths[pulled])
                route.target.fault("link-down")
                multipath.wait_for_paths(node, paths, failed=paths[pulled])
                fabric.wait_for_io(node, disk)
                route.target.fault("link-up")
                multipath.wait_for_paths(node, paths)
            fabric.wait_for_io(node, paths[-1])


def test_srp_daemon_notices_a_target_that_appears_later(lab, pairs):
    pair = pairs[1]
    node = pair.initiator
    srp.export(pair, ONE_DISK)
    gid = srp.port_gid(pair.target)
    lab.target.run("rmmod ib_mthca")
    wait_for("OpenSM to miss the port",
             lambda: gid[16:] not in node.output("saquery NR"))

    # It never scans again by itself, so only a notice from OpenSM can help.
    node.run(f"""
        printf 'a dgid={gid}\\nd\\n' >/tmp/rules
        stdbuf -oL srp_daemon -e -V -f /tmp/rules -i mthca0 -p 1 \\
            >/tmp/daemon 2>&1 &""")
    try:
        wait_for("srp_daemon to subscribe and scan", lambda: node.succeeds(
            "grep -q 'SM, performing' /tmp/daemon"))
        assert not srp.srp_hosts(pair)

        lab.target.run("modprobe ib_mthca")
        host, = wait_for("a login", lambda: srp.srp_hosts(pair))
        disk, = wait_for("a disk", lambda: srp.disks_of(pair, host))
        srp.verify(node, disk, size=1 << 20)
    finally:
        node.run("killall -w srp_daemon")


class Nexus:
    """An initiator's disk, for single SCSI commands"""

    def __init__(self, pair):
        self.node = pair.initiator
        self.disk, = fabric.log_in(pair)
        self.identifier = srp.initiator_wwn(pair).removeprefix("ib.")

    def attempt(self, command):
        return self.node.run(f"{command} {self.disk}", check=False)

    def persist(self, arguments):
        return self.node.output(f"sg_persist -n {arguments} {self.disk}")

    def transfer(self, options, opcode):
        return self.node.run(f"sg_raw {options} {self.disk} {opcode} "
                             "00 00 00 00 00 00 00 01 00", check=False)

    def read(self):
        return self.transfer("-r 512", "28")

    def write(self):
        return self.transfer("-s 512 -i /dev/zero", "2a")

    def registrations(self):
        """READ FULL STATUS: by key, whether it holds, and its TransportID"""
        data = bytes.fromhex(self.node.output(
            f"sg_raw -b -r 1024 {self.disk} 5e 03 00 00 00 00 00 04 00 00 "
            "| od -An -v -tx1"))
        end = 8 + int.from_bytes(data[4:8])
        return {int.from_bytes(data[at:at + 8]):
                (bool(data[at + 12] & 1), data[at + 24:at + 48].hex())
                for at in range(8, end, 48)}

    @property
    def transport_id(self):
        return f"04{'00' * 7}{self.identifier}"


@pytest.fixture
def rivals(lab, pairs):
    srp.export(pairs[:2], ONE_DISK)
    return map(Nexus, pairs[:2])


def test_a_reservation_excludes_the_other_until_it_preempts(rivals):
    first, second = rivals
    first.persist("--out --register --param-sark=a")
    second.persist("--out --register --param-sark=b")
    first.persist("--out --reserve --param-rk=a --prout-type=1")

    assert first.write().status == second.read().status == 0
    assert second.write().status == RESERVATION_CONFLICT
    assert second.registrations() == {0xa: (True, first.transport_id),
                                      0xb: (False, second.transport_id)}

    second.persist("--out --preempt-abort --param-rk=b --param-sark=a "
                   "--prout-type=3")
    assert "Registrations preempted" in first.read().stderr
    assert first.read().status == RESERVATION_CONFLICT
    assert second.write().status == 0
    assert first.registrations() == {0xb: (True, second.transport_id)}


def test_a_reservation_moves_to_the_initiator_of_a_transport_id(lab, rivals):
    first, second = rivals
    port = lab.target.output(f"cat {target.TPG}/rtpi")
    # sg_persist rejects its own "srp,..." form.
    successor = bytes.fromhex(second.transport_id).hex(",")
    first.persist("--out --register --param-sark=a")
    # If the move has to register it, LIO drops a reference twice.
    second.persist("--out --register --param-sark=b")
    first.persist("--out --reserve --param-rk=a --prout-type=1")
    first.persist("--out --register-move --param-rk=a --param-sark=b "
                  f"--prout-type=1 --relative-target-port={port} "
                  f"--transport-id={successor}")

    assert first.registrations() == {0xa: (False, first.transport_id),
                                     0xb: (True, second.transport_id)}
    assert first.write().status == RESERVATION_CONFLICT
    assert second.write().status == 0


def test_alua_states_are_reported_and_enforced_by_port(lab, pairs):
    routes = [lab.pair(3, adapter) for adapter in (1, 2)]
    srp.export(routes, ONE_DISK)
    far_lun = f"/srpt/{srp.target_wwn(routes[1])}/luns/lun0"
    srp.targetcli(lab.target, "/backstores/ramdisk/ram/alua create far 7",
                  f"{far_lun} set alua alua_tg_pt_gp_name=far")
    near, far = map(Nexus, routes)

    def states():
        """By group.  A change of state first draws a unit attention."""
        report = wait_for("the port groups",
                          lambda: near.attempt("sg_rtpg").stdout)
        return re.findall(r"group id : (\w+).*\n.*access state : (\w+)",
                          report)

    assert "Target port group: 0x7" in far.attempt("sg_vpd -p di").stdout
    assert states() == [("0x0", "0x00"), ("0x7", "0x00")]

    lab.target.run(f"echo 2 | tee {CORE}/*/ram/alua/far/alua_access_state")
    assert states() == [("0x0", "0x00"), ("0x7", "0x02")]
    wait_for("a read to be refused",
             lambda: "in standby state" in far.read().stderr)
    assert far.write().status == IN_STANDBY
    assert near.write().status == 0

    assert near.attempt("sg_stpg --tp=7 --optimized").status == 0
    assert states() == [("0x0", "0x00"), ("0x7", "0x00")]
    wait_for("a write to be taken", lambda: far.write().status == 0)
