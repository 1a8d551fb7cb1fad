# SPDX-License-Identifier: GPL-2.0
"""Talking to a running guest and to its adapter."""

import json
import os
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

    def connect(self, suffix: str) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        try:
            with socket_address(self.file(suffix)) as address:
                connection.connect(address)
        except (FileNotFoundError, ConnectionRefusedError):
            connection.close()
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

    def adapter_paths(self) -> list[str]:
        return sorted(f"{DEVICES}/{child['name']}"
                      for child in self.monitor("qom-list", path=DEVICES)
                      if child["type"] == "child<infinihost>")

    def adapter_path(self) -> str:
        """The adapter that was named, or else the first."""
        path = f"{DEVICES}/{adapter_id(self.adapter or 1)}"
        if self.adapter and path not in (paths := self.adapter_paths()):
            raise LabError(f"the {self.name} has no adapter {self.adapter}; "
                           f"it has {len(paths)}")
        return path

    def counters(self) -> dict[str, int]:
        counters: dict[str, int] = json.loads(self.monitor(
            "qom-get", path=self.adapter_path(), property="counters"))
        if self.file("count").exists():
            counters["instructions"], counters["rep_iterations"] = (
                struct.unpack("=QQ", self.file("count").read_bytes()))
        return counters

    def fault(self, name: str, argument: str | int | None = None) -> None:
        request = name if argument is None else f"{name} {argument}"
        if name not in MACHINE_COMMANDS:
            paths = [self.adapter_path()]
        elif self.adapter:
            raise LabError(f"{name} is for the whole {self.name}, and takes "
                           "no adapter")
        else:
            paths = self.adapter_paths()
        for path in paths:
            self.monitor("qom-set", path=path, property="fault", value=request)
        if name in MACHINE_COMMANDS:
            self.monitor(MACHINE_COMMANDS[name])
