# SPDX-License-Identifier: GPL-2.0
"""Runs the commands of `lab exec` in a guest, any number at once.

It imports little, because an emulated CPU takes seconds over large modules.
"""

import fcntl
import os
import select
import signal
import struct
import termios
import threading
import time
from queue import SimpleQueue

import protocol

CANNOT_RUN = 127
CONSOLE = "/dev/ttyS0"


class Host:
    """The serial port that leads to the host."""

    def __init__(self) -> None:
        while not (names := [name for name in os.listdir("/dev")
                             if name.startswith("vport")]):
            time.sleep(0.01)
        self.port = os.open(f"/dev/{names[0]}", os.O_RDWR)
        self.reader = open(self.port, "rb")
        self.lock = threading.Lock()
        # Until the host is connected a write waits, but a read sees the end.
        self.send(0, protocol.BOOTED)

    def send(self, channel: int, kind: int, data: bytes = b"") -> None:
        with self.lock:
            write_all(self.port, protocol.pack(channel, kind, data))


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data):]


def spawn(arguments: list[bytes], actions: list[tuple[object, ...]]) -> int:
    return os.posix_spawnp(arguments[0], arguments, os.environ, setsid=True,
                           file_actions=actions,
                           setsigdef=(signal.SIGPIPE, signal.SIGXFSZ))


def spawn_shell(terminal: str) -> int:
    return spawn([b"bash", b"-l"], [
        (os.POSIX_SPAWN_OPEN, 0, terminal, os.O_RDWR, 0),
        (os.POSIX_SPAWN_DUP2, 0, 1), (os.POSIX_SPAWN_DUP2, 0, 2)])


def serve_console() -> None:
    """A shell starts with the first line, so that no prompt soils the log."""
    while True:
        # The end of a shell hangs its terminal up.
        console = os.open(CONSOLE, os.O_RDONLY | os.O_NOCTTY)
        select.select([console], [], [])
        os.waitpid(spawn_shell(CONSOLE), 0)
        os.close(console)


class Command:
    """One process, and the threads that move its input and output."""

    running: dict[int, "Command"] = {}

    def __init__(self, host: Host, channel: int) -> None:
        self.host = host
        self.channel = channel
        self.chunks: SimpleQueue[bytes] = SimpleQueue()
        self.outputs: dict[int, int] = {}
        self.input = self.pid = -1

    def start_piped(self, arguments: list[bytes]) -> None:
        stdin, self.input = os.pipe()
        (out, stdout), (err, stderr) = os.pipe(), os.pipe()
        self.outputs = {out: protocol.STDOUT, err: protocol.STDERR}
        ends = (stdin, stdout, stderr)
        try:
            self.pid = spawn(arguments, [(os.POSIX_SPAWN_DUP2, end, number)
                                         for number, end in enumerate(ends)])
        finally:
            for end in ends:
                os.close(end)

    def start_shell(self, rows: int, columns: int) -> None:
        self.input, terminal = os.openpty()
        self.outputs = {os.dup(self.input): protocol.STDOUT}
        fcntl.ioctl(terminal, termios.TIOCSWINSZ,
                    struct.pack("4H", rows, columns, 0, 0))
        try:
            self.pid = spawn_shell(os.ttyname(terminal))
        finally:
            os.close(terminal)

    def start(self, kind: int, request: bytes) -> None:
        words = request.split(b"\0")
        try:
            if kind == protocol.SHELL:
                self.start_shell(int(words[0]), int(words[1]))
            else:
                self.start_piped(words)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            self.host.send(self.channel, protocol.STDERR,
                           words[0] + f": {reason}\n".encode())
            if self.input >= 0:
                os.close(self.input)
            self.finish(CANNOT_RUN)
            return
        self.running[self.channel] = self
        threading.Thread(target=self.feed, daemon=True).start()
        threading.Thread(target=self.watch, daemon=True).start()

    def feed(self) -> None:
        try:
            while chunk := self.chunks.get():
                write_all(self.input, chunk)
                self.host.send(self.channel, protocol.TAKEN)
        except OSError:
            pass  # The command does not want the rest.
        os.close(self.input)

    def forward(self, output: int) -> None:
        try:
            data = os.read(output, protocol.CHUNK)
        except OSError:
            data = b""  # How a terminal ends.
        if data:
            self.host.send(self.channel, self.outputs[output], data)
        else:
            del self.outputs[output]
            os.close(output)

    def watch(self) -> None:
        exited = os.pidfd_open(self.pid)
        ready: list[int] = []
        # One read empties a pipe, so a daemon that keeps it cannot hold us.
        while exited not in ready:
            ready = select.select([exited, *self.outputs], [], [])[0]
            for output in self.outputs.keys() & ready:
                self.forward(output)
        for output in select.select(list(self.outputs), [], [], 0)[0]:
            self.forward(output)

        os.close(exited)
        del self.running[self.channel]
        self.chunks.put(b"")
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        self.finish(status if status >= 0 else 128 - status)

    def finish(self, status: int) -> None:
        for output in self.outputs:
            os.close(output)
        self.host.send(self.channel, protocol.EXIT, bytes([status]))

    def kill(self) -> None:
        try:
            os.killpg(self.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass


def main() -> None:
    os.chdir("/root")
    threading.Thread(target=serve_console, daemon=True).start()
    host = Host()
    begun = set()
    while frame := protocol.read(host.reader):
        channel, kind, data = frame
        command = Command.running.get(channel)
        if kind in (protocol.RUN, protocol.SHELL):
            begun.add(channel)
            Command(host, channel).start(kind, data)
        elif kind == protocol.CHECK and channel not in begun:
            host.send(channel, protocol.LOST)
        elif command and kind == protocol.STDIN:
            command.chunks.put(data)
        elif command and kind == protocol.HANGUP:
            command.kill()


if __name__ == "__main__":
    main()
