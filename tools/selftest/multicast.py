# SPDX-License-Identifier: GPL-2.0
"""Multicast groups, through libibverbs itself: pyverbs lacks these verbs."""

import itertools
import os
from ctypes import (CDLL, POINTER, Structure, byref, c_char_p, c_int,
                    c_uint32, c_void_p, get_errno)
from typing import Any

from card import Card, Failure
from loopback import UD

MULTICAST_LID = 0xc001
MGIDS = [bytes.fromhex(f"ff125e1f{number:024x}") for number in range(4)]

library = CDLL("libibverbs.so.1", use_errno=True)


class QPInitAttr(Structure):
    _fields_ = [("qp_context", c_void_p), ("send_cq", c_void_p),
                ("recv_cq", c_void_p), ("srq", c_void_p),
                ("cap", c_uint32 * 5), ("qp_type", c_int),
                ("sq_sig_all", c_int)]


def create(verb: str, *arguments: Any) -> c_void_p:
    function = getattr(library, verb)
    function.restype = c_void_p
    if not (address := function(*arguments)):
        raise Failure(f"{verb}: {os.strerror(get_errno())}")
    return c_void_p(address)


def open_device(name: str) -> c_void_p:
    library.ibv_get_device_list.restype = POINTER(c_void_p)
    library.ibv_get_device_name.restype = c_char_p
    for device in map(c_void_p, itertools.takewhile(
            bool, library.ibv_get_device_list(None))):
        if library.ibv_get_device_name(device).decode() == name:
            return create("ibv_open_device", device)
    raise Failure(f"libibverbs does not list {name}")


def attach_and_detach(card: Card) -> None:
    """A packet to a group would leave the port, so none is sent."""
    context = open_device(card.name)
    pd = create("ibv_alloc_pd", context)
    cq = create("ibv_create_cq", context, 1, None, None, 0)
    attributes = QPInitAttr(None, cq, cq, None, (1, 1, 1, 1), UD)
    qps = [create("ibv_create_qp", pd, byref(attributes)) for _ in range(2)]
    for verb, mgid, qp in itertools.product(
            ("ibv_attach_mcast", "ibv_detach_mcast"), MGIDS, qps):
        if error := getattr(library, verb)(qp, mgid, MULTICAST_LID):
            raise Failure(f"{verb}: {os.strerror(error)}")
