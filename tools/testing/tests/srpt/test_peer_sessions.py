# SPDX-License-Identifier: GPL-2.0
"""Logins, I/O and closing, with awkward initiators and a faulty adapter."""

import random
import re
import struct
import time
from contextlib import contextmanager, nullcontext
from dataclasses import replace

import pytest

import adapter
import crowd
import lio
import target
from harness import LabError, wait_for
from peer import GUID, LoginRejected, cm, iu, mad, rc, subnet
from peer.memory import Descriptor
from rig import (ALL_BUFFERS, OPTIONS, PARAMETERS, Rig,
                 fall_silent_in_a_transfer, fill_receive_queue, verify)

ON_CONNECTX = ("own", "mixed")
LAB_OPTIONS = OPTIONS

MIB = 1 << 20
MANY = 1000000
CONTROLLER_PROFILE = mad.Mad(mad.DEVICE, mad.GET, 0x11, modifier=1)
NEVER_GIVE_UP = cm.Terms(ack_timeout=31, cm_timeout=31)
QUICK = cm.Terms(ack_timeout=15)


@pytest.fixture(scope="module")
def shared_rig(lab):
    with Rig.serving(lab) as rig:
        yield rig


@pytest.fixture
def rig(shared_rig):
    yield shared_rig
    shared_rig.close_channels()
    assert shared_rig.node.counters()["live_qps"] == shared_rig.lab.special_qps


@pytest.fixture(params=[0, 1], ids=["own-queue", "srq"])
def either_queue(request, rig):
    with rig.attribute("use_srq", request.param):
        yield request.param


def test_clean_logout_logs_no_error(rig, either_queue):
    log = rig.log()
    channels = [rig.peer.log_in(multichannel=True) for _ in range(2)]
    assert rig.node.counters()["live_srqs"] == either_queue
    for channel in channels:
        verify(channel)
    channels[0].log_out()
    channels[1].send(bytes([iu.I_LOGOUT]).ljust(16, b"\0"))
    channels[1].wait_for_disconnect()
    rig.close_channels()
    assert log.warnings() == []


def test_a_slow_host_is_the_only_excuse_for_a_warning(rig):
    log = rig.log()
    rig.node.run("""
        echo '<4>hrtimer: interrupt took 11429644 ns' >/dev/kmsg
        echo '<4>TARGET_CORE[srpt]: a warning' >/dev/kmsg
        echo '<6>TARGET_CORE[srpt]: a remark' >/dev/kmsg""")
    assert [line.partition("] ")[2] for line in log.warnings()] == [
        "TARGET_CORE[srpt]: a warning"]


def test_writing_use_srq_as_it_is_changes_nothing(rig, either_queue):
    channel = rig.peer.log_in()
    with rig.attribute("use_srq", either_queue):
        verify(channel)
    verify(channel)


def test_login_without_an_acl_is_told_why_and_the_log_names_the_rule(rig):
    stranger = 0x77 << 64 | GUID

    def provoke():
        with pytest.raises(LoginRejected) as rejection:
            rig.peer.log_in(initiator_id=stranger)
        assert rejection.value.reason == iu.NO_REASON

    name = re.search(r'no ACL has that name; "acls/ create ib\.(\w+)"',
                     rig.complaint_about(provoke))[1]
    rig.node.run(f"mkdir {rig.group}/acls/0x{name}")
    channel = rig.peer.log_in(initiator_id=stranger)
    rig.node.run(f"rmdir {rig.group}/acls/0x{name}")
    channel.wait_for_disconnect()


def test_advertised_request_size_is_the_one_enforced(rig):
    limit = int.from_bytes(rig.peer.mads.ask(CONTROLLER_PROFILE).data[44:48],
                           "big")
    for size in (260, 580, 4148, limit):
        channel = rig.peer.log_in(iu_size=size)
        assert channel.grant.request_size == size
        verify(channel, fragments=min((size - 68) // 16, 255))
        channel.send(iu.command(0, iu.TEST_UNIT_READY).ljust(size, b"\0"))
        assert channel.next_unclaimed().is_good

    def provoke():
        with pytest.raises(LoginRejected) as rejection:
            rig.peer.log_in(iu_size=limit + 1)
        assert rejection.value.reason == iu.IU_TOO_LARGE

    assert re.search(rf"{limit + 1} bytes.*\({limit}\)",
                     rig.complaint_about(provoke))


@pytest.mark.parametrize("count", [1, 3])
def test_commands_that_overtake_the_rtu_run_once_and_in_order(rig, count):
    channel = rig.peer.log_in(rtu=False)
    arrivals = []
    deliver = channel.qp.deliver
    channel.qp.deliver = lambda unit: (
        arrivals.append(iu.Response.unpack(unit).tag), deliver(unit))

    with channel.link.lock:
        commands = [channel.submit(iu.inquiry(), data_in=36)
                    for _ in range(count)]
    for command in commands:
        assert channel.finish(command).is_good
        assert command.data[8:15] == b"LIO-ORG"

    # Only an established connection ends with a DREQ.
    rig.close_channels()
    channel.wait_for_disconnect()
    assert channel.connection.got_dreq
    assert arrivals == [command.tag for command in commands]


def test_events_from_interrupts_and_from_the_peer_share_locks_safely(rig):
    """Lockdep judges, having seen the channel's lock in both contexts."""
    unconfirmed = rig.peer.log_in(rtu=False)
    verify(unconfirmed)
    unconfirmed.log_out()

    interrupted = rig.peer.log_in(rtu=False)
    verify(interrupted)
    interrupted.qp.request(0x02, bytes(48))
    interrupted.wait_for_disconnect()
    assert re.search(r"debug_locks: +1",
                     rig.node.output("cat /proc/lockdep_stats"))


def test_restarted_initiator_gets_in_although_its_channels_fill_the_target(
        rig):
    with rig.parameter("max_channels", 1):
        abandoned = rig.peer.log_in()
        with pytest.raises(LoginRejected):
            rig.peer.log_in(multichannel=True)
        verify(abandoned)
        verify(rig.peer.log_in())
        abandoned.wait_for_disconnect()


def test_login_from_another_partition_replaces_no_channel(rig):
    channel, mads = rig.peer.log_in(), rig.peer.mads
    subnet.set_pkeys(mads, 0xffff, 0x8001)
    wait_for("the new P_Key", lambda:
             rig.node.port_attribute("pkeys/1") == "0x8001")
    mads.pkey = 0x8001
    try:
        rig.peer.log_in().log_out()
    finally:
        mads.pkey = 0xffff
        subnet.set_pkeys(mads, 0xffff)
    verify(channel)


def test_one_initiators_default_share_leaves_room_for_another(rig):
    everyone, one = (int(rig.node.output(f"cat {PARAMETERS}/{name}"))
                     for name in ("max_channels", "max_initiator_channels"))
    assert everyone / 2 < one < everyone


@pytest.mark.parametrize("name", ["max_channels", "max_initiator_channels",
                                  "max_data_mb"])
def test_limit_that_would_stop_service_is_refused(rig, name):
    log, path = rig.log(), f"{PARAMETERS}/{name}"
    before = rig.node.output(f"cat {path}")
    for bad in ("0", "-1", "many"):
        assert not rig.node.succeeds(f"echo {bad} >{path}")
        assert f'{name} must be a number from 1 to 2147483647, not "{bad}"' \
            in log.text()
    assert rig.node.output(f"cat {path}") == before


def test_request_size_has_a_limit_and_zero_loads_the_default(rig):
    lio.unexport(rig.node)
    rig.node.run("rmmod ib_srpt")
    log = rig.log()
    assert not rig.node.succeeds("modprobe ib_srpt srp_max_req_size=262145")
    assert "it must be from 996 to 262144" in log.text()
    rig.node.run("modprobe ib_srpt max_channels=0 max_data_mb=0")
    lio.export(rig.node)
    verify(rig.peer.log_in())


def test_smallest_response_size_holds_the_sense_code(rig):
    with rig.attribute("srp_max_rsp_size", 40):
        channel = rig.peer.log_in()
    assert channel.finish(channel.submit(b"\x1f")).sense_code == (5, 0x20, 0)


def test_second_name_of_a_port_has_its_own_flag_and_channels(rig):
    channel = rig.peer.log_in()
    guid = ":".join(re.findall("....", f"{rig.peer.target.port_guid:016x}"))
    port, stranger = f"{target.FABRIC}/{guid}", 0x78 << 64 | GUID
    acl = f"{port}/group/acls/0002:c902:0021:7b21"
    rig.node.run(f"mkdir -p {acl}")

    def provoke():
        with pytest.raises(LoginRejected):
            rig.peer.log_in(initiator_id=stranger)

    assert "that has its ACL is not enabled" in rig.complaint_about(provoke)
    rig.node.run(f"echo 1 >{port}/group/enable")
    guest = rig.peer.log_in(initiator_id=stranger)
    rig.node.run(f"echo 0 >{port}/group/enable")
    guest.wait_for_disconnect()
    rig.node.run(f"rmdir {acl} {port}/group {port}")
    verify(channel)
    verify(rig.peer.log_in())


def test_disconnect_with_requests_outstanding_is_no_logout(rig):
    log = rig.log()

    def reason():
        channel = rig.peer.log_in(terms=NEVER_GIVE_UP)
        stuck_writes(channel, 1)
        channel.wait("the fetch", lambda: read_requests(channel))
        channel.log_out()
        rig.close_channels()
        return re.search("closed a channel of .*: (.*)", log.text())

    assert wait_for("the rate limit to pass", reason)[1] == (
        "the initiator disconnected with requests outstanding")


@contextmanager
def no_four_contiguous_pages(rig):
    knobs = "cd /sys/kernel/debug/fail_page_alloc"
    rig.node.run(f"""{knobs}; echo 2 >min-order; echo 0 >verbose
        echo N >ignore-gfp-wait; echo N >ignore-gfp-highmem
        echo {MANY} >times; echo 100 >probability""")
    try:
        yield
        assert int(rig.node.output(f"{knobs}; cat times")) < MANY
    finally:
        rig.node.run(f"{knobs}; echo 0 >probability")


@pytest.mark.parametrize("immediate", [False, True], ids=["rdma", "immediate"])
def test_login_needs_no_four_contiguous_pages(rig, either_queue, immediate):
    with no_four_contiguous_pages(rig):
        channel = rig.peer.log_in(iu_size=8276, immediate=immediate)
        verify(channel, immediate=immediate)


@contextmanager
def no_pages(rig):
    """For the target's own allocations"""
    start, size = (int(rig.node.output(
        f"grep '^ib_srpt ' /proc/modules | cut -d ' ' -f {field}"), 0)
        for field in (6, 2))
    knobs = "cd /sys/kernel/debug/fail_page_alloc"
    rig.node.run(f"""{knobs}; echo 0 >min-order; echo 0 >verbose
        echo N >ignore-gfp-wait; echo N >ignore-gfp-highmem
        echo {start:#x} >require-start; echo {start + size:#x} >require-end
        echo 10 >stacktrace-depth; echo -1 >times; echo 100 >probability""")
    try:
        yield
    finally:
        rig.node.run(f"""{knobs}; echo 0 >probability
            echo 0 >require-start; echo 0xffffffffffffffff >require-end""")


@pytest.mark.parametrize("writing", [False, True], ids=["read", "write"])
def test_shortage_of_buffers_is_busy_before_the_command_runs(rig, writing):
    channel = rig.peer.log_in()
    channel.write(0, bytes(512))
    options = {"data_out": b"x" * 65536} if writing else {"data_in": 65536}

    def provoke():
        with no_pages(rig):
            command = channel.submit(
                (iu.write if writing else iu.read)(0, 128), **options)
            assert channel.finish(command).status == iu.BUSY
        assert command.moved == 0
        return "must retry a command for LUN 0: memory is short" in log.text()

    log = rig.log()
    wait_for("the rate limit to pass", provoke)
    assert channel.read(0, 1) == bytes(512)


@pytest.mark.parametrize("slots, depth", [
    (4, 2), (16, 4), pytest.param(4, 16, marks=pytest.mark.slow)])
def test_large_transfers_wait_for_a_small_send_queue(rig, slots, depth):
    with rig.attribute("srp_sq_size", slots):
        channel = rig.peer.log_in()
    verify(channel, MIB, depth, fragments=255)


@pytest.mark.slow
def test_busy_initiators_at_full_depth_on_the_smallest_send_queue(rig):
    with rig.attribute("srp_sq_size", 4):
        channels = [rig.peer.log_in(multichannel=True) for _ in range(2)]
    data = random.randbytes(MIB)
    channels[0].write(0, data)
    # Their one ACL may hold half of this for the disk.
    with rig.parameter("max_data_mb", 4 * channels[0].grant.credits):
        reads = [(channel, channel.submit(iu.read(0, MIB // iu.BLOCK),
                                          data_in=MIB, fragments=255))
                 for _ in range(channels[0].credits) for channel in channels]
        for channel, read in reads:
            assert channel.finish(read, 600).is_good
            assert read.data == data


def deep_channel(rig, has_srq, **options):
    channel = rig.peer.log_in(**options)
    if not has_srq:
        fill_receive_queue(rig.lab, channel)
    return channel


def test_a_channel_gets_its_buffers_with_its_first_burst(rig):
    channel = rig.peer.log_in()
    verify(channel, 512, 16)
    assert target.total(rig.lab, "recv_buffers") == 36
    with rig.fault("hold-completions"):
        reads = [channel.submit(iu.read(0, 1), data_in=iu.BLOCK)
                 for _ in range(channel.credits)]
        channel.wait("an RNR NAK", lambda: channel.qp.rnr_naks_received)
        rig.node.fault("release-completions")
    assert all(channel.finish(read).is_good for read in reads)
    wait_for("its buffers", lambda:
             target.total(rig.lab, "recv_buffers") == ALL_BUFFERS)


def answer_a_burst(rig, channel, count):
    """All must have a buffer before the target sees the first."""
    with rig.fault("hold-completions"):
        probes = [channel.submit(bytes(6)) for _ in range(count)]
        channel.wait("a burst to arrive",
                     lambda: not channel.qp.unacknowledged)
        rig.node.fault("release-completions")
    assert all(channel.finish(probe).is_good for probe in probes)


@pytest.mark.parametrize("earlier", [3, 4])
def test_buffers_that_wait_to_be_posted_shorten_no_burst(rig, earlier):
    channel = rig.peer.log_in()
    for _ in range(earlier):
        channel.read(0, 1)
    answer_a_burst(rig, channel, 33)
    assert channel.qp.rnr_naks_received == 0


def test_a_channel_gets_its_buffers_after_a_shortage(rig):
    channel, = crowd.log_in(rig.peer, 1)
    channel.write(0, bytes(512), immediate=True)
    with no_pages(rig):
        answer_a_burst(rig, channel, 32)
        assert target.total(rig.lab, "recv_buffers") == 36
    wait_for("its buffers", lambda:
             target.total(rig.lab, "recv_buffers") == ALL_BUFFERS)
    verify(channel, 512, channel.credits)


def test_a_burst_counts_although_its_commands_end_one_by_one(rig):
    """Work that runs for longer than this lets LIO's work in."""
    with rig.changed(
            "/sys/module/workqueue/parameters/cpu_intensive_thresh_us", 200):
        for _ in range(3):
            fill_receive_queue(rig.lab, rig.peer.log_in())


# The kernel's CM waits for the completions of its MADs.
@pytest.mark.own_core
def test_channels_share_a_completion_queue_and_close_alone(rig):
    def queues():
        return rig.node.output("rdma resource show cq").count("[ib_srpt]")

    quiet, failing, *others = (
        rig.peer.log_in(multichannel=True, terms=NEVER_GIVE_UP)
        for _ in range(8))
    assert queues() == 2
    fall_silent_in_a_transfer(failing)
    with rig.fault("hold-completions"):
        reads = [channel.submit(iu.read(0, 1), data_in=iu.BLOCK)
                 for channel in (quiet, *others)]
        quiet.wait("its request to arrive",
                   lambda: not quiet.qp.unacknowledged)
        rig.node.run("cd /sys/kernel/ib_srpt; "
                     "echo 1 >$(ls | sort -n | sed -n 2p)/close")
        wait_for("its QP to stop", lambda: rig.node.counters()["live_qps"]
                 == rig.lab.special_qps + len(reads))
        rig.node.fault("release-completions")
    for channel, read in zip((quiet, *others), reads):
        assert channel.finish(read).is_good
        verify(channel)
    rig.close_channels()
    assert queues() == 0


def test_a_failed_completion_queue_ends_its_channels_and_gets_no_more(rig):
    # With one completion vector or with two, these share a queue.
    first, _, second = (rig.peer.log_in(multichannel=True) for _ in range(3))
    verify(first)
    verify(second)
    with rig.fault("fail-cqs", 1):
        first.submit(iu.read(0, 1), data_in=iu.BLOCK)
        first.wait_for_disconnect()

    # The second channel has not noticed yet, and so keeps the queue.
    later = [rig.peer.log_in(multichannel=True) for _ in range(2)]
    for channel in later:
        verify(channel)
    second.submit(iu.read(0, 1), data_in=iu.BLOCK)
    second.wait_for_disconnect()
    for channel in later:
        verify(channel)


@pytest.mark.parametrize("count", [
    400, pytest.param(10000, marks=pytest.mark.slow)])
def test_each_credit_returns_once_and_has_a_buffer(rig, either_queue, count):
    channel = deep_channel(rig, either_queue, immediate=True)
    kinds = (
        (iu.GOOD, iu.read(0, 1), {"data_in": 512}),
        (iu.GOOD, iu.write(1, 1), {"data_out": bytes(512)}),
        (iu.GOOD, iu.write(2, 1), {"data_out": bytes(512), "immediate": True}),
        (iu.CHECK_CONDITION, b"\x12\x01\x77", {}),
        (iu.CHECK_CONDITION, iu.read(0, 1), {"data_out": bytes(512)}))
    commands = [(status, channel.submit(cdb, **options)) for status, cdb,
                options in random.Random(count).choices(kinds, k=count)]
    for status, command in commands:
        assert channel.finish(command).status == status

    assert channel.credits == channel.most_credits == channel.grant.credits
    assert channel.qp.rnr_naks_received == 0
    assert not channel.unclaimed


def test_resets_and_aborts_at_full_depth_return_every_credit(rig):
    channel = rig.peer.log_in()
    for _ in range(3):
        with channel.link.lock:
            writes = [channel.submit(iu.write(0, 16), data_out=bytes(8192))
                      for _ in range(100)]
            requests = [channel.manage(iu.ABORT_TASK, write.tag)
                        for write in writes[-8:]]
        for request in requests:
            assert channel.finish(request).data == bytes(4)
        assert channel.finish(channel.manage(iu.LUN_RESET)).data == bytes(4)
        with channel.link.lock:
            for tag in list(channel.pending):
                channel.forget(tag)
        channel.read(0, 1)

    assert channel.credits == channel.most_credits == channel.grant.credits
    assert not channel.unclaimed


@pytest.mark.parametrize("size, fragments, inside", [
    (512, 1, 0), (8192, 3, 2), (65536, 300, 255),
    pytest.param(4 * MIB, 16384, 0, marks=pytest.mark.slow),
    pytest.param(65536, 16384, 0, marks=pytest.mark.slow)])
def test_table_outside_the_command_is_fetched(rig, size, fragments, inside):
    with rig.attribute("srp_sq_size", 4):
        channel = rig.peer.log_in()
    # The longest table needs no large block; LIO's list of 1,024 pages does.
    memory_is_short = fragments == 16384 and size < MIB
    with no_four_contiguous_pages(rig) if memory_is_short else nullcontext():
        verify(channel, size, 2, fragments, inside=inside)
    assert channel.credits == channel.grant.credits


@pytest.mark.parametrize("writing", [False, True], ids=["read", "write"])
def test_fetched_table_that_does_not_add_up_moves_no_data(rig, writing):
    channel = rig.peer.log_in()
    channel.write(0, b"k" * 1024)
    room = bytearray(b"x" * 1024)
    for lengths in ((512,), (1024, 1), (1 << 31, 1 << 31, 1024)):
        buffer = channel.memory.register(memoryview(room), not writing)
        table = channel.register_table([replace(buffer, length=length)
                                        for length in lengths])
        channel.send(iu.command(
            0, (iu.write if writing else iu.read)(0, 2),
            iu.external(table, 1024),
            **{"data_out" if writing else "data_in": iu.INDIRECT}))
        assert channel.next_unclaimed().sense_code == (5, 0x0e, 0x03)
    assert (room, channel.read(0, 2)) == (b"x" * 1024, b"k" * 1024)
    assert channel.credits == channel.grant.credits


def read_requests(channel):
    return {packet.psn for packet in channel.qp.ignored
            if packet.opcode == rc.READ_REQUEST}


def test_closing_does_not_wait_for_a_table(rig):
    channel = rig.peer.log_in(terms=NEVER_GIVE_UP)
    channel.qp.packets_to_live = 0
    channel.submit(iu.read(0, 16), data_in=8192, fragments=2, inside=0)
    channel.submit(iu.write(0, 16), data_out=bytes(8192), fragments=2,
                   inside=0)
    channel.wait("both fetches", lambda: len(read_requests(channel)) == 2)
    rig.close_channels()
    channel.wait_for_disconnect()


@pytest.mark.parametrize("limit, used", [(1, 1), (3, 2)])
def test_initiators_limit_on_rdma_reads_is_honoured(rig, limit, used):
    channel = rig.peer.log_in(terms=replace(NEVER_GIVE_UP, rdma_reads=limit))
    channel.qp.packets_to_live = 0
    write = channel.submit(iu.write(0, 16), data_out=bytes(8192), fragments=16)
    channel.wait("RDMA reads", lambda: len(read_requests(channel)) >= used)
    # All 16 were posted at once, and this takes longer than sending them.
    verify(rig.peer.log_in(multichannel=True))
    assert len(read_requests(channel)) == used
    channel.qp.resume()
    assert channel.finish(write).is_good


def test_cdb_of_32_bytes(rig):
    channel = rig.peer.log_in()
    channel.write(0, bytes(4 * iu.BLOCK))
    block = random.randbytes(iu.BLOCK)
    write_same = struct.pack(">B6xBH2xQ8xI", 0x7f, 0x18, 0x0d, 1, 2)
    buffer = channel.memory.register(memoryview(block), False)
    channel.send(iu.command(0, write_same[:16],
                            write_same[16:] + iu.direct(buffer),
                            data_out=iu.DIRECT, extra_cdb=16))
    assert channel.next_unclaimed().is_good
    assert channel.read(0, 4) == bytes(512) + 2 * block + bytes(512)


def wait_until_handled(rig, channel):
    """Requests are handled in order, so refusing one more shows that."""
    channel.submit(b"\x1f")
    wait_for("the requests to be handled",
             lambda: channel_files(rig)["errors"] == "1")


def stuck_writes(channel, count, **options):
    """Writes to blocks 0 to count - 1 that wait for their data."""
    channel.qp.packets_to_live = 0
    return [channel.submit(iu.write(n, 1), data_out=b"w" * iu.BLOCK, **options)
            for n in range(count)]


@pytest.mark.parametrize("table", [{}, {"fragments": 2, "inside": 0}],
                         ids=["direct", "fetched-table"])
@pytest.mark.parametrize("function, aborted", [
    (iu.ABORT_TASK, 1), (iu.ABORT_TASK_SET, 8), (iu.LUN_RESET, 8)],
    ids=["task", "task-set", "reset"])
def test_nothing_of_an_aborted_command_follows_the_answer(
        rig, function, aborted, table):
    channel = rig.peer.log_in(terms=NEVER_GIVE_UP)
    channel.write(0, bytes(8 * iu.BLOCK))
    writes = stuck_writes(channel, 8, **table)
    request = channel.manage(function, writes[0].tag)
    wait_until_handled(rig, channel)

    # As Linux does, take the buffers away the moment that the answer comes.
    def deliver(unit):
        channel.receive(unit)
        if iu.Response.unpack(unit).tag == request.tag:
            for write in writes[:aborted]:
                channel.forget(write.tag)

    channel.qp.deliver = deliver
    channel.qp.resume()
    assert channel.finish(request).data == bytes(4)
    assert all(channel.finish(write).is_good for write in writes[aborted:])
    assert channel.read(0, 8) == (bytes(aborted * iu.BLOCK)
                                  + b"w" * (8 - aborted) * iu.BLOCK)
    assert not any(write.response for write in writes[:aborted])
    assert not channel.unclaimed
    assert channel.credits == channel.grant.credits
    assert channel_files(rig)["aborted"] == str(aborted)


def test_functions_that_cannot_be_done_say_so(rig):
    channel = rig.peer.log_in()
    assert channel.finish(channel.manage(iu.ABORT_TASK_SET)).data == bytes(4)

    def provoke():
        assert channel.finish(channel.manage(iu.ABORT_TASK_SET,
                                             lun=9)).data[3] == 5

    assert "for LUN 9: it is not mapped" in rig.complaint_about(provoke)
    for function in (iu.CLEAR_TASK_SET, iu.CLEAR_ACA):
        assert channel.finish(channel.manage(function)).data[3] == 4


def test_closing_in_the_middle_of_aborting_a_task_set(rig):
    channel = rig.peer.log_in(terms=NEVER_GIVE_UP)
    stuck_writes(channel, 4)
    channel.manage(iu.ABORT_TASK_SET)
    wait_until_handled(rig, channel)
    rig.close_channels()
    channel.wait_for_disconnect()


def channel_files(rig):
    """Those of the only channel; latency_us is a list of pairs."""
    lines = rig.node.output(
        f"cd {target.CHANNELS}/*; grep '' $(ls | grep -vx close)").splitlines()
    pairs = [line.split(":", 1) for line in lines]
    return dict(pairs) | {"latency_us": [
        tuple(map(int, value.split())) for name, value in pairs
        if name == "latency_us"]}


def test_channel_shows_its_state_and_statistics(rig):
    began = time.monotonic()
    channel = rig.peer.log_in(immediate=True, terms=NEVER_GIVE_UP)
    assert channel_files(rig)["state"] == "connecting"
    verify(channel, 8192)
    verify(channel, 512, immediate=True)
    assert channel.finish(channel.submit(b"\x1f")).status
    writes = stuck_writes(channel, 3)
    channel.wait("RDMA reads", lambda: len(read_requests(channel)) == 3)

    files = wait_for("the channel to age", lambda: (
        found := channel_files(rig))["age"] not in "01" and found)
    assert int(files.pop("age")) <= time.monotonic() - began + 1
    assert sum(count for _, count in files.pop("latency_us")) == 5
    assert files == {
        "initiator": f"ib.{GUID:032x}", "address": "fe80::2:c902:21:7b21",
        "port": f"{rig.node.hca.device}/1", "state": "live", "credits": "125",
        "outstanding": "3", "answered": "5", "aborted": "0", "errors": "1",
        "read_bytes": "8704", "written_bytes": "8704", "recv_buffers": "36"}

    def slow_commands():
        return sum(count for start, count in channel_files(rig)["latency_us"]
                   if start >= 1 << 18)

    before = slow_commands()
    channel.qp.resume()
    assert all(channel.finish(write).is_good for write in writes)
    assert slow_commands() == before + 3


def test_one_channel_is_closed_by_force(rig):
    stuck, other = (rig.peer.log_in(multichannel=True, terms=NEVER_GIVE_UP)
                    for _ in range(2))
    fall_silent_in_a_transfer(stuck)
    first, second = target.channels(rig.lab)
    log = rig.log()
    assert not rig.node.succeeds(f"echo 0 >{target.CHANNELS}/{second}/close")
    assert "takes only 1" in log.text()

    rig.node.run(f"echo 1 >{target.CHANNELS}/{first}/close")
    stuck.wait_for_disconnect()
    wait_for("its directory to go",
             lambda: target.channels(rig.lab) == [second])
    verify(other)
    verify(rig.peer.log_in())


def test_reject_code_fits_the_cause(rig):
    def reason(**options):
        with pytest.raises(LoginRejected) as rejection:
            rig.peer.log_in(**options)
        return rejection.value.reason

    assert reason(target_id=7) == iu.WRONG_TARGET
    assert reason(terms=cm.Terms(rdma_reads=0)) == iu.NO_REASON
    with rig.changed(f"{rig.group}/enable", 0):
        assert reason() == iu.NO_REASON


@pytest.mark.parametrize("fault", ["drop-packets", "duplicate-packets"])
def test_io_survives_a_bad_cable(rig, fault):
    channel = rig.peer.log_in(terms=QUICK)
    before = rig.node.counters()["retransmissions"]
    for count in (1, 2, 5):
        data = random.randbytes(32768)
        with rig.fault(fault, count):
            channel.write(0, data, fragments=3)
        with rig.fault(fault, count):
            assert channel.read(0, 64, fragments=3) == data
    assert channel.credits == channel.grant.credits
    assert not channel.unclaimed
    if fault == "drop-packets":
        assert rig.node.counters()["retransmissions"] > before


def test_io_survives_late_completions(rig, either_queue):
    channel = rig.peer.log_in()
    data = random.randbytes(8192)
    with rig.fault("hold-completions"):
        writes = [channel.submit(iu.write(16 * n, 16), data_out=data)
                  for n in range(16)]
        channel.wait("the adapter to take them",
                     lambda: not channel.qp.unacknowledged)
        assert not any(write.response for write in writes)
        rig.node.fault("release-completions")
    assert all(channel.finish(write).is_good for write in writes)
    assert channel.read(0, 256) == data * 16


def test_closing_does_not_wait_for_a_peer_that_is_silent_in_rdma(
        rig, either_queue):
    channel = rig.peer.log_in(terms=NEVER_GIVE_UP)
    channel.connection.answers_dreq = False
    fall_silent_in_a_transfer(channel)
    rig.close_channels()
    channel.wait_for_disconnect()
    verify(rig.peer.log_in())


@pytest.mark.parametrize("lost", [
    2, pytest.param(1000, marks=pytest.mark.slow)])
def test_closing_does_not_wait_for_lost_flushes(rig, either_queue, lost):
    fall_silent_in_a_transfer(rig.peer.log_in(terms=NEVER_GIVE_UP))
    with rig.fault("lose-flushes", lost):
        rig.close_channels()
    channel = deep_channel(rig, either_queue)
    verify(channel, 512, channel.credits)
    assert channel.qp.rnr_naks_received == 0
    assert rig.node.counters()["live_srqs"] == either_queue


# The kernel's CM waits for the completions of its MADs.
@pytest.mark.own_core
def test_closing_does_not_wait_for_withheld_completions(rig, either_queue):
    fall_silent_in_a_transfer(rig.peer.log_in(terms=NEVER_GIVE_UP))
    with rig.fault("hold-completions"):
        rig.close_channels()
        assert rig.node.counters()["live_qps"] == rig.lab.special_qps
        rig.node.fault("release-completions")
    verify(rig.peer.log_in())


def test_initiator_without_credits_cannot_starve_a_shared_queue(rig):
    with rig.attribute("use_srq", 1):
        modest, greedy = (rig.peer.log_in(multichannel=True,
                                          terms=NEVER_GIVE_UP)
                          for _ in range(2))
        greedy.qp.packets_to_live = 0
        for tag in range(3 * greedy.credits):
            greedy.send(iu.command(tag, iu.write(0, 1), iu.direct(
                Descriptor(0, 0, 512)), data_out=iu.DIRECT))
        greedy.wait_for_disconnect()
        verify(modest, 512, modest.credits)


@pytest.mark.slow
@pytest.mark.parametrize("command, step", [
    ("SW2HW_CQ", "create the completion queue"),
    ("RST2INIT_QP", "initialise the queue pair"),
    ("RTR2RTS_QP", "connect the queue pair")])
def test_failed_login_names_its_step_and_can_be_repeated(rig, command, step):
    def provoke():
        with rig.fault("fail-command", command):
            with pytest.raises(LoginRejected) as rejection:
                rig.peer.log_in()
        assert rejection.value.reason == iu.NO_RESOURCES

    assert f"cannot {step}: -EIO" in rig.complaint_about(provoke)
    assert rig.node.counters()["live_qps"] == rig.lab.special_qps
    verify(rig.peer.log_in())


@pytest.mark.slow
def test_channel_closes_although_its_queue_pair_does_not_stop(
        rig, either_queue):
    def provoke():
        fall_silent_in_a_transfer(rig.peer.log_in(terms=NEVER_GIVE_UP))
        with rig.fault("fail-command", "2ERR_QP"):
            rig.close_channels()

    assert re.search(r"0 port 1: cannot stop the queue pair .*: -EIO",
                     rig.complaint_about(provoke))
    verify(rig.peer.log_in())


@pytest.mark.slow
@pytest.mark.parametrize("death", [
    "catastrophic", pytest.param("vanish", marks=pytest.mark.infinihost)])
def test_sessions_end_with_a_dead_adapter(rig, either_queue, death):
    log = rig.log()
    fall_silent_in_a_transfer(rig.peer.log_in(terms=NEVER_GIVE_UP))
    rig.node.fault(death)
    rig.close_channels()
    assert "closed a channel" in log.text()

    rig.node.fault("clear")
    if death == "vanish":
        rig.node.run("""cd /sys/bus/pci
            echo 1 >devices/0000:01:00.0/remove; echo 1 >rescan""")
    rig.peer.activate(timeout=120)
    verify(wait_for("the target to serve again", rig.try_login))


@pytest.mark.slow
def test_initiator_that_stalls_for_ever_cannot_hold_up_a_reset(rig):
    log = rig.log()
    silent, unready, idle, other = (
        rig.peer.log_in(multichannel=True, terms=NEVER_GIVE_UP)
        for _ in range(4))
    fall_silent_in_a_transfer(silent)
    unready.qp.not_ready = True
    unready.submit(iu.TEST_UNIT_READY)

    assert other.finish(other.manage(iu.LUN_RESET), 180).data == bytes(4)
    for channel in (silent, unready):
        channel.wait_for_disconnect(180)
    assert log.text().count("no work request has completed for 30 s") == 2
    idle.read(0, 1)


def reload_target(rig, parameters=""):
    lio.unexport(rig.node)
    rig.node.run(f"rmmod ib_srpt; modprobe ib_srpt {parameters}")
    lio.export(rig.node)


@pytest.mark.slow
@pytest.mark.parametrize("use_srq", [0, 1], ids=["own-queue", "srq"])
def test_immediate_data_can_fill_a_larger_request(rig, use_srq):
    size = iu.IMMEDIATE_OFFSET + 16384
    reload_target(rig, f"srp_max_req_size={size} use_srq={use_srq}")
    try:
        with no_four_contiguous_pages(rig):
            channel = rig.peer.log_in(iu_size=size, immediate=True)
        for length in (8192, 8704, 16384):
            verify(channel, length, 4, immediate=True)
    finally:
        reload_target(rig)


@pytest.mark.slow
def test_nothing_has_leaked(rig):
    assert adapter.leaked_memory(rig.node) == ""


# Last, because it ends the guest.
def test_reboot_disconnects_every_initiator(shared_rig):
    peer = shared_rig.peer
    idle, stuck = (peer.log_in(multichannel=True, terms=NEVER_GIVE_UP)
                   for _ in range(2))
    unconfirmed = peer.log_in(multichannel=True, rtu=False)
    stuck.connection.answers_dreq = False
    fall_silent_in_a_transfer(stuck)

    with pytest.raises(LabError, match="has stopped"):
        shared_rig.node.run(target.RESTART)
    for channel in (idle, stuck, unconfirmed):
        channel.wait_for_disconnect()
    assert idle.connection.got_dreq and stuck.connection.got_dreq
    assert unconfirmed.connection.rejection
