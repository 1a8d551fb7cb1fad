# SPDX-License-Identifier: GPL-2.0
"""The vfio-user server: with a scripted client, and in Debian's own QEMU."""

import json
import os
import random
import socket
import struct
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

import adapter
import srp
from harness import wait_for
from iblab import qemu, wiring
from iblab.processes import Processes

VERSION, DMA_MAP, READ, WRITE = 1, 2, 9, 10
CONTROL_BAR, CONFIG = 0, 7
HEADER = struct.Struct("<HHIII")
SINAI = struct.pack("<HH", 0x15b3, 0x6274)
HCR, QUERY_FW, GO = 0x80680, 0x4, 1 << 23
SERVER = ("--guid=0002:c902:0000:0010", "--control=control", "adapter")


class Bench:
    """Programs of the model, in one folder"""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.programs = qemu.server_dir()
        self.log = folder / "log"
        stack.callback(Processes(folder).stop)

    def start(self, program, *arguments):
        wiring.start_listener([self.programs / program, *arguments], self.log)

    def run(self, program, *arguments):
        return subprocess.run([self.programs / program, *arguments], text=True,
                              cwd=self.folder, capture_output=True, timeout=60)

    def control(self, *request):
        return self.run("hcasim-control", "control", *request)

    def connect(self, name="adapter", kind=socket.SOCK_STREAM):
        link = self.stack.enter_context(socket.socket(socket.AF_UNIX, kind))
        link.settimeout(60)
        with wiring.socket_address(self.folder / name) as address:
            link.connect(address)
        return link

    def client(self):
        link = self.connect()
        assert call(link, VERSION, struct.pack("<HH", 0, 1) + b"{}\0")[0] == 0
        return link

    def wait_for_log(self, text):
        wait_for(f"the log to say {text!r}",
                 lambda: text in self.log.read_text())


def call(link, command, body, descriptors=()):
    """The reply's errno and body"""
    message = HEADER.pack(1, command, HEADER.size + len(body), 0, 0) + body
    socket.send_fds(link, [message], descriptors)
    _, _, size, _, error = HEADER.unpack(link.recv(HEADER.size,
                                                   socket.MSG_WAITALL))
    rest = size - HEADER.size
    return error, link.recv(rest, socket.MSG_WAITALL) if rest else b""


def read(link, region, offset, count):
    error, body = call(link, READ, struct.pack("<QII", offset, region, count))
    return error, body[16:]


def write(link, region, offset, data):
    assert not call(link, WRITE,
                    struct.pack("<QII", offset, region, len(data)) + data)[0]


def query_firmware(link, address):
    write(link, CONFIG, 4, b"\6\0")
    for word, value in ((4, address), (6, GO | QUERY_FW)):
        write(link, CONTROL_BAR, HCR + 4 * word, struct.pack(">I", value))


@pytest.fixture
def bench(tmp_path):
    with ExitStack() as stack:
        yield Bench(tmp_path, stack)


@pytest.fixture
def server(bench):
    """Whatever a test does, the server then serves the next client."""
    bench.start("hcasim-server", *SERVER)
    yield bench
    assert read(bench.client(), CONFIG, 0, 4) == (0, SINAI)


def leave(server, link):
    link.close()
    server.wait_for_log("the client has gone")


def test_a_command_writes_to_shared_memory(server):
    link, memory = server.client(), os.memfd_create("guest")
    server.stack.callback(os.close, memory)
    os.truncate(memory, 8192)
    assert not call(link, DMA_MAP, struct.pack("<IIQQQ", 32, 3, 0, 0, 8192),
                    [memory])[0]
    query_firmware(link, 4096)
    wait_for("the firmware's answer", lambda: any(os.pread(memory, 256, 4096)))
    assert not any(os.pread(memory, 4096, 0))
    assert json.loads(server.control("counters").stdout)[
        "firmware_commands"] == 1
    leave(server, link)
    assert json.loads(server.control("counters").stdout)[
        "firmware_commands"] == 0


def test_memory_that_is_not_shared_is_explained(server):
    link = server.client()
    assert not call(link, DMA_MAP, struct.pack("<IIQQQ", 32, 3, 0, 0, 8192))[0]
    query_firmware(link, 4096)
    server.wait_for_log("memory-backend-memfd,share=on")
    leave(server, link)


def test_memory_that_shrinks_costs_only_its_client(server):
    link, memory = server.client(), os.memfd_create("guest")
    server.stack.callback(os.close, memory)
    os.truncate(memory, 8192)
    assert not call(link, DMA_MAP, struct.pack("<IIQQQ", 32, 3, 0, 0, 8192),
                    [memory])[0]
    os.truncate(memory, 0)
    query_firmware(link, 4096)
    server.wait_for_log("dropped the client: its adapter ended")


def test_bad_requests_get_errors_and_the_client_goes_on(server):
    link = server.client()
    for region, offset, count in ((CONTROL_BAR, 0, 3), (CONTROL_BAR, 0, 64),
                                  (CONTROL_BAR, 1 << 30, 4), (99, 0, 4),
                                  (4, 0, 4), (CONFIG, 4094, 4)):
        assert read(link, region, offset, count)[0]
    assert call(link, 999, bytes(8))[0]
    assert read(link, CONFIG, 0, 4) == (0, SINAI)
    server.wait_for_log("bad command 999")
    leave(server, link)


def test_a_client_of_another_protocol_is_dropped(server):
    server.connect().sendall(b"GET / HTTP/1.1\r\nHost: adapter\r\n\r\n")
    server.wait_for_log("failed to agree on the protocol")


def test_noise_after_a_good_start_does_no_harm(server):
    link = server.client()
    link.sendall(random.Random(0).randbytes(1024))
    server.wait_for_log("vfio-user: ")
    link.close()
    server.wait_for_log("the client")


def test_a_client_that_stalls_is_dropped(server):
    link = server.client()
    link.sendall(HEADER.pack(1, WRITE, 4096, 0, 0))
    server.wait_for_log("stalled in a message")
    assert link.recv(1) == b""


def test_a_second_client_is_refused(server):
    link = server.client()
    assert server.connect().recv(1) == b""
    server.wait_for_log("refuses a second client")
    assert read(link, CONFIG, 0, 4) == (0, SINAI)
    leave(server, link)


def test_faults_are_armed_and_shown_past_silent_callers(server):
    for _ in range(20):
        server.connect("control", socket.SOCK_SEQPACKET)
    assert server.control("fault", "drop-packets", "3").returncode == 0
    status = json.loads(server.control("status").stdout)
    assert status["faults"] == ["drop-packets 3"]
    assert status["ports"][0]["guid"] == "0x0002c90200000011"
    for request, complaint in ((("fault", "melt"), "no such fault"),
                               (("fault", "pci-error", "fatal"), "binding"),
                               (("x" * 300,), "too long"),
                               (("reboot",), "the requests are")):
        result = server.control(*request)
        assert result.returncode == 1 and complaint in result.stderr


@pytest.mark.parametrize("program, arguments, complaint", [
    ("server", "new", "--guid is missing"),
    ("server", "--guid 0 new", "not a GUID"),
    ("server", "--guid 0x11112222333344445 new", "not a GUID"),
    ("server", "--guid 10 --hca tavor new", "vfio-user cannot carry"),
    ("server", "--guid 10 --hca mlx4 new", "take sinai"),
    ("server", "--guid 10 --cable a --cable b new", "sinai has no port 2"),
    ("server", "--guid 10 adapter", "adapter is in use"),
    ("server", "--guid 10 --control control new", "control is in use"),
    ("server", "--guid 10 log", "is not a socket"),
    ("server", "--guid 10 absent/new", "No such file"),
    ("server", "--guid 10 " + "x" * 108, "1 to 107 bytes"),
    ("switch", "", "usage"),
    ("switch", " ".join(f"p{n}" for n in range(25)), "at most 24 ports"),
    ("control", "absent status", "No such file")])
def test_bad_options_are_named(server, program, arguments, complaint):
    result = server.run(f"hcasim-{program}", *arguments.split())
    assert result.returncode and complaint in result.stderr


def test_sockets_of_a_server_that_was_killed_are_reused(bench):
    for _ in range(2):
        bench.start("hcasim-server", *SERVER)
        assert bench.control("status").returncode == 0
        Processes(bench.folder).stop()
        wait_for("its child to end",
                 lambda: bench.control("status").returncode)


def test_a_switch_port_takes_one_cable_after_another(bench):
    bench.start("hcasim-switch", "one", "two")
    for _ in range(2):
        cable = bench.connect("one", socket.SOCK_SEQPACKET)
        assert cable.recv(8) == b"\1"
        assert bench.connect("one", socket.SOCK_SEQPACKET).recv(8) == b""
        cable.close()
    bench.wait_for_log("has a cable already")


def test_a_cable_waits_for_its_far_end_and_returns_to_it(bench):
    bench.start("hcasim-server", "--cable=far", *SERVER)
    bench.wait_for_log("waiting for far")
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as far:
        with wiring.socket_address(bench.folder / "far") as address:
            far.bind(address)
        far.listen()
        far.settimeout(60)
        for _ in range(2):
            far.accept()[0].close()


def serve_and_verify(lab):
    lab.target.run(f"modprobe -a {lab.target.hca.module} ib_srpt")
    srp.export(lab, {"ramdisk/ram": "8M"})
    disk, = srp.log_in(lab).disks
    srp.verify(lab.initiator, disk, (4096, 16), (1 << 20, 2))
    srp.log_out(lab)


@pytest.mark.slow
def test_stock_guests_serve_a_disk_in_debians_qemu(boot):
    lab = boot("--binding", "vfio-user", "--target", "stock")
    programs = {Path(f"/proc/{pid}/cmdline").read_text().split("\0")[0]
                for pid in Processes(lab.folder).alive()}
    assert str(qemu.STOCK_EXECUTABLE) in programs
    assert lab.target.monitor("query-version")["qemu"]["major"] >= 11

    lab.target.fault("no-msix")
    serve_and_verify(lab)
    assert lab.target.counters()["intx_interrupts"]
    assert lab.initiator.counters()["msix_interrupts"]


@pytest.mark.slow
@pytest.mark.parametrize("chip", ["arbel", "arbel-tavor", "connectx3"])
def test_our_stack_serves_recovers_and_reboots_on_a_switch(boot, chip):
    lab = boot("--binding", "vfio-user", "--hca", chip, "--ports", "2")
    serve_and_verify(lab)

    console = adapter.Console(lab.target)
    lab.target.fault("catastrophic")
    console.wait_for(adapter.READY)
    srp.verify(lab.initiator, srp.log_in(lab).disks[0], size=1 << 20)
    srp.log_out(lab)

    assert lab.command("reboot", "target", "--hard").returncode == 0
    serve_and_verify(lab)
