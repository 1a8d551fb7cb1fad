# SPDX-License-Identifier: GPL-2.0
"""No command harms LIO, a backstore or a read-only LUN."""

import random

import pytest

import backstores
import properties
import scsi
import target
from backstores import Volume
from harness import wait_for
from peer import GUID, cm, iu, rc
from rig import Rig

# The debug kernel warns of a work item on the stack of LIO's EXTENDED COPY.
LAB_OPTIONS = ("--initiator", "none")

COMMANDS = 600
MIB = 1 << 20
KEY, OTHER_KEY = 0x1111, 0x2222


@pytest.fixture(scope="module")
def rig(lab):
    lab.target.run("modprobe -a loop dm-delay sd_mod target_core_iblock "
                   "target_core_pscsi")
    with Rig.serving(lab) as rig:
        yield rig


@pytest.fixture(scope="module")
def trial(rig):
    return properties.Trial(rig.node, rig.peer)


@pytest.fixture
def lun(trial):
    return {name: disk.lun for name, disk in trial.disks.items()}


@pytest.mark.parametrize("kind", properties.KINDS)
def test_random_commands_keep_every_property(trial, kind):
    trial.run(kind, seed=0, count=COMMANDS)


def test_protection_information_is_refused(rig, trial, lun):
    def provoke():
        response = scsi.answer(
            trial.writer, scsi.blocks_cdb(0x88, 0, 2048, 3 * scsi.PROTECT),
            data_in=512, lun=lun["fileio-pi"])
        assert response.sense_code == scsi.INVALID_FIELD_IN_CDB
        assert response.residual_in == 512

    assert "asks for protection information" in rig.complaint_about(provoke)


@pytest.mark.parametrize("kind", ["ramdisk-pi", "fileio-pi", "block-pi"])
def test_no_blocks_are_moved_to_and_from_a_protected_disk(trial, lun, kind):
    for cdb in (iu.read(0, 0), iu.write(0, 0)):
        assert scsi.answer(trial.writer, cdb, lun=lun[kind]).is_good


def test_atomic_write_is_checked_like_any_other(rig, trial, lun):
    def provoke(flags=0, **buffer):
        assert scsi.answer(trial.writer, scsi.blocks_cdb(0x9c, 0, 8, flags),
                           lun=lun["block-pi"], **buffer).status

    assert "goes the wrong way" in rig.complaint_about(
        lambda: provoke(data_in=4096))
    assert "asks for protection information" in rig.complaint_about(
        lambda: provoke(scsi.PROTECT, data_out=bytes(4096)))


@pytest.mark.parametrize("kind, cdb", [
    ("fileio-pi", scsi.blocks_cdb(0x28, 0, 8, scsi.PROTECT)),
    ("fileio", scsi.blocks_cdb(0x93, 0, 8, scsi.UNMAP_BIT)),
    ("pscsi-pi", b"\x04"),
    ("pscsi-pi", scsi.blocks_cdb(0x93, 0, 8, 1))],
    ids=["rdprotect", "unmap", "format", "ndob"])
def test_command_without_a_buffer_cannot_change_a_read_only_lun(
        trial, lun, kind, cdb):
    data = random.randbytes(4096)
    trial.writer.write(0, data, lun=lun[kind])
    assert scsi.answer(trial.reader, cdb, lun=lun[kind]).sense_code in (
        scsi.WRITE_PROTECTED, scsi.INVALID_FIELD_IN_CDB)
    assert trial.reader.read(0, 8, lun=lun[kind]) == data


def test_copy_needs_a_writable_destination(rig, trial, lun):
    channel, source, destination = trial.writer, lun["fileio"], lun["block"]
    old, new = random.randbytes(4096), random.randbytes(4096)
    channel.write(0, new, lun=source)
    copy = scsi.copy(scsi.designator(channel, source),
                     scsi.designator(channel, destination), 8, 0, 16)
    switch = f"{rig.group}/acls/0x{GUID:032x}/lun_{destination}/write_protect"

    for through in (source, destination):
        channel.write(16, old, lun=destination)
        with rig.changed(switch, 1):
            assert scsi.answer(channel, *copy,
                               lun=through).sense_code == scsi.WRITE_PROTECTED
        assert channel.read(16, 8, lun=destination) == old
        assert scsi.answer(channel, *copy, lun=through).is_good
        assert channel.read(16, 8, lun=destination) == new

    # LIO's count of running tasks is wrong after a copy.
    assert channel.finish(channel.submit(
        iu.read(0, 1), data_in=512, lun=source, attribute=iu.ORDERED)).is_good


def test_unmapped_lun_0_is_not_supported(trial):
    channel = trial.reader
    for cdb, options in ((iu.read(0, 1), {"data_in": 512}),
                         (iu.write(0, 1), {"data_out": bytes(512)}),
                         (b"\x25", {"data_in": 8}), (iu.TEST_UNIT_READY, {})):
        assert scsi.answer(channel, cdb, lun=0,
                           **options).sense_code == scsi.LUN_NOT_SUPPORTED
    for cdb in (iu.inquiry(16), scsi.report_luns(16), scsi.request_sense(16)):
        assert scsi.answer(channel, cdb, data_in=16, lun=0).is_good


@pytest.mark.parametrize("room, flag, residual", [
    (128, iu.DATA_IN_UNDERFLOW, 32), (96, 0, 0),
    (64, iu.DATA_IN_OVERFLOW, 32)])
def test_residual_counts_from_the_96_bytes_of_an_inquiry(trial, room, flag,
                                                         residual):
    response = scsi.answer(trial.writer, iu.inquiry(255), data_in=room, lun=0)
    assert (response.flags, response.residual_in) == (flag, residual)


def test_transfer_beyond_a_backstores_limit_is_an_invalid_field(trial, lun):
    response = scsi.answer(trial.writer, iu.read(0, 9 * MIB // iu.BLOCK),
                           data_in=9 * MIB, lun=lun["fileio"])
    assert response.sense_code == scsi.INVALID_FIELD_IN_CDB


def test_immediate_data_of_two_pages_reaches_a_scsi_disk(trial, lun):
    data = random.randbytes(8192)
    trial.writer.write(0, data, immediate=True, lun=lun["pscsi"])
    assert trial.writer.read(0, 16, lun=lun["pscsi"]) == data


@pytest.mark.parametrize("length", [255, 9000])
def test_scsi_disk_that_answers_from_an_interrupt_shows_write_protection(
        rig, trial, lun, length):
    with rig.changed("/sys/bus/pseudo/drivers/scsi_debug/delay", 1):
        for channel, bit in ((trial.writer, 0), (trial.reader, 0x80)):
            command = channel.submit(scsi.mode_sense_10(length),
                                     data_in=length, lun=lun["pscsi-pi"])
            assert channel.finish(command).status == iu.GOOD
            assert command.data[3] & 0x80 == bit


def test_ordered_task_waits_for_the_data_of_an_earlier_write(rig, trial, lun):
    channel = rig.peer.log_in(multichannel=True, immediate=True,
                              terms=cm.Terms(ack_timeout=0))
    channel.write(0, bytes(512), lun=lun["fileio"])
    channel.qp.packets_to_live = 0
    writes = [channel.submit(iu.write(0, 1), data_out=letter * 512,
                             lun=lun["fileio"], **options)
              for letter, options in ((b"1", {}), (b"2", {
                  "immediate": True, "attribute": iu.ORDERED}))]
    wait_for("both to arrive", lambda: rig.node.succeeds(
        f"grep -qx 2 {target.CHANNELS}/*/outstanding"))
    assert trial.writer.read(0, 1, lun=lun["fileio"]) == bytes(512)
    channel.qp.resume()
    assert all(channel.finish(write).is_good for write in writes)
    assert channel.read(0, 1, lun=lun["fileio"]) == b"2" * 512
    channel.log_out()


@pytest.fixture(scope="module")
def volume(rig, trial):
    """LUN 20"""
    volume = Volume(rig.node, "awkward")
    luns = {20: backstores.block(rig.node, "awkward", volume.path)}
    backstores.add_luns(rig.node, rig.group, luns)
    backstores.admit(rig.node, rig.group, GUID, luns)
    return volume


def test_compare_and_write_stays_atomic_whatever_fails(rig, trial, volume):
    """One semaphore too many would let both of the last two compare."""
    channel, cdb = trial.writer, scsi.compare_and_write(0)
    channel.write(0, bytes(512), lun=20)

    silent = rig.peer.log_in(multichannel=True, terms=cm.Terms(ack_timeout=0))
    silent.qp.packets_to_live = 0
    silent.submit(cdb, data_out=bytes(1024), lun=20)
    silent.wait("the fetch", lambda: any(
        packet.opcode == rc.READ_REQUEST for packet in silent.qp.ignored))
    silent.log_out()

    assert channel.finish(channel.manage(iu.LUN_RESET, lun=20)).data[3] == 0
    assert channel.finish(channel.submit(
        cdb, data_out=bytes(1024), lun=20)).sense_code[0] == iu.UNIT_ATTENTION
    with volume.made_to(Volume.fail):
        assert scsi.answer(channel, cdb, bytes(1024), lun=20).status

    other = rig.peer.log_in(multichannel=True)
    with volume.made_to(Volume.crawl):
        rivals = [(sender, sender.submit(cdb, data_out=bytes(512) + new * 512,
                                         lun=20))
                  for sender, new in ((channel, b"a"), (other, b"b"))]
        assert {sender.finish(command).sense_code
                for sender, command in rivals} == {None, scsi.MISCOMPARE}
    other.log_out()


def test_ordered_task_runs_after_an_abort_inside_the_backend(trial, volume):
    channel = trial.writer
    channel.write(0, bytes(512), lun=20)
    with volume.made_to(Volume.hold_writes):
        write = channel.submit(iu.write(0, 1), data_out=bytes(512), lun=20)
        wait_for("the write to be held", volume.held_writes)
        abort = channel.manage(iu.ABORT_TASK, write.tag, lun=20)
        channel.read(0, 1, lun=0)
    assert channel.finish(abort).data == bytes(4)
    channel.forget(write.tag)
    assert channel.finish(channel.submit(
        iu.read(0, 1), data_in=512, lun=20, attribute=iu.ORDERED)).is_good


def test_reservation_moves_to_an_initiator_that_has_not_registered(rig, trial):
    heir = 0x71 << 64 | GUID
    luns = {30: backstores.ramdisk(rig.node, "reserved")}
    backstores.add_luns(rig.node, rig.group, luns)
    backstores.admit(rig.node, rig.group, GUID, luns)
    acl = backstores.admit(rig.node, rig.group, heir, luns)
    port = int(rig.node.output("mkdir -p /etc/target/pr /var/target/pr\n"
                               f"cat {rig.group}/rtpi"), 0)

    for step in (scsi.reserve_out(scsi.REGISTER, 0, KEY),
                 scsi.reserve_out(scsi.RESERVE, KEY),
                 scsi.reserve_out(scsi.REGISTER_AND_MOVE, KEY, OTHER_KEY,
                                  scsi.move_to(port, heir))):
        assert scsi.answer(trial.writer, *step, lun=30).is_good
    channel = rig.peer.log_in(initiator_id=heir)
    channel.write(0, bytes(512), lun=30)
    assert scsi.answer(trial.writer, iu.write(0, 1), bytes(512),
                       lun=30).status == iu.RESERVATION_CONFLICT

    # LIO would warn of the count here.
    rig.node.run(f"rm {acl}/lun_30/disk; rmdir {acl}/lun_30 {acl}")
    channel.wait_for_disconnect()
