# SPDX-License-Identifier: GPL-2.0
"""The frames between `lab exec`, a node's relay and the agent in the guest.

Each command has a channel, which the relay numbers.
"""

import struct
from io import BufferedIOBase

# To the guest.
RUN = 1  # the arguments, separated by NULs
SHELL = 2  # the terminal's rows and columns, likewise
STDIN = 3  # empty at the end; the next waits for TAKEN
HANGUP = 4
CHECK = 9  # whether the channel began before this boot

# From the guest.
STDOUT = 5
STDERR = 6
TAKEN = 7
EXIT = 8  # the status, one byte
BOOTED = 10
LOST = 11  # the answer to CHECK, if it did

HEADER = struct.Struct("!IBI")
CHUNK = 65536


def pack(channel: int, kind: int, data: bytes = b"") -> bytes:
    return HEADER.pack(channel, kind, len(data)) + data


def read(stream: BufferedIOBase) -> tuple[int, int, bytes] | None:
    """The next frame's channel, kind and data, or None at the end."""
    header = stream.read(HEADER.size)
    if len(header) < HEADER.size:
        return None
    channel, kind, length = HEADER.unpack(header)
    data = stream.read(length)
    return (channel, kind, data) if len(data) == length else None
