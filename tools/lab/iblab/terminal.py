# SPDX-License-Identifier: GPL-2.0
"""Joining the caller's streams to a command in a guest, or to its console."""

import fcntl
import os
import select
import socket
import struct
import termios
import time
import tty
from contextlib import contextmanager
from typing import Iterator

from . import protocol
from .host import LabError, say
from .node import MONITOR_SECONDS, Node

ESCAPE = b"\x1d"  # Ctrl-]


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data):]


def read_stdin() -> bytes:
    try:
        return os.read(0, protocol.CHUNK)
    except OSError:
        return b""


@contextmanager
def raw_mode() -> Iterator[None]:
    settings = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSADRAIN)
    try:
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, settings)


def attach(node: Node, words: list[str], kind: int = protocol.RUN) -> int:
    return node.execute(words, read_stdin, lambda data: write_all(1, data),
                        lambda data: write_all(2, data), kind=kind)


def shell(node: Node) -> int:
    if not os.isatty(0):
        return attach(node, ["bash", "-l"])
    columns, rows = os.get_terminal_size(0)
    with raw_mode():
        return attach(node, [str(rows), str(columns)], protocol.SHELL)


def show_output(port: socket.socket) -> None:
    if not (data := port.recv(protocol.CHUNK)):
        raise LabError("the guest has stopped")
    write_all(1, data)


def converse(port: socket.socket, escape: bytes | None) -> None:
    """Until the input ends, or has the escape in it"""
    pending, has_ended = b"", False
    while pending or not has_ended:
        readable, writable, _ = select.select(
            [port] if pending else [port, 0], [port] * bool(pending), [])
        if port in readable:
            show_output(port)
        if writable:
            pending = pending[port.send(pending, socket.MSG_DONTWAIT):]
        elif 0 in readable:
            typed = read_stdin()
            pending = typed.partition(escape)[0] if escape else typed
            has_ended = not typed or pending != typed


def wait_until_taken(port: socket.socket) -> None:
    """QEMU drops what it has not read of a socket that closes."""
    deadline = time.monotonic() + MONITOR_SECONDS
    while struct.unpack("i", fcntl.ioctl(port, termios.TIOCOUTQ, bytes(4)))[0]:
        if time.monotonic() > deadline:
            raise LabError("the console takes no input; the guest hangs, or "
                           "another 'lab console' is attached")
        if select.select([port], [], [], 0.01)[0]:
            show_output(port)


def console(node: Node) -> None:
    with node.connect("terminal") as port:
        if os.isatty(0):
            say(f"the {node.name}'s console; Enter starts a shell, and Ctrl-] "
                "leaves")
            with raw_mode():
                converse(port, ESCAPE)
        else:
            converse(port, None)
            wait_until_taken(port)
