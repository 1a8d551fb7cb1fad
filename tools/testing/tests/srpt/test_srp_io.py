# SPDX-License-Identifier: GPL-2.0
"""Commands and their data, from Debian's initiator to our stack."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import cards
import srp
import target
from harness import wait_for

ON_CONNECTX = ("own", "mixed")
KIB = 1024
MIB = KIB * KIB
CREDITS = 128
SLOW = pytest.mark.slow
LARGE = "max_sect=8192"

BACKSTORES = {"fileio/file": "/tmp/file 64M",
              "block/block": "/dev/mapper/slow",
              "ramdisk/ram": "64M"}
BACKING = {"fileio/file": "/tmp/file", "block/block": "/dev/mapper/slow"}


@pytest.fixture(scope="module", params=cards.params(quick=["sinai"]))
def lab(boot_shared, request):
    lab = boot_shared(*request.param.options)
    lab.target.run("""
        modprobe -a $HCA_MODULE ib_srpt loop dm_mod
        truncate -s 64M /tmp/block
        dmsetup create slow --noudevsync \
            --table "0 131072 linear $(losetup -f --show /tmp/block) 0"
        dmsetup mknodes""")
    lab.initiator.run("echo 40 >/proc/sys/vm/nr_hugepages")
    srp.export(lab, BACKSTORES)
    yield lab
    lab.down()


@pytest.fixture
def log_in(lab):
    def log_in(options=LARGE, attributes=(), **parameters):
        for name, value in {"use_srq": 0, "srp_sq_size": 4096,
                            **dict(attributes)}.items():
            target.set_attribute(lab, f"attrib/{name}", value)
        srp.reload_initiator(lab, **{"cmd_sg_entries": 255, **parameters})
        return srp.log_in(lab, options, luns=len(BACKSTORES))

    yield log_in
    srp.log_out(lab)
    target.wait_for_channels(lab, 0)


def assert_credits_return(lab, session):
    file = f"/sys/class/scsi_host/{session.host}/req_lim"
    wait_for("all credits to return",
             lambda: lab.initiator.output(f"cat {file}") == str(CREDITS))


def checksum(node, path, mebibytes, flags="iflag=direct"):
    return node.output(f"dd if={path} bs=1M count={mebibytes} {flags} | cksum")


def commands_served(lab, name):
    return int(lab.target.output(f"cat /sys/kernel/config/target/core/*/{name}"
                                 "/statistics/scsi_lu/num_cmds"))


def test_ibsrpdm_finds_the_target_and_its_output_logs_in(lab):
    guid = lab.target.output(
        "cat /sys/class/infiniband/$HCA/node_guid").replace(":", "")
    line = srp.discover(lab)
    assert line == (f"id_ext={guid},ioc_guid={guid},"
                    f"dgid={srp.port_gid(lab.target)},pkey=ffff,"
                    f"service_id={guid}")
    assert "Linux SRP target" in lab.initiator.output("ibsrpdm")

    log = target.KernelLog(lab)
    assert len(srp.log_in(lab, target=line, luns=3).disks) == 3
    srp.log_out(lab)
    target.wait_for_only(lab, [])
    assert log.complaints() == []


@pytest.mark.parametrize("use_srq, immediate", [
    pytest.param(0, 1, id="own-queue-immediate"),
    pytest.param(0, 0, id="own-queue-rdma", marks=SLOW),
    pytest.param(1, 1, id="srq-immediate", marks=SLOW),
    pytest.param(1, 0, id="srq-rdma")])
def test_every_backstore_passes_verification(lab, log_in, use_srq, immediate):
    log = target.KernelLog(lab)
    session = log_in(attributes={"use_srq": use_srq}, use_imm_data=immediate)
    assert lab.target.counters()["live_srqs"] == use_srq
    assert (f"({'shared' if use_srq else 'own'} receive queue, "
            f"{'with' if immediate else 'no'} immediate data)") in log.text()

    for backstore, disk in zip(BACKSTORES, session.disks):
        srp.verify(lab.initiator, disk, (512, 1), (512, 62), (4 * KIB, 1),
                   size=128 * KIB)
        srp.verify(lab.initiator, disk, (4 * KIB, 62), (8 * KIB, 62),
                   (64 * KIB, 62), (MIB, 1), (MIB, 4))
        if backstore in BACKING:
            assert (checksum(lab.initiator, disk, 4) == checksum(
                lab.target, BACKING[backstore], 4,
                "iflag=direct" if backstore == "block/block" else ""))

    assert_credits_return(lab, session)
    assert log.complaints() == []


@SLOW
@pytest.mark.parametrize("use_srq", [0, 1], ids=["own-queue", "srq"])
def test_62_commands_of_one_mebibyte_at_once(lab, log_in, use_srq):
    session = log_in(attributes={"use_srq": use_srq})
    for backstore, disk in zip(BACKSTORES, session.disks):
        name = backstore.partition("/")[2]
        before = commands_served(lab, name)
        srp.verify(lab.initiator, disk, (MIB, 62), size=64 * MIB,
                   iomem="shmhuge", iodepth_batch_submit=62)
        # The initiator must not have split them.
        assert commands_served(lab, name) - before <= 2 * 64
    assert (checksum(lab.initiator, session.disks[0], 64)
            == checksum(lab.target, "/tmp/file", 64, ""))


@pytest.mark.parametrize("slots", [4, pytest.param(16, marks=SLOW)])
def test_commands_wait_for_a_full_send_queue(lab, log_in, slots):
    session = log_in(attributes={"srp_sq_size": slots})
    channels = target.channels(lab)
    srp.verify(lab.initiator, session.disks[2], (MIB, 4), (16 * KIB, 62))
    assert_credits_return(lab, session)
    assert target.channels(lab) == channels
    assert target.total(lab, "aborted") == 0


def test_several_channels(lab, log_in):
    session = log_in("ch_count=3", attributes={"use_srq": 1})
    target.wait_for_channels(lab, 3)
    srp.verify(lab.initiator, session.disks[2])


def raw(lab, disk, arguments):
    result = lab.initiator.run(f"sg_raw -vv {disk} {arguments}", check=False)
    return result.stdout + result.stderr


def test_residuals_and_sense(lab, log_in):
    session = log_in()
    disk = session.disks[2]
    assert "Received 36 bytes" in raw(lab, disk, "-r 512 12 00 00 00 24 00")
    assert "Received 512 bytes" in raw(lab, disk,
                                       "-r 512 28 00 00 00 00 00 00 00 02 00")

    beyond = raw(lab, disk, "-r 512 28 00 7f 00 00 00 00 00 01 00")
    assert "Logical block address out of range" in beyond
    assert not re.search(r"Received [1-9]", beyond)
    assert "Invalid command operation code" in raw(lab, disk,
                                                   "1f 00 00 00 00 00")
    assert "Invalid field in command information unit" in raw(
        lab, disk, "-s 512 -i /dev/zero 2a 00 00 00 00 00 00 00 02 00")
    assert_credits_return(lab, session)


def sense_bytes(lab, disk, arguments):
    dump = raw(lab, disk, arguments).partition("Raw sense data")[2]
    return bytes.fromhex(" ".join(re.findall(r"\b[0-9a-f]{2}\b",
                                             dump.partition("\n")[2])))


def test_sense_holds_nothing_of_an_earlier_command(lab, log_in):
    disk = log_in().disks[2]
    lab.initiator.run(f"""
        dd if=/dev/zero of={disk} bs=512 count=1 oflag=direct
        (head -c 300 /dev/zero; yes | head -c 724) >/tmp/differs""")
    compare_and_write = "89" + " 00" * 12 + " 01 00 00"
    information = slice(3, 7)

    miscompare = sense_bytes(lab, disk,
                             f"-s 1024 -i /tmp/differs {compare_and_write}")
    assert int.from_bytes(miscompare[information], "big") == 300
    assert sense_bytes(lab, disk, "1f 00 00 00 00 00")[information] == bytes(4)


@pytest.mark.parametrize("inside", [1, pytest.param(255, marks=SLOW)],
                         ids=["external", "partial"])
def test_commands_of_four_mebibytes_in_scattered_pages(lab, log_in, inside):
    log = target.KernelLog(lab)
    session = log_in(f"{LARGE},allow_ext_sg=1,sg_tablesize=2048,"
                     f"cmd_sg_entries={inside}", indirect_sg_entries=2048)
    disk = session.disks[0]
    before = commands_served(lab, "file")
    # With every other page taken, the initiator cannot merge fragments.
    written, read = lab.initiator.output(f"""python3 - <<END
import mmap, os, random, zlib
room = mmap.mmap(-1, 8 << 20)
room.write(random.randbytes(len(room)))
pages = [memoryview(room)[at:at + 4096] for at in range(0, len(room), 4096)]
disk = os.open("{disk}", os.O_RDWR | os.O_DIRECT)
os.pwritev(disk, pages[::2], 0)
os.preadv(disk, pages[1::2], 0)
print(*(zlib.crc32(b"".join(pages[first::2])) for first in (0, 1)))
END""").split()
    assert commands_served(lab, "file") - before == 2
    assert written == read == lab.target.output("""python3 -Sc 'import zlib
print(zlib.crc32(open("/tmp/file", "rb").read(4 << 20)))'""")
    assert log.complaints() == []
    assert_credits_return(lab, session)


def stall_a_read(lab, pool, disk):
    """Leaves a command in the backend until the volume is resumed."""
    before = commands_served(lab, "block")
    lab.target.run("dmsetup suspend --noudevsync slow")
    reader = pool.submit(checksum, lab.initiator, disk, 1)
    wait_for("the read to reach LIO",
             lambda: commands_served(lab, "block") > before)
    return reader


def test_abort_returns_the_commands_credit(lab, log_in):
    session = log_in()
    disk = session.disks[1]
    expected = checksum(lab.initiator, disk, 1)
    lab.initiator.run(f"echo 2 >/sys/block/{disk[5:]}/device/timeout")

    channels = target.channels(lab)
    with ThreadPoolExecutor() as pool:
        try:
            reader = stall_a_read(lab, pool, disk)
            wait_for("the read to be aborted",
                     lambda: target.total(lab, "aborted"))
        finally:
            lab.target.run("dmsetup resume --noudevsync slow")
        assert reader.result() == expected

    assert target.channels(lab) == channels
    assert_credits_return(lab, session)


def test_initiator_recovers_around_a_write_that_stays_stuck(lab, log_in):
    _, stuck, healthy = log_in().disks
    lab.initiator.run(f"echo 2 >/sys/block/{stuck[5:]}/device/timeout")
    first = target.channels(lab)

    def has_reconnected():
        now = target.channels(lab)
        return len(now) == len(first) and not set(now) & set(first)

    with ThreadPoolExecutor() as pool:
        lab.target.run("dmsetup suspend --noudevsync slow")
        try:
            pool.submit(lab.initiator.succeeds,
                        f"dd if=/dev/zero of={stuck} bs=4k count=1 "
                        "oflag=direct")
            wait_for("the error handler to log in again", has_reconnected, 120)
            srp.verify(lab.initiator, healthy, size=MIB)
        finally:
            lab.target.run("dmsetup resume --noudevsync slow")
    srp.verify(lab.initiator, stuck, size=MIB)


def test_lun_reset_under_load(lab, log_in):
    session = log_in()
    disk = session.disks[0]
    channels = target.channels(lab)
    before = commands_served(lab, "file")
    with ThreadPoolExecutor() as pool:
        load = pool.submit(srp.verify, lab.initiator, disk, (4 * KIB, 32),
                           size=16 * MIB)
        wait_for("the load to start",
                 lambda: commands_served(lab, "file") > before + 100)
        lab.initiator.run(f"sg_reset --device --no-esc {disk}")
        load.result()

    assert lab.target.output("cat /sys/kernel/config/target/core/*/file/"
                             "statistics/scsi_tgt_dev/resets") == "1"
    assert target.channels(lab) == channels
    assert_credits_return(lab, session)


@pytest.mark.parametrize("use_srq", [0, pytest.param(1, marks=SLOW)],
                         ids=["own-queue", "srq"])
def test_closing_under_load_loses_nothing(lab, log_in, use_srq):
    disk = log_in(attributes={"use_srq": use_srq}).disks[2]
    log, channels = target.KernelLog(lab), target.channels(lab)
    before = commands_served(lab, "ram")
    with ThreadPoolExecutor() as pool:
        load = pool.submit(srp.verify, lab.initiator, disk, (32 * KIB, 62),
                           size=64 * MIB)
        wait_for("the load to start",
                 lambda: commands_served(lab, "ram") > before + 100)
        target.set_attribute(lab, "enable", 0)
        target.set_attribute(lab, "enable", 1)
        load.result()

    assert not set(channels) & set(target.channels(lab))
    # A queue pair that does not stop or drain in time draws one.
    assert log.complaints() == []
