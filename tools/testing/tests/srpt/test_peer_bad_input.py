# SPDX-License-Identifier: GPL-2.0
"""Bad input costs its sender an error or a channel, and nobody else a thing.

Every test ends with I/O on a channel that was open all along.
"""

import random
from dataclasses import replace

import pytest

import adapter
import target
from harness import wait_for
from peer import GUID, LoginRejected, cm, iu, mad
from peer.memory import BASE, Descriptor
from rig import OPTIONS, PARAMETERS, Rig, verify

ON_CONNECTX = ("own", "mixed")
LAB_OPTIONS = OPTIONS

MIB = 1 << 20
TAG = 0xbad
NOWHERE = Descriptor(BASE, 0xdead, 512)
READ, WRITE = iu.read(0, 1), iu.write(0, 1)
PING = iu.command(TAG, iu.TEST_UNIT_READY)
INVALID_FIELD_IN_IU = (iu.ILLEGAL_REQUEST, 0x0e, 0x03)
UNIT_INFO = mad.Mad(mad.DEVICE, mad.GET, 0x10)
# The kernel's CM takes 0 for the shortest timeout, and not for none.
PATIENT = cm.Terms(ack_timeout=31)

# The kernel lets ten lines of a kind through in five seconds.
BURST, INTERVAL = 10, 5


@pytest.fixture(scope="module")
def rig(lab):
    with Rig.serving(lab) as rig:
        yield rig


@pytest.fixture(scope="module")
def first_channel(rig):
    return rig.peer.log_in(iu_size=8260, immediate=True)


@pytest.fixture(autouse=True)
def bystander(rig, first_channel):
    yield first_channel
    verify(first_channel)
    assert first_channel.credits == first_channel.grant.credits
    rig.wait_for_channels(1)


def log_in(rig, **options):
    return rig.peer.log_in(multichannel=True, **options)


def slow_except(cases, *quick):
    return [case if case in quick
            else pytest.param(case, marks=pytest.mark.slow) for case in cases]


def zeros(count):
    return [replace(NOWHERE, length=0)] * count


def table(buffers, count=None, **lies):
    return iu.command(TAG, READ, iu.indirect(buffers, **lies),
                      data_in=iu.INDIRECT,
                      count=len(buffers) if count is None else count)


def direct(cdb, buffer=NOWHERE, **formats):
    return iu.command(TAG, cdb, iu.direct(buffer), **formats)


def immediate(data, **lies):
    return iu.command(TAG, WRITE, iu.immediate(data, **lies),
                      data_out=iu.IMMEDIATE)


MALFORMED = {
    "no descriptor": (iu.command(TAG, READ, data_in=iu.DIRECT), "cut short"),
    "half a descriptor": (direct(READ, data_in=iu.DIRECT)[:-8], "cut short"),
    "count beyond the unit": (table([NOWHERE], count=255), "cut short"),
    "table one too long": (table([NOWHERE], entries=16385), "more than 16384"),
    "huge table": (table([NOWHERE], entries=0xfffffff), "more than 16384"),
    "total too small": (table([NOWHERE] * 2, total=512), "do not add up"),
    "total too large": (table(zeros(255), total=512), "do not add up"),
    "sum that wraps": (table([replace(NOWHERE, length=1 << 31)] * 2
                             + [NOWHERE], total=512), "do not add up"),
    "transfer too large": (direct(READ, replace(NOWHERE, length=64 * MIB + 1),
                                  data_in=iu.DIRECT), "more than 64 MiB"),
    "immediate data missing": (immediate(bytes(511), length=512), "cut short"),
    "immediate length wraps": (immediate(b"", length=2**32 - 1), "cut short"),
    "immediate data in": (iu.command(TAG, READ, iu.immediate(bytes(512)),
                                     data_in=iu.IMMEDIATE), "none is allowed"),
    "unknown format": (direct(READ, data_in=9), "format is unknown"),
    "both directions": (direct(READ, data_in=iu.DIRECT, data_out=iu.DIRECT),
                        "bidirectional"),
    "CDB beyond the unit": (iu.command(TAG, READ, extra_cdb=252), "CDB"),
    "CDB longer than it says": (iu.command(TAG, b"\x7f" + b"\xff" * 7), "CDB"),
    "READ with data out": (direct(READ, data_out=iu.DIRECT), "wrong way"),
    "WRITE SAME with data in": (direct(b"\x93" + WRITE[1:], data_in=iu.DIRECT),
                                "wrong way"),
}


def assert_refused(channel, unit):
    channel.send(unit)
    response = channel.next_unclaimed()
    assert (response.tag, response.status, response.sense_code) == (
        TAG, iu.CHECK_CONDITION, INVALID_FIELD_IN_IU)


@pytest.mark.parametrize("case", MALFORMED)
def test_malformed_command_gets_check_condition(bystander, case):
    assert_refused(bystander, MALFORMED[case][0])


@pytest.mark.parametrize("case", slow_except(MALFORMED, "sum that wraps"))
def test_malformed_command_draws_one_line(rig, bystander, case):
    unit, cause = MALFORMED[case]
    line = rig.complaint_about(lambda: assert_refused(bystander, unit))
    assert (f"{rig.node.hca.device} port 1: rejected a command from "
            f"ib.{GUID:032x}") in line
    assert cause in line


def unfinished_write(channel):
    return channel.submit(WRITE, data_out=bytes(iu.BLOCK))


def reuse_a_tag(channel):
    channel.qp.packets_to_live = 0
    channel.send(iu.command(unfinished_write(channel).tag, iu.TEST_UNIT_READY))


def exceed_the_credits(channel):
    channel.qp.packets_to_live = 0
    for _ in range(channel.grant.credits):
        unfinished_write(channel)
    channel.send(PING)

    # A silent peer hears no RNR NAK, which a new channel sends at first.
    def repeat_them():
        with channel.link.lock:
            for packet in channel.qp.unacknowledged:
                channel.link.send(packet)
        return channel.connection.ended

    wait_for("the target to take them all", repeat_them)


def sender(unit):
    return lambda channel: channel.send(unit)


FATAL = {
    "empty": (sender(b""), "truncated"),
    "truncated": (sender(PING[:-1]), "truncated"),
    "oversized": (sender(PING.ljust(261, b"\0")), "local length error"),
    "unknown opcode": (sender(b"\x77" + PING[1:]), "unknown type"),
    "second login": (sender(bytes(64)), "unknown type"),
    "reused tag": (reuse_a_tag, "reused the tag"),
    "no credit": (exceed_the_credits, "exceeded its request limit"),
    "bad key for a read": (sender(direct(READ, data_in=iu.DIRECT)),
                           "remote access error"),
    "bad key for a write": (sender(direct(WRITE, data_out=iu.DIRECT)),
                            "remote access error"),
    "bad key for a table": (sender(table([NOWHERE], entries=2)),
                            "remote access error"),
    "RDMA write": (lambda channel: channel.qp.rdma_write(NOWHERE, bytes(512)),
                   "the initiator"),
    "RDMA read": (lambda channel: channel.qp.rdma_read(NOWHERE),
                  "the initiator"),
    "packet out of order": (lambda channel: channel.qp.request(2, PING),
                            "invalid request local work queue error"),
}


@pytest.mark.parametrize("case", slow_except(
    FATAL, "truncated", "oversized", "unknown opcode", "reused tag",
    "no credit", "bad key for a write", "bad key for a table", "RDMA write"))
def test_broken_protocol_closes_that_channel_alone(rig, case):
    misbehave, cause = FATAL[case]

    def provoke():
        channel = log_in(rig, iu_size=260, terms=PATIENT)
        misbehave(channel)
        channel.wait_for_disconnect(60)
        assert not channel.unclaimed

    line = rig.complaint_about(provoke)
    assert (f"{rig.node.hca.device} port 1: closed a channel of "
            f"ib.{GUID:032x}") in line
    assert cause in line


def test_request_size_is_enforced_where_the_buffer_has_room(rig):
    def provoke():
        channel = log_in(rig, iu_size=260, immediate=True)
        channel.send(PING.ljust(260, b"\0"))
        assert channel.next_unclaimed().is_good
        channel.send(PING.ljust(261, b"\0"))
        channel.wait_for_disconnect(60)

    assert "longer IU than its login" in rig.complaint_about(provoke)


def test_unknown_command_function_and_lun_get_their_errors(bystander):
    def answer(command):
        return bystander.finish(command)

    assert answer(bystander.submit(b"\x1f")).sense_code == (5, 0x20, 0)
    assert answer(bystander.submit(iu.TEST_UNIT_READY,
                                   lun=9)).sense_code == (5, 0x25, 0)
    assert answer(bystander.manage(0x77)).data[3] == 4
    assert answer(bystander.manage(iu.LUN_RESET, lun=9)).data[3] == 5
    assert answer(bystander.manage(iu.ABORT_TASK, TAG)).data[3] == 0


def assert_rate_limited(log, text):
    stamps = [float(line[line.index("[") + 1:line.index("]")])
              for line in log.complaints() if text in line]
    windows = (stamps[-1] - stamps[0]) // INTERVAL + 2
    assert len(stamps) <= BURST * windows


def test_flood_of_malformed_commands_does_not_flood_the_log(rig, bystander):
    log = rig.log()

    def flood():
        for _ in range(100):
            assert_refused(bystander, MALFORMED["no descriptor"][0])
        return log.complaints()

    wait_for("a complaint", flood)
    assert_rate_limited(log, "rejected a command")


def mutated(rng, data, start=0):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        data[rng.randrange(start, len(data))] = rng.choice(
            (0, 1, 0x7f, 0x80, 0xff, rng.randrange(256)))
    return bytes(data)


@pytest.mark.parametrize("count", [
    25, pytest.param(1500, marks=pytest.mark.slow)])
def test_mutated_requests_get_a_response_or_a_disconnect(rig, count):
    rng = random.Random(count)
    channel = log_in(rig, immediate=True)
    for _ in range(count):
        room = [channel.memory.register(memoryview(bytearray(512)), writable)
                for writable in (True, False)]
        unit = rng.choice((
            table(zeros(3) + room[:1]), immediate(bytes(512)),
            direct(iu.inquiry(), room[0], data_in=iu.DIRECT),
            direct(WRITE, room[1], data_out=iu.DIRECT),
            iu.task_management(TAG, iu.ABORT_TASK)))
        # Other CDBs could reserve or stop the disk, quite properly.
        channel.send(mutated(rng, unit[:32]) + unit[32:]
                     if len(unit) == 48 or rng.randrange(2)
                     else mutated(rng, unit[:120], 48) + unit[120:])
        rig.peer.link.wait("a response or a disconnect", lambda: (
            channel.unclaimed or channel.connection.ended), 60)
        if channel.connection.ended:
            channel = log_in(rig, immediate=True)
        channel.unclaimed.clear()
        assert channel.credits == channel.grant.credits
    channel.log_out()


def test_data_beyond_the_limit_is_turned_away_until_there_is_room(rig):
    hoarder = log_in(rig, terms=PATIENT)
    modest = log_in(rig)

    def hoard(channel, count, kib):
        channel.qp.packets_to_live = 0
        return [channel.submit(iu.write(0, 2 * kib), data_out=bytes(kib << 10))
                for _ in range(count)]

    log = rig.log()
    with rig.parameter("max_data_mb", 1):
        first = hoard(hoarder, 3, 288)
        log.wait_for("its commands for this backstore hold half")

        # The share is the initiator's, whichever channel it uses.
        busy = modest.finish(modest.submit(iu.read(0, 640), data_in=320 << 10))
        assert (busy.status, busy.residual_in) == (iu.BUSY, 320 << 10)
        verify(modest, 4096)

        hoarder.qp.resume()
        assert [hoarder.finish(write).status for write in first] == [
            iu.GOOD, iu.GOOD, iu.TASK_SET_FULL]

        # The pool has no room for this.
        data = random.randbytes(MIB + iu.BLOCK)
        modest.write(0, data, fragments=300, inside=0)
        assert modest.read(0, len(data) // iu.BLOCK, fragments=300,
                           inside=0) == data

    for channel in (hoarder, modest):
        channel.log_out()


def refusal(rig, **options):
    with pytest.raises(LoginRejected) as rejection:
        log_in(rig, **options)
    return rejection.value.reason


@pytest.mark.parametrize("parameter, reason", [
    ("max_initiator_channels", iu.CHANNEL_LIMIT),
    ("max_channels", iu.NO_RESOURCES)])
def test_channel_beyond_a_limit_is_refused(rig, parameter, reason):
    def provoke():
        assert refusal(rig) == reason

    with rig.parameter(parameter, 2):
        second = log_in(rig)
        assert f"{parameter} (2)" in rig.complaint_about(provoke)
        second.log_out()
        wait_for("room for a channel", rig.try_login).log_out()


def catch_up(rig):
    """Returns once the target has dealt with, or dropped, all sent so far."""
    assert rig.peer.mads.ask(UNIT_INFO, 600).status == 0
    rig.peer.cm.new_connection().close(600)


def flood_with_logins(rig, count, **options):
    """Returns the connections that were accepted, and are not confirmed."""
    logins = [rig.peer.prepare_login(multichannel=True, **options)
              for _ in range(count)]
    for _, request in logins:
        rig.peer.mads.send(request)
    catch_up(rig)
    for channel, request in logins:
        channel.connection.open(request, 600)
    return [channel.connection for channel, _ in logins
            if channel.connection.reply]


def test_flood_of_logins_without_an_acl_is_refused_quietly(rig):
    log = rig.log()
    wait_for("a complaint", lambda: flood_with_logins(
        rig, 100, initiator_id=7) == [] and log.complaints())
    assert_rate_limited(log, "no ACL has that name")


def test_flood_of_logins_stops_at_the_limit(rig):
    with rig.parameter("max_channels", 4):
        accepted = flood_with_logins(rig, 100)
        assert len(accepted) == 3
    for connection in accepted:
        connection.reject()


@pytest.mark.slow
def test_default_limit_on_channels_leaves_memory_to_spare(rig):
    limit = int(rig.node.output(f"cat {PARAMETERS}/max_channels"))
    before = target.available_kib(rig.lab)
    with rig.parameter("max_initiator_channels", 2 * limit):
        accepted = flood_with_logins(rig, limit + 20, iu_size=8276,
                                     immediate=True,
                                     terms=cm.Terms(cm_timeout=24))
    assert len(accepted) == limit - 1
    assert target.available_kib(rig.lab) > before / 3
    for connection in accepted:
        connection.reject()
    # Their queue pairs go long before the rest of them.
    wait_for("the channels to go",
             lambda: len(target.channels(rig.lab)) == 1, 600)


@pytest.mark.parametrize("count", [
    600, pytest.param(20000, marks=pytest.mark.slow)])
def test_flood_of_mads_leaves_the_port_working(rig, bystander, count):
    stranger = rig.peer.cm.new_connection()
    kinds = (UNIT_INFO, stranger.dreq(), mad.Mad(0x30, mad.GET, 1),
             mad.Mad(mad.PERFORMANCE, mad.GET, 0x12),
             mad.Mad(mad.SUBNET, mad.GET, 0x11))
    for number in range(count):
        rig.peer.mads.send(replace(kinds[number % len(kinds)], tid=number))
    verify(bystander)
    catch_up(rig)
    log_in(rig).log_out()


def test_answers_that_cannot_leave_do_not_pile_up(rig):
    log = rig.log()

    def flood():
        for _ in range(200):
            rig.peer.mads.send(UNIT_INFO)
        return "cannot answer a device management MAD" in log.text()

    with rig.peer.link.congested():
        wait_for("the target to drop queries", flood, 120)
    catch_up(rig)


@pytest.mark.parametrize("count", [
    150, pytest.param(3000, marks=pytest.mark.slow)])
@pytest.mark.own_core  # Linux's mlx4_ib shifts by a REQ's rate, unchecked.
def test_malformed_mads_and_cm_messages_do_no_harm(rig, count):
    rng = random.Random(count)
    victim = log_in(rig)
    named = [victim.connection.message(kind, rng.randbytes(224))
             for kind in range(cm.REQ, cm.DREP + 5)]
    queries = [mad.Mad(kind, mad.GET, attribute, modifier=1)
               for kind in (mad.PERFORMANCE, mad.DEVICE, 3, 9, 0x30)
               for attribute in (0x01, 0x11, 0x12)]
    for number in range(count):
        _, request = rig.peer.prepare_login(initiator_id=7)
        data = rng.choice((request, rng.choice(named),
                           rng.choice(queries))).pack()
        end = rng.choice((mad.HEADER.size, mad.SIZE))
        data = mutated(rng, data[:end]) + data[end:]
        size = rng.choice((256,) * 6 + (0, 4, 23, 100, 255, 260, 2048))
        rig.peer.mads.send_bytes(data.ljust(size, b"\0")[:size])
        if number % 100 == 99:
            catch_up(rig)

    catch_up(rig)
    victim.log_out()
    log_in(rig).log_out()


def test_malformed_smps_do_no_harm(rig):
    rng = random.Random(0)
    for _ in range(200):
        # Only Get: a Set from the subnet manager is to be obeyed.
        smp = mad.Mad(rng.choice((mad.SUBNET, mad.DIRECTED)), mad.GET,
                      rng.randrange(0x22), rng.choice((b"\xff" * 232,
                                                       rng.randbytes(232))),
                      modifier=rng.choice((0, 1, 2, 2**32 - 1)),
                      specific=rng.choice((0, 0x101, 0x3f3f, 0x4040, 0xffff)),
                      status=rng.choice((0, 0x8000)))
        rig.peer.mads.send_bytes(smp.pack()[:rng.choice((256, 256, 64))],
                                 qpn=rng.choice((0, 0, 1)))
    rig.peer.activate()
    catch_up(rig)


@pytest.mark.slow
def test_nothing_has_leaked(rig):
    assert adapter.leaked_memory(rig.node) == ""
