# SPDX-License-Identifier: GPL-2.0
"""The core's verbs, datagrams, caches and sysfs."""

import re

import pytest

import srp
import target
from harness import wait_for

ON_CONNECTX = ("own", "older")
ADAPTER = "/sys/class/infiniband/$HCA"


@pytest.fixture(scope="module")
def lab(boot_shared):
    lab = boot_shared("--cpus", "2")
    lab.target.run("modprobe $HCA_MODULE")
    for node in lab.nodes:
        node.wait_until_active()
    return lab


@pytest.mark.parametrize("name", [
    "datagrams", "long_lists", "qp_states", "references", "drain", "purge",
    "mad_matching", "mad_retries", "mad_cancel", "mad_overflow",
    "directed_routes", "fast_registration"])
def test_in_the_kernel(lab, name):
    log = target.KernelLog(lab)
    objects = lab.target.counters()["live_objects"]
    lab.target.run(f"modprobe ib_selftest test={name}; rmmod ib_selftest",
                   check=False)
    assert re.search(rf"{name}: [1-9]\d* checks, 0 failed", log.text())
    assert lab.target.counters()["live_objects"] == objects

    failing, *others = log.complaints()
    assert "client failing could not attach: -EIO" in failing
    assert len(others) == (3 if name == "references" else 0)
    assert all("refused to destroy" in line for line in others)


def files(node):
    listing = node.output(f"""
        cd {ADAPTER}
        grep -H . board_id fw_ver hca_type hw_rev node_* sys_image_guid
        cd ports/1
        grep -H . cap_mask li* *state rate sm_* gids/* pkeys/*""")
    return dict(line.split(":", 1) for line in listing.splitlines())


@pytest.mark.infinihost
def test_sysfs_reads_as_on_the_stock_stack(lab):
    # It sets a bit of the capability mask.
    lab.target.run("modprobe ib_cm")
    ours, stock = files(lab.target), files(lab.initiator)
    assert ours.keys() == stock.keys()
    # The stock driver puts the subnet prefix into entries that have no GUID.
    assert {ours.pop(f"gids/{index}") for index in range(1, 32)} == {
        ":".join(["0000"] * 8)}
    assert dict(ours.items() - stock.items()) == {
        "node_guid": "0002:c902:0021:5a3c",
        "sys_image_guid": "0002:c902:0021:5a3f",
        "gids/0": "fe80:0000:0000:0000:0002:c902:0021:5a3d",
        "lid": "0x2",
        "cap_mask": "0x02510a68"}


def test_firmware_agents_answer_through_the_host(lab):
    lab.target.run(f"printf 'the target' >{ADAPTER}/node_desc")
    for address in ("-D nodedesc 0,1", "nodedesc 2"):
        assert lab.initiator.output(f"smpquery {address}").endswith(
            "the target")
    assert re.search(r"PortRcvPkts:\.*[1-9]",
                     lab.initiator.output("perfquery 2 1"))


def test_port_reads_while_its_link_is_down(lab):
    before = files(lab.target)
    lab.target.fault("link-down")
    try:
        wait_for("the link to go down",
                 lambda: lab.target.port_attribute("state") == "1: DOWN")
        after = files(lab.target)
    finally:
        lab.target.fault("link-up")
    assert after["phys_state"] == "2: Polling"
    for name in ("rate", "gids/0", "pkeys/0"):
        assert after[name] == before[name]
    lab.target.wait_until_active()


def test_caches_follow_the_subnet_manager(lab):
    lab.initiator.run("""
        killall -w -KILL opensm
        echo 'subnet_prefix 0xfe80000000000001' >/tmp/opensm.conf
        echo 'Default=0x7fff: ALL=full; Extra=0x123: ALL=full;' >/tmp/keys
        opensm --daemon --sweep 1 -F /tmp/opensm.conf -P /tmp/keys""")
    wait_for("the new prefix", lambda: lab.target.port_attribute(
        "gids/0").startswith("fe80:0000:0000:0001:"))
    wait_for("the new partition",
             lambda: lab.target.port_attribute("pkeys/1") == "0x8123")


def test_trap_reveals_a_target_that_is_loaded_late(lab):
    # With no periodic sweep, only a trap can tell OpenSM of a change.
    lab.initiator.run("""
        killall -w -KILL opensm
        opensm --daemon --sweep 0""")
    wait_for("OpenSM's only sweep", lambda: lab.initiator.succeeds(
        "saquery NR | grep -q 0x0002c90200215a3c"))
    assert srp.visible_targets(lab.initiator) == []
    lab.target.run("modprobe ib_srpt")
    assert "ioc_guid=0002c90200215a3c" in srp.discover(lab)
