# SPDX-License-Identifier: GPL-2.0
"""While one disk or adapter hangs, only its own commands wait."""

import random
from contextlib import ExitStack

import pytest

import adapter
import backstores
import lio
import scsi
import target
from backstores import Volume
from harness import wait_for
from peer import GUID, Peer, cm, iu, rc
from rig import OPTIONS, Rig, verify

LAB_OPTIONS = (*OPTIONS, "--adapters", "2")

HEALTHY, BLOCK, FILE, WITHOUT_TAS = LUNS = range(4)
OTHER, THIRD = (n << 64 | GUID for n in (1, 2))
PATIENT = cm.Terms(ack_timeout=0)
KIB = 1024
DONE = bytes(4)
SECOND_ADDRESS = "0000:02:00.0"


@pytest.fixture(scope="module")
def shared_rig(lab):
    # Less than one channel's credits
    lab.target.run("modprobe ib_srpt srpt_srq_size=64")
    with Rig.serving(lab) as rig:
        rig.volumes = {lun: Volume(rig.node, f"volume{lun}")
                       for lun in LUNS[1:]}
        rig.luns = {
            BLOCK: backstores.block(rig.node, "block",
                                    rig.volumes[BLOCK].path),
            FILE: backstores.fileio(rig.node, "file", rig.volumes[FILE].path),
            WITHOUT_TAS: backstores.block(
                rig.node, "quiet", rig.volumes[WITHOUT_TAS].path,
                emulate_tas=0)}
        backstores.add_luns(rig.node, rig.group, rig.luns)
        backstores.admit(rig.node, rig.group, GUID, rig.luns)
        for name in (OTHER, THIRD):
            backstores.admit(rig.node, rig.group, name,
                             {HEALTHY: lio.DISK, **rig.luns})
        yield rig


@pytest.fixture
def rig(shared_rig):
    yield shared_rig
    shared_rig.close_channels()


@pytest.fixture(scope="module")
def second(lab, shared_rig):
    """A peer on the second adapter, and that port's portal group"""
    node = lab.pair(adapter=2).target
    group = lio.group_of(node)
    backstores.add_luns(node, group, {HEALTHY: lio.DISK})
    backstores.admit(node, group, GUID, {HEALTHY: lio.DISK})
    node.run(f"echo 1 >{group}/enable")
    with Peer.attach(node, 2) as peer:
        peer.service = shared_rig.peer.target.node_guid
        peer.activate()
        yield peer, group


def log_in(rig, name=GUID, multichannel=True):
    """With no unit attention left"""
    channel = rig.peer.log_in(initiator_id=name, multichannel=multichannel,
                              iu_size=8260, immediate=True, terms=PATIENT)
    for lun in LUNS:
        assert scsi.answer(channel, iu.TEST_UNIT_READY, lun=lun).is_good
    return channel


def catch_up(channel):
    """Earlier commands are then in their backstore, or wait for it."""
    channel.read(0, 1, lun=HEALTHY)


def reads(channel, count, size=512, lun=BLOCK):
    return [channel.submit(iu.read(0, size // iu.BLOCK), data_in=size,
                           lun=lun) for _ in range(count)]


def write(channel, lun, lba=0, letter=b"w"):
    return channel.submit(iu.write(lba, 8), data_out=letter * 4096,
                          immediate=True, lun=lun)


def statuses(channel, commands):
    return {channel.finish(command).status for command in commands}


def test_other_lun_of_the_channel_is_served(rig):
    channel = log_in(rig)
    with rig.volumes[FILE].stalling():
        stuck = [write(channel, FILE, 8 * n) for n in range(4)]
        verify(channel, 16 * KIB, 8)
        assert scsi.answer(channel, iu.inquiry(), data_in=36, lun=FILE).is_good
        assert not any(command.response for command in stuck)
    assert statuses(channel, stuck) == {iu.GOOD}


@pytest.mark.parametrize("lun", [BLOCK, FILE], ids=["block", "fileio"])
def test_stuck_lun_cannot_keep_all_credits(rig, lun):
    channel = log_in(rig)
    with rig.volumes[lun].stalling():
        stuck = [write(channel, lun) for _ in range(channel.credits)]
        verify(channel, 4 * KIB, 8)
        assert channel.finish(write(channel, lun)).status == iu.TASK_SET_FULL
    assert statuses(channel, stuck[:112]) == {iu.GOOD}
    assert statuses(channel, stuck[112:]) == {iu.TASK_SET_FULL}


@pytest.mark.parametrize("lun", [BLOCK, WITHOUT_TAS], ids=["tas", "no-tas"])
def test_reset_that_waits_returns_another_initiators_credits(rig, lun):
    resetter, other = log_in(rig), log_in(rig, OTHER)
    with rig.volumes[lun].stalling():
        own = write(resetter, lun)
        catch_up(resetter)
        victims = reads(other, 100, lun=lun)
        catch_up(other)
        reset = resetter.manage(iu.LUN_RESET, lun=lun)
        for victim in victims:
            response = other.finish(victim)
            assert (response.status == iu.TASK_ABORTED if lun == BLOCK
                    else response.sense_code == (iu.ABORTED_COMMAND, 0, 0))
        assert other.credits == other.grant.credits
        verify(other, 512, other.credits)
        assert not reset.response
    assert resetter.finish(reset).data == DONE
    assert not own.response and resetter.credits == resetter.grant.credits


def test_stuck_reads_leave_memory_for_other_disks(rig):
    first, sibling, other = log_in(rig), log_in(rig), log_in(rig, OTHER)
    log, stuck, size = rig.log(), {}, 512 * KIB
    with rig.parameter("max_data_mb", 4), rig.volumes[BLOCK].stalling():
        for channel in (first, sibling, other):
            stuck[channel] = reads(channel, 16, size)
            catch_up(channel)
        for channel in stuck:
            assert statuses(channel,
                            reads(channel, 1, size, HEALTHY)) == {iu.GOOD}
        # Earlier tests may have used up the message's rate limit.
        wait_for("the cause to be logged",
                 lambda: statuses(first, reads(first, 1, size))
                 and "half of max_data_mb" in log.text())

    # An ACL gets half of the limit for the backstore, and all three quarters.
    assert [[channel.finish(read).status for read in commands]
            for channel, commands in stuck.items()] == [
        [iu.GOOD] * 4 + [iu.TASK_SET_FULL] * 12,
        [iu.BUSY] * 16,
        [iu.GOOD] * 2 + [iu.TASK_SET_FULL] * 14]


def test_reconnecting_initiator_leaves_room_for_another(rig):
    other = log_in(rig, OTHER)
    with rig.parameter("max_channels", 3), rig.volumes[FILE].stalling():
        for _ in range(6):
            channel = log_in(rig, multichannel=False)
            write(channel, FILE)
            catch_up(channel)
        wait_for("the old channels to go",
                 lambda: len(target.channels(rig.lab)) == 2)
        assert rig.node.counters()["live_qps"] == 4
        other.log_out()
        verify(log_in(rig, OTHER))


def test_reservation_ends_with_its_channel_although_a_disk_is_stuck(rig):
    holder, other = log_in(rig), log_in(rig, OTHER)
    with rig.volumes[BLOCK].stalling():
        reads(holder, 1)
        assert scsi.answer(holder, scsi.RESERVE_6, lun=HEALTHY).is_good
        assert scsi.answer(other, iu.read(0, 1), data_in=512,
                           lun=HEALTHY).status == iu.RESERVATION_CONFLICT
        catch_up(holder)
        holder.log_out()
        wait_for("the reservation to end", lambda: scsi.answer(
            other, iu.read(0, 1), data_in=512, lun=HEALTHY).is_good)


@pytest.mark.parametrize("lun", [BLOCK, FILE], ids=["block", "fileio"])
def test_reserve_that_waits_as_its_channel_closes_reserves_nothing(rig, lun):
    holder, other = log_in(rig), log_in(rig, OTHER)
    # This disk keeps the session, whose end would release a reservation.
    with rig.volumes[WITHOUT_TAS].stalling():
        reads(holder, 1, lun=WITHOUT_TAS)
        with rig.volumes[lun].stalling():
            write(holder, lun)
            reserve = holder.submit(scsi.RESERVE_6, lun=lun,
                                    attribute=iu.ORDERED)
            catch_up(holder)
            assert not reserve.response
            holder.log_out()
            wait_for("the channel to go",
                     lambda: len(target.channels(rig.lab)) == 1)
        # It overlaps the stuck write, and so ends after it.
        assert statuses(other, [write(other, lun)]) == {iu.GOOD}
        assert statuses(other, reads(other, 8, lun=lun)) == {iu.GOOD}


def sleeps_in(rig, function):
    return int(rig.node.output(
        f"cat /proc/[0-9]*/stack 2>/dev/null | grep -c {function} || true"))


def test_reset_beside_preempt_and_abort(rig):
    preemptor, victim, resetter = (log_in(rig, name)
                                   for name in (GUID, OTHER, THIRD))
    rig.node.run("mkdir -p /etc/target/pr /var/target/pr")
    for channel, key in ((preemptor, 1), (victim, 2), (resetter, 3)):
        assert scsi.answer(channel, *scsi.reserve_out(scsi.REGISTER, 0, key),
                           lun=BLOCK).is_good
    assert scsi.answer(victim, *scsi.reserve_out(scsi.RESERVE, 2),
                       lun=BLOCK).is_good
    cdb, data = scsi.reserve_out(scsi.PREEMPT_AND_ABORT, 1, 2)

    # The second reset is next in line for LIO's mutex, the preemption last.
    with rig.volumes[BLOCK].stalling():
        stuck = [write(victim, BLOCK)]
        catch_up(victim)
        resets = [resetter.manage(iu.LUN_RESET, lun=BLOCK) for _ in range(2)]
        catch_up(resetter)
        preemption = preemptor.submit(cdb, data_out=data, lun=BLOCK,
                                      immediate=True)
        wait_for("the preemption to wait",
                 lambda: sleeps_in(rig, "target_scsi3_emulate_pr_out"))
        verify(victim)
    assert all(resetter.finish(reset).data == DONE for reset in resets)
    assert preemptor.finish(preemption).status in (iu.GOOD, iu.TASK_ABORTED)
    assert statuses(victim, stuck) == {iu.TASK_ABORTED}
    assert scsi.answer(preemptor, *scsi.reserve_out(scsi.CLEAR, 1),
                       lun=BLOCK).is_good


def test_stuck_commands_do_not_empty_the_shared_receive_queue(rig):
    log = rig.log()
    with rig.attribute("use_srq", 1):
        channel, other = log_in(rig), log_in(rig, OTHER)
        with rig.volumes[BLOCK].stalling():
            for _ in range(100):
                write(channel, BLOCK)
            catch_up(channel)
            verify(other, 4 * KIB, 16, immediate=True)
            channel.log_out()
            wait_for("the channel to go",
                     lambda: len(target.channels(rig.lab)) == 1)
        verify(other, 4 * KIB, 16, immediate=True)
    assert [line for line in log.complaints() if "cannot" in line] == []


def test_aborting_stuck_reads_needs_neither_the_disk_nor_a_worker(rig):
    channel = log_in(rig)
    with rig.volumes[BLOCK].stalling():
        for _ in range(3):
            stuck = reads(channel, 100)
            catch_up(channel)
            assert channel.finish(channel.manage(iu.ABORT_TASK_SET,
                                                 lun=BLOCK)).data == DONE
            assert channel.credits == channel.grant.credits
            for command in stuck:
                channel.forget(command.tag)
        assert sleeps_in(rig, "target_put_cmd_and_wait") == 0
        verify(channel, 512, channel.credits)
    channel.read(0, 1, lun=BLOCK)
    assert not channel.unclaimed


def test_late_write_lands_before_newer_data_of_the_next_login(rig):
    volume = rig.volumes[BLOCK]
    with volume.made_to(Volume.hold_writes):
        write(log_in(rig), BLOCK, 0, b"o")
        wait_for("the write to be held", volume.held_writes)

        channel, other = log_in(rig, multichannel=False), log_in(rig, OTHER)
        newer = write(channel, BLOCK, 4, b"n")
        catch_up(channel)
        elsewhere = write(other, BLOCK, 64)
        catch_up(other)
        assert volume.held_writes() == 2
    assert channel.finish(newer).is_good and other.finish(elsewhere).is_good
    assert channel.read(0, 12, lun=BLOCK) == b"o" * 2048 + b"n" * 4096


@pytest.mark.parametrize("function", [iu.ABORT_TASK, iu.ABORT_TASK_SET,
                                      iu.LUN_RESET])
def test_nothing_of_a_sibling_follows_the_answer(rig, function):
    first, sibling = log_in(rig), log_in(rig)
    sibling.tags = iter(range(1000, 2000))
    sibling.qp.packets_to_live = 0
    read = sibling.submit(iu.read(0, 16), data_in=8192, lun=HEALTHY)
    sibling.wait("its data to be on the way", lambda: any(
        packet.opcode in rc.WRITE for packet in sibling.qp.ignored))

    request = first.manage(function, read.tag, lun=HEALTHY)
    for _ in range(3):
        first.read(0, 1, lun=BLOCK)
    assert not request.response
    sibling.qp.resume()
    assert first.finish(request).data == DONE
    assert read.response


def test_task_set_is_that_of_one_initiator_and_lun(rig):
    first, sibling, other = log_in(rig), log_in(rig), log_in(rig, OTHER)
    with rig.volumes[BLOCK].stalling(), rig.volumes[FILE].stalling():
        covered, foreign = reads(sibling, 2), reads(other, 2)
        elsewhere = write(sibling, FILE)
        catch_up(sibling)
        catch_up(other)
        assert first.finish(first.manage(iu.ABORT_TASK_SET,
                                         lun=BLOCK)).data == DONE
        assert [read.response.status
                for read in covered] == [iu.TASK_ABORTED] * 2
    assert statuses(other, foreign) == {iu.GOOD}
    assert sibling.finish(elsewhere).is_good


def test_stuck_disk_is_named_once(rig):
    channels = [log_in(rig, name) for name in (GUID, OTHER)]
    log = rig.log()
    with rig.volumes[BLOCK].stalling():
        stuck = [(channel, reads(channel, 2)) for channel in channels]
        log.wait_for("has held a command")
    for channel, commands in stuck:
        assert statuses(channel, commands) == {iu.GOOD}
    log.wait_for("backstore iblock_1/block answers again")
    line, = log.complaints()
    assert "backstore iblock_1/block has held a command" in line


@pytest.mark.slow
def test_watchdog_does_not_blame_the_initiator_for_a_disk(rig):
    channel = log_in(rig)
    log = rig.log()
    with rig.volumes[FILE].stalling():
        catch_up(channel)
        stuck = write(channel, FILE)
        wait_for("the watchdog to have looked three times", lambda: int(
            rig.node.output(f"cat {target.CHANNELS}/*/age")) > 100, 200)
    assert channel.finish(stuck).is_good
    line, = log.complaints()
    assert "backstore fileio_1/file has held a command" in line


def test_stuck_disk_holds_up_no_adapter(rig, second):
    peer, group = second
    data = random.randbytes(4096)
    channel = log_in(rig)
    with rig.volumes[FILE].stalling():
        channel.submit(iu.write(0, 8), data_out=data, immediate=True, lun=FILE)
        catch_up(channel)
        channel.log_out()

        verify(peer.log_in())
        rig.node.run(f"echo 0 >{group}/enable; echo 1 >{group}/enable",
                     timeout=60)
        for address, user in ((SECOND_ADDRESS, peer),
                              (adapter.ADDRESS, rig.peer)):
            rig.node.run(f"cd {adapter.DRIVER}; echo {address} >unbind\n"
                         f"echo {address} >bind", timeout=120)
            user.activate()
            verify(user.log_in())
    assert log_in(rig).read(0, 8, lun=FILE) == data


def test_silent_adapter_holds_up_no_login_on_another(lab, rig, second):
    peer, _ = second
    silent = lab.pair(adapter=2).target
    with ExitStack() as cleanup:
        before = silent.counters()["firmware_commands"]
        silent.fault("hang-command", "RST2INIT_QP")
        cleanup.callback(rig.node.fault, "clear")
        peer.mads.send(peer.prepare_login()[1])
        wait_for("the login to reach the firmware",
                 lambda: sleeps_in(rig, "srpt_login")
                 and silent.counters()["firmware_commands"] > before)

        channel = log_in(rig)
        verify(channel)
        channel.log_out()
        rig.close_channels()
        assert sleeps_in(rig, "srpt_login")
