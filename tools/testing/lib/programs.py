# SPDX-License-Identifier: GPL-2.0
"""Running programs that use verbs and MADs: Debian's, and our own checks."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import REPO, Lab, LabError, Node, wait_for
from iblab.host import locked, run

BUILD = REPO / "build/checks"
CHECKS = "/share/checks"
MEETING_PORT = 18515


def install(lab: Lab) -> None:
    if (lab.share / "checks").exists():
        return
    BUILD.mkdir(parents=True, exist_ok=True)
    with locked(BUILD):
        run("make", "-C", REPO / "tools/testing/guest/checks")
        shutil.copy(BUILD / "checks", lab.share)


def check(lab: Lab, name: str, node: Node | None = None,
          address: str = "") -> str:
    """Run one of tools/testing/guest/checks, by default on the target."""
    install(lab)
    return (node or lab.target).output(f"ADDRESS={address} {CHECKS} {name}",
                                       timeout=600)


def start(lab: Lab, name: str, node: Node | None = None,
          address: str = "") -> Path:
    """Start a check that prints "ready", and return the file of its output.

    It reads the node's /tmp/input, and ends when it is killed.
    """
    install(lab)
    node = node or lab.target
    log = lab.share / f"{node.name}.{name}.log"
    log.write_text("")
    node.run(f"rm -f /tmp/input; mkfifo /tmp/input\n"
             f"ADDRESS={address} setsid {CHECKS} {name} <>/tmp/input "
             f">/share/{log.name} 2>&1 &")
    if wait_for(f"{name} to start", log.read_text) != "ready\n":
        raise LabError(f"{name} printed:\n{log.read_text()}")
    return log


def meet_by_rdma_cm(server: Node, serve: str, client: Node,
                    call: str) -> tuple[str, str]:
    """As meet(), for a server that listens through the RDMA CM"""
    def listeners() -> int:
        return server.output("rdma resource show cm_id").count("LISTEN")

    before = listeners()
    with ThreadPoolExecutor() as pool:
        served = pool.submit(server.output,
                             f"echo $$ >/tmp/server; exec {serve}")
        try:
            wait_for("the server to listen",
                     lambda: served.done() or listeners() > before)
            called = client.output(call)
        except LabError:
            server.run("kill $(cat /tmp/server)", check=False)
            raise
    return served.result(), called


def rping(server: Node, client: Node, host: str, wrapper: str = "") -> None:
    """The server listens on every address, under the wrapper."""
    # rping fails a good run if its main thread closes the event channel just
    # before its other thread reads it.  Here neither can preempt the other.
    command = "taskset 1 chrt --fifo 1 rping -v -V -C 5"
    everywhere = "::" if ":" in host else "0.0.0.0"
    for output in meet_by_rdma_cm(
            server, f"{wrapper} {command} -s -a {everywhere}",
            client, f"{command} -c -a {host}"):
        if "rdma-ping-4" not in output:
            raise LabError(f"rping printed:\n{output}")


def meet(server: Node, serve: str, client: Node, call: str,
         port: int = MEETING_PORT) -> tuple[str, str]:
    """Run two programs that meet over TCP, and return what each prints."""
    with ThreadPoolExecutor() as pool:
        served = pool.submit(server.output, serve)
        wait_for("the server to listen", lambda: served.done()
                 or server.output(f"ss -Hltn sport = {port}"))
        called = client.output(call)
    return served.result(), called


def pingpong(server: Node, client: Node, command: str, rounds: int) -> None:
    command += f" -n {rounds}"
    for output in meet(server, command, client, f"{command} {server.name}"):
        if f"{rounds} iters in" not in output or "invalid data" in output:
            raise LabError(f"{command} printed:\n{output}")
