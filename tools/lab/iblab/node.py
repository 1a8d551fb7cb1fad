# SPDX-License-Identifier: GPL-2.0
"""Talking to a running guest and to its adapter."""

import json
import os
import re
import socket
import struct
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

from . import protocol
from .host import LabError, tail

MONITOR_SECONDS = 30
DEVICES = "/machine/peripheral"
# These faults reach beyond the adapter, to the machine around it.
MACHINE_COMMANDS = {"freeze": "stop", "thaw": "cont", "clear": "cont"}

Source = Callable[[], bytes]
Sink = Callable[[bytes], object]


class Rebooted(LabError):
    """The guest has restarted in the middle of a command."""


def adapter_id(number: int) -> str:
    return f"hca{number}"


@contextmanager
def socket_address(path: Path) -> Iterator[str]:
    """A name for path that fits in the 108 bytes of a socket address."""
    folder = os.open(path.parent, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def feed(connection: socket.socket, source: Source,
         taken: threading.Semaphore) -> None:
    try:
        while chunk := source():
            connection.sendall(protocol.pack(0, protocol.STDIN, chunk))
            taken.acquire()
        connection.sendall(protocol.pack(0, protocol.STDIN))
    except OSError:
        pass  # The command has ended.


class Node:
    """One guest of the lab in a folder, and perhaps one of its adapters."""

    def __init__(self, folder: Path, name: str,
                 adapter: int | None = None) -> None:
        self.folder = folder
        self.name = name
        self.adapter = adapter

    def file(self, suffix: str) -> Path:
        return self.folder / f"{self.name}.{suffix}"

    def read_log(self, suffix: str) -> str:
        try:
            return self.file(suffix).read_text(errors="replace")
        except FileNotFoundError:
            raise LabError(f"no lab has run in {self.folder} with a node "
                           f"called {self.name}; start one with 'lab up'"
                           ) from None

    def console(self) -> str:
        return self.read_log("console")

    def model_log(self) -> str:
        """What QEMU printed, which includes the model's violations."""
        return self.read_log("model")

    def last_words(self) -> str:
        return tail(self.console() + self.model_log(), 40)

    def connect(self, suffix: str,
                kind: int = socket.SOCK_STREAM) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX, kind)
        try:
            with socket_address(self.file(suffix)) as address:
                connection.connect(address)
        except (FileNotFoundError, ConnectionRefusedError):
            connection.close()
            if suffix == "exec" and self.file("monitor").exists() and (
                    not self.file("exec").exists()):
                raise LabError(f"the {self.name} runs iPXE, which takes "
                               "commands only from 'lab console'") from None
            raise LabError(f"the {self.name} of {self.folder} is not running;"
                           " start it with 'lab up'") from None
        return connection

    def execute(self, words: Sequence[str], stdin: Source, stdout: Sink,
                stderr: Sink, timeout: float | None = None,
                kind: int = protocol.RUN) -> int:
        """Run a command and return its status.  Giving up on it kills it."""
        deadline = time.monotonic() + (timeout or 0)
        taken = threading.Semaphore(0)
        request = protocol.pack(0, kind, b"\0".join(map(os.fsencode, words)))

        with self.connect("exec") as link, link.makefile("rb") as replies:
            try:
                link.sendall(request)
                threading.Thread(target=feed, args=(link, stdin, taken),
                                 daemon=True).start()
                while True:
                    if timeout:
                        link.settimeout(max(deadline - time.monotonic(), 1e-3))
                    frame = protocol.read(replies)
                    if not frame:
                        break
                    _, reply, data = frame
                    if reply == protocol.EXIT:
                        return data[0]
                    if reply == protocol.LOST:
                        raise Rebooted(f"the {self.name} has rebooted")
                    if reply == protocol.TAKEN:
                        taken.release()
                    else:
                        (stdout if reply == protocol.STDOUT else stderr)(data)
            except TimeoutError:
                raise LabError(
                    f"{' '.join(words)!r} did not end within {timeout} s on "
                    f"the {self.name}:\n{self.last_words()}") from None
            except ConnectionResetError:
                pass
            finally:
                taken.release()
        raise LabError(f"the {self.name} has stopped:\n{self.last_words()}")

    def shell_output(self, script: str, timeout: float | None = None) -> str:
        """What a script that must succeed prints"""
        printed = bytearray()
        status = self.execute(["sh", "-c", script], bytes, printed.extend,
                              printed.extend, timeout)
        text = printed.decode(errors="replace")
        if status:
            raise LabError(f"{script!r} failed on the {self.name}:\n{text}")
        return text

    @contextmanager
    def cable(self, number: int = 1) -> Iterator[socket.socket]:
        """The loose end of a cable, under `lab up --initiator none`."""
        if not self.file(f"cable{number}").exists():
            raise LabError(f"the {self.name}'s cable has no loose end; use "
                           "'lab up --initiator none'")
        with self.connect(f"cable{number}") as loan:
            loan.settimeout(MONITOR_SECONDS)
            try:
                _, (descriptor,), _, _ = socket.recv_fds(loan, 1, 1)
            except TimeoutError:
                raise LabError("another peer holds the cable") from None
            with socket.socket(fileno=descriptor) as end:
                yield end

    def monitor(self, command: str, **arguments: str) -> Any:
        """Send one command to QEMU and return its result."""
        requests = ({"execute": "qmp_capabilities"},
                    {"execute": command, "arguments": arguments, "id": 1})
        with self.connect("monitor") as link, link.makefile("rb") as lines:
            link.settimeout(MONITOR_SECONDS)
            try:
                link.sendall("".join(map(json.dumps, requests)).encode())
                for reply in map(json.loads, lines):
                    if "error" in reply:
                        raise LabError(reply["error"]["desc"])
                    if "id" in reply:
                        return reply["return"]
            except (TimeoutError, ConnectionError):
                pass
        raise LabError(f"the {self.name}'s QEMU does not answer:\n"
                       + self.last_words())

    def control(self, number: int, request: str) -> str:
        """Send one request to an adapter's vfio-user server."""
        with self.connect(f"control{number}", socket.SOCK_SEQPACKET) as link:
            link.settimeout(MONITOR_SECONDS)
            link.send(request.encode())
            reply = link.recv(protocol.CHUNK).decode(errors="replace")
        if reply.startswith("error: "):
            raise LabError(reply.removeprefix("error: "))
        return reply

    def ask_adapter(self, number: int, subject: str) -> Any:
        """The subject is counters or status."""
        if self.file(f"control{number}").exists():
            return json.loads(self.control(number, subject))
        return json.loads(self.monitor(
            "qom-get", path=f"{DEVICES}/{adapter_id(number)}",
            property=subject))

    def adapter_count(self) -> int:
        return sum(bool(re.fullmatch(r"hca\d", child["name"]))
                   for child in self.monitor("qom-list", path=DEVICES))

    def adapter_number(self) -> int:
        """The adapter that was named, or else the first."""
        if self.adapter and self.adapter > (count := self.adapter_count()):
            raise LabError(f"the {self.name} has no adapter {self.adapter}; "
                           f"it has {count}")
        return self.adapter or 1

    def counters(self) -> dict[str, int]:
        counters: dict[str, int] = self.ask_adapter(self.adapter_number(),
                                                    "counters")
        if self.file("count").exists():
            counters["instructions"], counters["rep_iterations"] = (
                struct.unpack("=QQ", self.file("count").read_bytes()))
        return counters

    def fault(self, name: str, argument: str | int | None = None) -> None:
        request = name if argument is None else f"{name} {argument}"
        if name not in MACHINE_COMMANDS:
            numbers: Sequence[int] = [self.adapter_number()]
        elif self.adapter:
            raise LabError(f"{name} is for the whole {self.name}, and takes "
                           "no adapter")
        else:
            numbers = range(1, 1 + self.adapter_count())
        for number in numbers:
            if self.file(f"control{number}").exists():
                self.control(number, f"fault {request}")
            else:
                self.monitor("qom-set", path=f"{DEVICES}/{adapter_id(number)}",
                             property="fault", value=request)
        if name in MACHINE_COMMANDS:
            self.monitor(MACHINE_COMMANDS[name])
