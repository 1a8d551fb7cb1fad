# SPDX-License-Identifier: GPL-2.0
"""What the target does not do for a command, in counts and never in time."""

import random
import re
import struct
from contextlib import contextmanager

import pytest

import adapter
import crowd
import lio
from harness import wait_for
from iblab import profile
from peer import iu
from rig import fill_receive_queue, verify

KIB = 1024
COMMANDS = 256


@pytest.fixture(scope="module")
def lab(boot_shared):
    return boot_shared("--initiator", "none", "--profile")


@pytest.fixture(scope="module")
def peer(lab):
    with crowd.serving(lab) as peer:
        yield peer


@pytest.fixture
def channel(peer):
    channel, = crowd.log_in(peer, 1)
    channel.read(0, 1)
    yield channel
    channel.log_out()


def wasteful(costs, caller):
    """What allocates or maps below a function of the target's"""
    frame = f"{caller} [ib_srpt]"
    below = [chain[:chain.index(frame)] for chain in +costs if frame in chain]
    assert below

    # The file behind the LUN makes a list of its own.
    return {name for chain in below for name in chain
            if re.search("alloc|dma_map|dma_unmap", name)
            and not any("target_core_file" in name for name in chain)}


@pytest.mark.parametrize("direction", ["read", "write"])
@pytest.mark.parametrize("size", [4 * KIB, 128 * KIB])
def test_steady_commands_allocate_and_map_nothing(lab, channel, direction,
                                                  size):
    crowd.flood([channel], direction, size, 1, COMMANDS)
    with profile.recording(lab.target) as costs:
        crowd.flood([channel], direction, size, 1, COMMANDS)
    assert not wasteful(costs, "srpt_received")
    assert not wasteful(costs, "srpt_queue_data_in" if direction == "read"
                        else "srpt_queue_status")


def test_steady_tables_allocate_and_map_nothing(lab, channel):
    def use_tables():
        for _ in range(8):
            verify(channel, 64 * KIB, fragments=300, inside=0)

    use_tables()
    with profile.recording(lab.target) as costs:
        use_tables()
    assert not wasteful(costs, "srpt_prepare_table")


def test_a_response_needs_no_interrupt(lab, channel):
    before = lab.target.counters()["interrupts"]
    crowd.flood([channel], "read", 4 * KIB, 1, COMMANDS)
    assert lab.target.counters()["interrupts"] - before < 1.1 * COMMANDS


@contextmanager
def arriving_together(lab, channel):
    """The target learns of all requests at once."""
    lab.target.fault("hold-completions")
    try:
        yield
        channel.wait("the requests to arrive",
                     lambda: not channel.qp.unacknowledged)
    finally:
        lab.target.fault("release-completions")


def test_lio_completes_without_a_work_item_where_it_can(lab, channel):
    with profile.recording(lab.target) as costs:
        crowd.flood([channel], "read", 4 * KIB, 1, COMMANDS)
    direct = {"srpt_submit_work [ib_srpt]" in chain for chain in +costs
              if chain[0] == "srpt_command_done [ib_srpt]"}
    assert direct == {lab.target.succeeds(
        f"test -e {lio.portal_group(lab.target)}/../param/"
        "direct_complete_supported")}


def add_lun(lab, number, backstore, control):
    group, disk = lio.portal_group(lab.target), f"{lio.ROOT}/core/{backstore}"
    lun = f"lun_{number}"
    lab.target.run(f"""
        mkdir -p {disk} {group}/lun/{lun}
        echo {control} >{disk}/control; echo 1 >{disk}/enable
        ln -s {disk} {group}/lun/{lun}/disk
        cd {group}/acls/*; mkdir {lun}; ln -s {group}/lun/{lun} {lun}/disk""")
    return number


@pytest.fixture(params=["fileio", "ramdisk", "block"])
def quick_lun(request, lab, peer):
    """It completes in submission, in the handler, or as the plug ends."""
    if request.param == "ramdisk":
        return add_lun(lab, 3, "rd_mcp_0/ram", "rd_pages=1024")
    if request.param == "block":
        lab.target.run("modprobe target_core_iblock; modprobe null_blk "
                       "irqmode=0 memory_backed=1 gb=1")
        return add_lun(lab, 4, "iblock_0/null", "udev_path=/dev/nullb0")
    return 0


def test_responses_that_are_ready_share_a_doorbell(lab, quick_lun, channel):
    pieces = [random.randbytes(4 * KIB) for _ in range(64)]
    channel.write(0, b"".join(pieces), lun=quick_lun)
    fill_receive_queue(lab, channel)
    before = lab.target.counters()["send_doorbells"]
    with arriving_together(lab, channel):
        reads = [channel.submit(iu.read(8 * n, 8), data_in=4 * KIB,
                                lun=quick_lun)
                 for n in range(len(pieces))]
    assert all(channel.finish(read).is_good for read in reads)
    assert [read.data for read in reads] == pieces
    assert channel.credits == channel.grant.credits
    doorbells = lab.target.counters()["send_doorbells"] - before
    assert 0 < doorbells < len(reads) / 4


@pytest.fixture(scope="module")
def lun_with_stuck_writes(lab, peer):
    """It reads at once. Suspending "stuck" lets its writes through."""
    lab.target.run("""
        modprobe -a brd dm-delay target_core_iblock
        dmsetup create --noudevsync stuck \
            --table '0 2048 delay /dev/ram0 0 0 /dev/ram0 0 3600000'
        dmsetup mknodes""")
    return add_lun(lab, 2, "iblock_0/d", "udev_path=/dev/mapper/stuck")


@pytest.mark.parametrize("cdb, blocks", [
    (iu.write(0, 1), 1), (struct.pack(">B12xB2x", 0x89, 1), 2)],
    ids=["write", "compare-and-write"])
def test_a_response_never_waits_for_the_disk_of_its_follower(
        lab, lun_with_stuck_writes, channel, cdb, blocks):
    lun = lun_with_stuck_writes
    channel.transfer(lambda: channel.submit(
        iu.read(0, 1), data_in=iu.BLOCK, lun=lun), 60)
    with arriving_together(lab, channel):
        quick = channel.submit(iu.read(0, 1), data_in=iu.BLOCK, lun=lun)
        slow = channel.submit(cdb, data_out=bytes(blocks * iu.BLOCK),
                              immediate=True, lun=lun)
    try:
        # After 30 s the channel's watchdog would post the response.
        assert channel.finish(quick, timeout=15).is_good
        wait_for("the write to be stuck", lambda: lab.target.output(
            "dmsetup status stuck").split()[4] == "1")
        assert not slow.response
    finally:
        lab.target.run("dmsetup suspend --noudevsync --nolockfs stuck\n"
                       "dmsetup resume --noudevsync stuck")
    assert channel.finish(slow).is_good


def test_a_reused_buffer_shows_nothing_of_its_last_command(lab, channel):
    """LIO's ramdisk without memory reports reads done and fills nothing."""
    add_lun(lab, 1, "rd_mcp_0/nil", "rd_pages=1024,rd_nullio=1")
    for size in (4 * KIB, 48 * KIB):
        for _ in range(64):
            channel.write(0, random.randbytes(size))
        for _ in range(64):
            assert channel.transfer(lambda: channel.submit(
                iu.read(0, size // iu.BLOCK), data_in=size, lun=1),
                60) == bytes(size)


@pytest.mark.slow
def test_an_idle_channel_settles_its_last_responses(lab, channel):
    channel.read(0, 256)
    queues = f"/sys/kernel/debug/ib_mthca-{adapter.ADDRESS}/queues"
    wait_for("the send queue to empty", lambda: re.search(
        "type=RC.* send_outstanding=0", lab.target.output(f"cat {queues}")),
        90)
    channel.read(0, 256)


@pytest.mark.slow
def test_the_load_generator_answers_for_idle_channels(lab, peer, channel):
    idle, = crowd.log_in(peer, 1)
    idle.read(0, 1)
    before = idle.qp.expected_psn
    with peer.link.lock:
        wait_for("the target's probe to be acknowledged", lambda: crowd.flood(
            [channel], "read", 4 * KIB, 1, COMMANDS)
            and idle.qp.expected_psn != before, 120)
    crowd.flood([channel, idle], "read", 4 * KIB, 2, COMMANDS)
    idle.log_out()


def completion_interrupts(node):
    """For each completion vector, how many each CPU has taken"""
    lines = node.output("grep ib_mthca-comp /proc/interrupts").splitlines()
    return [[int(count) for count in line.split()[1:5]] for line in lines]


@pytest.mark.slow
def test_channels_spread_over_the_cpus(boot):
    lab = boot("--initiator", "none", "--cpus", "4")
    with crowd.serving(lab) as peer:
        crowd.use(crowd.log_in(peer, 4))
        counts = completion_interrupts(lab.target)
        assert [row.index(max(row)) for row in counts] == [0, 1, 2, 3]
        assert all(map(max, counts))

        console = adapter.Console(lab.target)
        lab.target.fault("limit-vectors", 3)
        lab.target.run(f"{adapter.UNBIND}; {adapter.BIND}")
        console.wait_for("MSI-X vectors beyond three do not arrive")
        peer.activate()
        crowd.use(crowd.log_in(peer, 2))
        assert len(completion_interrupts(lab.target)) == 1
