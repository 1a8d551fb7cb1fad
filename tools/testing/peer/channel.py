# SPDX-License-Identifier: GPL-2.0
"""An SRP channel, as its initiator sees it."""

import itertools
import time
from dataclasses import dataclass, field
from typing import Callable, TypeVar

from . import cm, iu
from .errors import CommandFailed, LoginRejected, PeerError
from .memory import Descriptor, Memory
from .rc import QueuePair

T = TypeVar("T")

PATIENCE = 60
UNWRITTEN = b"\xa5"


@dataclass
class Command:
    tag: int
    data: bytearray = field(default_factory=bytearray, repr=False)
    buffers: list[Descriptor] = field(default_factory=list, repr=False)
    table: Descriptor | None = None
    response: iu.Response | None = None
    moved: int = 0  # by RDMA, once it has been answered


class Channel:
    """Like the strictest initiators, it hangs up on all but a response."""

    def __init__(self, connection: cm.Connection, qpn: int,
                 terms: cm.Terms) -> None:
        self.connection = connection
        self.link = connection.mads.link
        self.memory = Memory()
        self.qp = QueuePair(self.link, self.memory, qpn, terms.mtu_bytes,
                            self.receive)
        self.grant = iu.Grant(0, 0, 0, 0)
        self.credits = self.most_credits = 0
        self.tags = itertools.count(1)
        self.pending: dict[int, Command] = {}
        self.unclaimed: list[iu.Response] = []  # of units sent with send()

    def open(self, confirm: bool) -> None:
        """Act on the answer to the login."""
        reply, rejection = self.connection.reply, self.connection.rejection
        if reply:
            self.grant = iu.Grant(*iu.GRANT.unpack_from(reply.body,
                                                        cm.REP_PRIVATE_DATA))
            self.credits = self.most_credits = self.grant.credits
            self.qp.connect(self.connection.remote_qpn,
                            self.connection.first_psn)
            if confirm:
                self.connection.confirm()
        elif rejection and rejection.body[cm.REJ_PRIVATE_DATA] == iu.LOGIN_REJ:
            raise LoginRejected(rejection.number(cm.REJ_PRIVATE_DATA + 4, 4))
        elif rejection:
            raise LoginRejected(rejection.number(10, 2))

    def receive(self, unit: bytes) -> None:
        if (not iu.RESPONSE.size <= len(unit) <= self.grant.response_size
                or unit[0] != iu.RSP):
            self.qp.fail(f"the target sent {unit.hex()}, which is no response")
            self.connection.mads.send(self.connection.dreq())
            return

        response = iu.Response.unpack(unit)
        self.credits += response.credits
        self.most_credits = max(self.most_credits, self.credits)
        if response.tag in self.pending:
            self.forget(response.tag).response = response
        else:
            self.unclaimed.append(response)

    def forget(self, tag: int) -> Command:
        """From here on, RDMA for the command ends the connection."""
        command = self.pending.pop(tag)
        command.moved = sum(map(self.memory.release, command.buffers))
        if command.table:
            self.memory.release(command.table)
        return command

    def wait(self, what: str, probe: Callable[[], T | None],
             timeout: float = PATIENCE) -> T:
        """Like Link.wait(), but it gives up when the channel is lost."""
        def checked() -> T | None:
            if result := probe():
                return result
            if self.qp.error or self.connection.ended:
                raise PeerError(f"waiting for {what}: "
                                f"{self.qp.error or 'the channel is closed'}")
            self.link.require_active()
            return None

        return self.link.wait(what, checked, timeout)

    def send(self, unit: bytes) -> None:
        """Send any bytes as a request, with a credit or without."""
        with self.link.lock:
            self.credits -= 1
            self.qp.send(unit)

    def next_unclaimed(self, timeout: float = PATIENCE) -> iu.Response:
        self.wait("a response", lambda: self.unclaimed, timeout)
        return self.unclaimed.pop(0)

    def start(self, command: Command, unit: bytes, timeout: float) -> Command:
        with self.link.lock:
            self.wait("a credit", lambda: self.credits > 0, timeout)
            self.pending[command.tag] = command
            self.send(unit)
        return command

    def register_table(self, buffers: list[Descriptor]) -> Descriptor:
        return self.memory.register(
            memoryview(b"".join(map(iu.direct, buffers))), writable=False)

    def submit(self, cdb: bytes, *, data_out: bytes = b"", data_in: int = 0,
               fragments: int = 0, immediate: bool = False, lun: int = 0,
               inside: int | None = None, attribute: int = iu.SIMPLE,
               timeout: float = PATIENCE) -> Command:
        """Start a command that writes data_out, or reads data_in bytes.

        With fragments, its buffer is a table of that many pieces.  With
        inside, only that many of them are in the command.
        """
        command = Command(next(self.tags),
                          bytearray(data_out or UNWRITTEN * data_in))
        view, pieces = memoryview(command.data), fragments or 1
        if not view:
            form, descriptors = 0, b""
        elif immediate:
            form, descriptors = iu.IMMEDIATE, iu.immediate(data_out)
        else:
            cuts = [len(view) * n // pieces for n in range(pieces + 1)]
            command.buffers = [
                self.memory.register(view[start:end], writable=not data_out)
                for start, end in itertools.pairwise(cuts)]
            form, descriptors = (
                (iu.INDIRECT, iu.indirect(command.buffers)) if fragments
                else (iu.DIRECT, iu.direct(command.buffers[0])))
            if inside is not None:
                command.table = self.register_table(command.buffers)
                descriptors = iu.external(command.table, len(view),
                                          command.buffers[:inside])

        return self.start(command, iu.command(
            command.tag, cdb[:16], cdb[16:] + descriptors,
            extra_cdb=len(cdb[16:]), data_out=form if data_out else 0,
            data_in=0 if data_out else form, lun=lun, attribute=attribute,
            count=fragments if inside is None else inside), timeout)

    def manage(self, function: int, task: int = 0, *, lun: int = 0,
               timeout: float = PATIENCE) -> Command:
        """Start a task management function."""
        tag = next(self.tags)
        return self.start(Command(tag), iu.task_management(
            tag, function, task, lun), timeout)

    def finish(self, command: Command,
               timeout: float = PATIENCE) -> iu.Response:
        return self.wait(f"the response to tag {command.tag}",
                         lambda: command.response, timeout)

    def transfer(self, start: Callable[[], Command], timeout: float) -> bytes:
        """Run a command, again if the target says so, until it succeeds."""
        deadline = time.monotonic() + timeout
        while True:
            command = start()
            response = self.finish(command, timeout)
            if response.is_good:
                return bytes(command.data)
            if not response.invites_repeat or time.monotonic() > deadline:
                raise CommandFailed(f"status {response.status:#x}, sense "
                                    f"{response.sense_code}")

    def write(self, lba: int, data: bytes, *, fragments: int = 0,
              immediate: bool = False, inside: int | None = None,
              lun: int = 0, timeout: float = PATIENCE) -> None:
        self.transfer(lambda: self.submit(
            iu.write(lba, len(data) // iu.BLOCK), data_out=data,
            fragments=fragments, immediate=immediate, inside=inside, lun=lun,
            timeout=timeout), timeout)

    def read(self, lba: int, blocks: int, *, fragments: int = 0,
             inside: int | None = None, lun: int = 0,
             timeout: float = PATIENCE) -> bytes:
        return self.transfer(lambda: self.submit(
            iu.read(lba, blocks), data_in=blocks * iu.BLOCK,
            fragments=fragments, inside=inside, lun=lun,
            timeout=timeout), timeout)

    def log_out(self, timeout: float = 30) -> None:
        try:
            self.connection.close(timeout)
        finally:
            self.qp.close()

    def wait_for_disconnect(self, timeout: float = 30) -> None:
        """Return once the target's DREQ has come, or its late REJ."""
        self.link.wait("the target to disconnect", self.connection.is_over,
                       timeout)
        self.qp.close()
