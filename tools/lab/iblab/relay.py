# SPDX-License-Identifier: GPL-2.0
"""Shares a guest's one serial port among many callers, until the guest ends.

Its arguments are two inherited sockets: the guest's, and one that listens.
"""

import asyncio
import itertools
import socket
import sys
from typing import AsyncIterator

from . import protocol


async def frames(
        reader: asyncio.StreamReader) -> AsyncIterator[tuple[int, int, bytes]]:
    try:
        while True:
            channel, kind, length = protocol.HEADER.unpack(
                await reader.readexactly(protocol.HEADER.size))
            yield channel, kind, await reader.readexactly(length)
    except (asyncio.IncompleteReadError, ConnectionError):
        return


async def relay(port: socket.socket, listener: socket.socket) -> None:
    from_guest, to_guest = await asyncio.open_unix_connection(sock=port)
    callers: dict[int, asyncio.StreamWriter] = {}
    channels = itertools.count(1)

    async def serve(reader: asyncio.StreamReader,
                    writer: asyncio.StreamWriter) -> None:
        channel = next(channels)
        async for _, kind, data in frames(reader):
            callers[channel] = writer
            to_guest.write(protocol.pack(channel, kind, data))
        to_guest.write(protocol.pack(channel, protocol.HANGUP))
        callers.pop(channel, writer).close()

    await asyncio.start_unix_server(serve, sock=listener)
    async for channel, kind, data in frames(from_guest):
        if kind == protocol.BOOTED:
            for waiting in callers:
                to_guest.write(protocol.pack(waiting, protocol.CHECK))
        elif channel in callers:
            callers[channel].write(protocol.pack(0, kind, data))


if __name__ == "__main__":
    asyncio.run(relay(socket.socket(fileno=int(sys.argv[1])),
                      socket.socket(fileno=int(sys.argv[2]))))
