# SPDX-License-Identifier: GPL-2.0
"""Configuring our target with targetcli and through configfs."""

import json
import re
from ipaddress import IPv6Address
from pathlib import Path

import pytest

import srp
import target
from harness import LabError
from target import FABRIC, TPG

FIXTURES = Path(__file__).with_name("fixtures")
RAMDISK = {"ramdisk/ram": "8M"}


@pytest.fixture(scope="module")
def lab(boot_shared):
    lab = boot_shared()
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    return lab


@pytest.fixture
def log(lab):
    yield target.KernelLog(lab)
    srp.log_out(lab)
    srp.unexport(lab)


def assert_refused(lab, options=""):
    with pytest.raises(LabError, match="add_target"):
        srp.log_in(lab, options)
    target.wait_for_channels(lab, 0)


def ordered(value):
    """configfs lists entries in an order that depends on their creation."""
    if isinstance(value, dict):
        return {key: ordered(item) for key, item in value.items()}
    if isinstance(value, list):
        return sorted(map(ordered, value),
                      key=lambda item: json.dumps(item, sort_keys=True))
    return value


def saved(lab, *commands):
    srp.targetcli(lab.target, *commands, "saveconfig /tmp/saved.json")
    return ordered(json.loads(lab.target.output("cat /tmp/saved.json")))


def test_no_acl_is_refused_and_the_log_names_the_rule(lab, log):
    srp.export(lab, RAMDISK)
    assert_refused(lab, "initiator_ext=77")
    refusal, = log.complaints()
    command = re.search(r'"(acls/ create ib\.\w{32})" admits it', refusal)[1]

    at_the_port = f"cd /srpt/{srp.target_wwn(lab)}"
    srp.targetcli(lab.target, at_the_port, command)
    assert srp.log_in(lab, "initiator_ext=77").disks

    srp.targetcli(lab.target, at_the_port, command.replace("create", "delete"))
    log.wait_for("its ACL was removed")


def test_acl_with_the_initiators_gid_admits_nobody_and_is_pointed_out(
        lab, log):
    gid = srp.port_gid(lab.initiator)
    srp.export(lab, RAMDISK, acl=False)
    lab.target.run(f"mkdir $(echo {TPG})/acls/0x{gid}")
    assert_refused(lab)
    refusal, = log.complaints()
    assert f"an ACL has its GID ({gid}) for a name" in refusal
    assert f'"acls/ create {srp.initiator_wwn(lab)}" admits it' in refusal


def test_targetcli_lists_a_session_with_its_channels(lab, log):
    srp.export(lab, RAMDISK)
    assert "no open sessions" in srp.targetcli(lab.target, "sessions detail")

    srp.log_in(lab, "ch_count=2")
    listing = srp.targetcli(lab.target, "sessions detail")
    assert listing.count("session-state: LOGGED_IN") == 1
    assert f"name: {srp.initiator_wwn(lab)}" in listing
    assert "mapped-lun: 0 backstore: ramdisk/ram mode: rw" in listing
    address = IPv6Address(int(srp.port_gid(lab.initiator), 16))
    assert re.findall(
        rf"address: {address} \(InfiniBand\) +cid: (\d+) "
        "connection-state: LOGGED_IN", listing) == target.channels(lab)
    assert len(target.channels(lab)) == 2

    srp.log_out(lab)
    target.wait_for_channels(lab, 0)
    assert "no open sessions" in srp.targetcli(lab.target, "sessions detail")


def test_initiator_reconnects_after_its_channel_is_closed_by_force(lab, log):
    srp.export(lab, RAMDISK)
    srp.reload_initiator(lab)
    disk, = srp.log_in(lab, "ch_count=1").disks
    first, = target.channels(lab)
    lab.target.run(f"echo 1 >{target.CHANNELS}/{first}/close")
    log.wait_for("the administrator closed it")
    srp.verify(lab.initiator, disk, size=1 << 20)
    second, = target.channels(lab)
    assert second != first


def test_disabled_target_refuses(lab, log):
    srp.export(lab, RAMDISK)
    target.set_attribute(lab, "enable", 0)
    assert_refused(lab)
    assert "no enabled target" in log.text()


def test_read_only_mapping_refuses_writes(lab, log):
    srp.export(lab, {"fileio/file": "/tmp/protected 1M"})
    lab.target.run("head -c 1M /dev/urandom 1<>/tmp/protected\n"
                   f"echo 1 | tee {TPG}/acls/*/lun_0/write_protect")
    content = lab.target.output("cksum </tmp/protected")
    disk, = srp.log_in(lab).disks

    assert lab.initiator.output(f"blockdev --getro {disk}") == "1"
    # With immediate data and without
    for blocks in (1, 64):
        result = lab.initiator.run(
            f"sg_raw -R -s {blocks * 512} -i /dev/zero {disk} "
            f"2a 00 00 00 00 00 00 00 {blocks:02x} 00", check=False)
        assert "Write protected" in result.stderr
    assert lab.initiator.output(f"cksum <{disk}") == content
    assert lab.target.output("cksum </tmp/protected") == content


def test_sg_xcopy_needs_a_writable_destination(lab, log):
    srp.export(lab, {"fileio/source": "/tmp/source 1M",
                     "fileio/copy": "/tmp/copy 1M"})
    lab.target.run("head -c 1M /dev/urandom 1<>/tmp/source")
    # For a block device it would want udev's links.
    source, copy = ("/dev/" + lab.initiator.output(
        f"ls /sys/block/$(basename {disk})/device/scsi_generic")
        for disk in srp.log_in(lab, luns=2).disks)
    command = f"sg_xcopy --on_src if={source} of={copy} bs=512 count=2048"

    target.set_attribute(lab, "acls/*/lun_1/write_protect", 1)
    assert not lab.initiator.succeeds(command)
    assert "it could change a read-only LUN" in log.text()
    lab.target.run("cmp -n 1M /tmp/copy /dev/zero")

    target.set_attribute(lab, "acls/*/lun_1/write_protect", 0)
    lab.initiator.run(command)
    lab.target.run("cmp /tmp/source /tmp/copy")


def test_saveconfig_clearconfig_and_restoreconfig_round_trip(lab, log):
    srp.export(lab, {"fileio/file": "/tmp/kept 4M", **RAMDISK}, attributes={
        "srp_max_rdma_size": 1 << 20, "srp_max_rsp_size": 512,
        "srp_sq_size": 64, "use_srq": 1})
    disk = srp.log_in(lab, luns=2).disks[0]
    srp.verify(lab.initiator, disk, (65536, 4))
    identity = lab.initiator.output(f"cksum <{disk}; sg_vpd -p di {disk}")
    srp.log_out(lab)
    before = saved(lab)

    srp.targetcli(lab.target, "clearconfig confirm=true")
    assert lab.target.output(f"ls {FABRIC}").split() == ["discovery_auth",
                                                         "version"]
    assert lab.target.counters()["live_srqs"] == 0

    assert saved(lab, "restoreconfig /tmp/saved.json") == before
    disk = srp.log_in(lab, luns=2).disks[0]
    assert lab.initiator.output(
        f"cksum <{disk}; sg_vpd -p di {disk}") == identity
    assert f"0x{srp.port_gid(lab.target)},t,0x0001" in identity


def with_lab_names(lab, name):
    """A fixture that Debian's own target wrote, for the lab's two ports."""
    text = (FIXTURES / name).read_text()
    return (text.replace("fe80000000000000505400fffe123456",
                         srp.port_gid(lab.target))
            .replace("505400fffe123456", srp.port_gid(lab.initiator)[16:]))


def test_configuration_of_the_stock_target_restores(lab, log):
    text = with_lab_names(lab, "stock-saveconfig.json")
    lab.target.run("cat >/tmp/stock.json", stdin=text)
    config = saved(lab, "restoreconfig /tmp/stock.json")
    assert config["targets"] == ordered(json.loads(text)["targets"])

    ours = lab.target.output(f"cd {FABRIC}/..; find srpt ! -type l "
                             "! -path '*statistics/*' -printf '%M %p\\n'")
    stock = with_lab_names(lab, "stock-configfs.txt")
    assert set(stock.splitlines()) - set(ours.splitlines()) == set()
    added = ["info", "authenticate_target"]
    if lab.option("--kernel", "debian") == "newest":
        # Its LIO gives these to every fabric.
        added += ["default_complete_type", "direct_complete_supported"]
    assert {(line.split()[0], line.rpartition("/")[2]) for line in
            set(ours.splitlines()) - set(stock.splitlines())} == {
        ("-r--r--r--", name) for name in added}

    writable = srp.log_in(lab, "initiator_ext=1", luns=2)
    srp.verify(lab.initiator, writable.disks[0])
    protected, = srp.log_in(lab, "initiator_ext=2").disks
    assert lab.initiator.output(f"blockdev --getro {protected}") == "1"
    assert "shared receive queue" in log.text()


@pytest.mark.slow
def test_our_configuration_restores_on_the_stock_target(lab, log, boot):
    srp.export(lab, {"fileio/file": "/tmp/moved 4M", **RAMDISK},
               attributes={"srp_sq_size": 64})
    srp.log_in(lab, luns=2)
    ours = saved(lab)

    stock = boot("--target", "stock")
    stock.target.run("modprobe -a ib_mthca ib_srpt; cat >/tmp/ours.json",
                     stdin=lab.target.output("cat /tmp/saved.json"))
    assert saved(stock, "restoreconfig /tmp/ours.json") == ours
    srp.verify(stock.initiator, srp.log_in(stock, luns=2).disks[0])


def test_attributes_take_their_whole_range_and_no_more(lab, log):
    srp.export(lab, RAMDISK)
    for name, low, high in (("srp_max_rdma_size", 65536, 16777216),
                            ("srp_max_rsp_size", 40, 1024),
                            ("srp_sq_size", 4, 65535), ("use_srq", 0, 1)):
        for good in (low, hex(high)):
            target.set_attribute(lab, f"attrib/{name}", good)
        for bad in (low - 1, high + 1, "many", "1,024"):
            with pytest.raises(LabError, match="Invalid argument"):
                target.set_attribute(lab, f"attrib/{name}", bad)
            assert (f'{name} must be a number from {low} to {high}, '
                    f'not "{bad}"') in log.text()
        assert lab.target.output(f"cat {TPG}/attrib/{name}") == str(high)

    srp.verify(lab.initiator, srp.log_in(lab).disks[0])
    channels = target.channels(lab)
    target.set_attribute(lab, "attrib/use_srq", 1)
    assert target.channels(lab) == channels
    target.set_attribute(lab, "attrib/use_srq", 0)
    assert not set(channels) & set(target.channels(lab))
    assert "use_srq was changed" in log.text()


def colons(digits):
    return ":".join(re.findall("....", digits))


def try_mkdir(lab, folder, name):
    """Whether the name is taken, and the one line that it draws, if any."""
    lines = lab.target.output(f"""
        cd {folder}; dmesg --clear
        if mkdir '{name}'; then rmdir '{name}'; echo taken; else echo no; fi
        dmesg --notime | grep ib_srpt: || true""").splitlines()
    assert len(lines) <= 2
    return lines[0] == "taken", "".join(lines[1:])


def test_wrong_port_name_gets_its_cause_and_the_right_spelling(lab, log):
    lab.target.run(f"mkdir -p {FABRIC}")
    gid = srp.port_gid(lab.target)
    name, guid = f"0x{gid}", colons(gid[16:])
    for typed, cause, right in (
            (gid, "lacks 0x", name),
            (f"0x{gid.upper()}", "lower case", name),
            (f"0X{gid}", "lower case", name),
            (f"ib.{gid}", "prefix", name),
            (colons(gid), "separators", name),
            (IPv6Address(int(gid, 16)), "separators", name),
            (f"{name} ", "separators", name),
            (guid.upper(), "lower case", guid),
            (f"0x{gid[16:]}", "separators", guid),
            (name[:-1], "too few digits", name),
            (f"{name}00", "too many digits", name),
            (f"{name[:-4]}0000", "no port has the GUID", name),
            ("mthca0", "not a hexadecimal number", name)):
        taken, line = try_mkdir(lab, FABRIC, typed)
        assert not taken
        assert f'"{typed}" is not a port name' in line and cause in line
        assert line.endswith(f" {right}")
    for right in (name, guid):
        assert try_mkdir(lab, FABRIC, right) == (True, "")


def test_wrong_acl_name_gets_its_cause_and_the_right_spelling(lab, log):
    srp.export(lab, RAMDISK, acl=False)
    digits = srp.initiator_wwn(lab).removeprefix("ib.")
    name, guid = f"0x{digits}", colons(digits[16:])
    port = colons(srp.port_gid(lab.target)[16:])
    by_gid, by_guid = f"{TPG}/acls", f"{FABRIC}/{port}/group/acls"
    lab.target.run(f"mkdir -p {by_guid}")
    try:
        for folder, typed, mainline_takes_it, cause, right in (
                (by_gid, f"0x{digits.upper()}", True, "lower case", name),
                (by_gid, f"0X{digits}", True, "lower case", name),
                (by_gid, f"0x{digits[16:]}", True, "too few digits", name),
                (by_gid, f"0x{digits[19:]}", False, "too few digits", name),
                (by_gid, f"0x00{digits}", True, "too many digits", name),
                (by_gid, guid, True, "too few digits", name),
                (by_gid, colons(digits), True, "separators", name),
                (by_gid, f"ib.{digits}", False, "prefix", name),
                (by_gid, "192.0.2.2", True, "not a hexadecimal", "login logs"),
                (by_gid, "host", False, "not a hexadecimal", "login logs"),
                (by_guid, name, True, "too many digits", guid),
                (by_guid, guid.upper(), True, "lower case", guid),
                (by_guid, guid.lstrip("0"), True, "separators", guid)):
            taken, line = try_mkdir(lab, folder, typed)
            assert taken == mainline_takes_it
            assert ("can never match" if taken
                    else "is not an initiator name") in line
            assert cause in line and line.endswith(f" {right}")
        for folder, right in ((by_gid, name), (by_gid, digits),
                              (by_guid, guid)):
            assert try_mkdir(lab, folder, right) == (True, "")
    finally:
        lab.target.run(f"rmdir {FABRIC}/{port}/group {FABRIC}/{port}")


def test_names_that_nearly_match_admit_nobody(lab, log):
    srp.export(lab, RAMDISK, acl=False)
    digits = srp.initiator_wwn(lab).removeprefix("ib.")
    near = (f"0x{digits.upper()} 0x{digits[16:]} 0x00{digits} "
            f"{colons(digits[16:])} {colons(digits)}")
    lab.target.run(f"cd {TPG}/acls; mkdir {near}")
    try:
        assert_refused(lab)
        lab.target.run(f"cd {TPG}/acls; mkdir {digits}")
        srp.log_in(lab, luns=0)
    finally:
        # targetcli cannot list such names.
        lab.target.run(f"rmdir {TPG}/acls/*")


def test_port_and_initiator_named_by_guid(lab, log):
    port, initiator = (colons(srp.port_gid(node)[16:]) for node in lab.nodes)
    group = f"{FABRIC}/{port}/{port}"
    srp.targetcli(lab.target, "/backstores/ramdisk create ram 8M")
    lab.target.run(f"""
        mkdir -p {group}/lun/lun_0; echo 1 >{group}/enable""")
    assert_refused(lab)
    assert f'"mkdir acls/{initiator}" admits it' in log.text()
    lab.target.run(f"""
        mkdir -p {group}/acls/{initiator}/lun_0
        ln -s {FABRIC}/../core/*/ram {group}/lun/lun_0/disk
        ln -s {group}/lun/lun_0 {group}/acls/{initiator}/lun_0/disk""")
    try:
        srp.verify(lab.initiator, srp.log_in(lab, "initiator_ext=5").disks[0])
    finally:
        srp.log_out(lab)
        # targetcli cannot list such names.
        lab.target.run(f"""
            cd {group}; rm acls/*/lun_0/disk lun/lun_0/disk
            rmdir acls/*/lun_0 acls/* lun/lun_0
            cd /; rmdir {group} {FABRIC}/{port}""")
