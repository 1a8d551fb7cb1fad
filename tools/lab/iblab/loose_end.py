# SPDX-License-Identifier: GPL-2.0
"""Holds the far end of the target's cable, and lends it to one caller at once.

Its arguments are two inherited sockets: the cable, and one that listens.  The
link goes down whenever a caller hangs up.
"""

import socket
import sys

LINK_DOWN = b"\0"


def lend(cable: socket.socket, listener: socket.socket) -> None:
    while True:
        caller, _ = listener.accept()
        with caller:
            try:
                socket.send_fds(caller, [b"\0"], [cable.fileno()])
                caller.recv(1)
            except ConnectionError:
                pass
        # The caller shares the socket's flags, and may have changed this one.
        cable.setblocking(True)
        cable.send(LINK_DOWN)


if __name__ == "__main__":
    lend(socket.socket(fileno=int(sys.argv[1])),
         socket.socket(fileno=int(sys.argv[2])))
