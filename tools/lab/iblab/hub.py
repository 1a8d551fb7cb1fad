# SPDX-License-Identifier: GPL-2.0
"""The Ethernet between more than two guests: repeats each frame to the others.

Its arguments are inherited datagram sockets, one for each guest.
"""

import select
import socket
import sys
from contextlib import suppress

LONGEST_FRAME = 1 << 17


def repeat(links: list[socket.socket]) -> None:
    while True:
        for source in select.select(links, [], [])[0]:
            frame = source.recv(LONGEST_FRAME)
            for link in links:
                # A guest that is frozen or gone must not hold up the rest.
                with suppress(OSError):
                    if link is not source:
                        link.send(frame, socket.MSG_DONTWAIT)


if __name__ == "__main__":
    repeat([socket.socket(fileno=int(number)) for number in sys.argv[1:]])
