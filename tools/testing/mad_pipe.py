# SPDX-License-Identifier: GPL-2.0
"""Runs in a guest: joins standard input and output to the CM's datagrams.

The argument is the peer's LID.  One byte of output says that it is ready.
"""

import fcntl
import os
import select
import struct
import sys

REGISTER_AGENT = 0xc01c1b01
MAD_SIZE = 256
HEADER_SIZE = 56
CLASS_CM, CLASS_VERSION, METHOD_SEND, QP1 = 7, 2, 3, 1


def main() -> None:
    umad = os.open("/dev/infiniband/umad0", os.O_RDWR)
    claim = bytearray(struct.pack("=I2Q3B5x", 0, 1 << METHOD_SEND, 0, QP1,
                                  CLASS_CM, CLASS_VERSION))
    fcntl.ioctl(umad, REGISTER_AGENT, claim)
    header = claim[:4] + struct.pack(">16xI4xH26x", QP1, int(sys.argv[1]))
    os.write(1, b"!")

    pending = b""
    while True:
        ready, _, _ = select.select([0, umad], [], [])
        if umad in ready:
            os.write(1, os.read(umad, HEADER_SIZE + MAD_SIZE)[HEADER_SIZE:])
        if 0 in ready:
            if not (data := os.read(0, MAD_SIZE - len(pending))):
                return
            pending += data
        if len(pending) == MAD_SIZE:
            os.write(umad, header + pending)
            pending = b""


if __name__ == "__main__":
    main()
