# SPDX-License-Identifier: GPL-2.0
"""A scripted subnet manager and SRP initiator on the far end of a cable."""

from .channel import Channel, Command
from .errors import CommandFailed, LoginRejected, PeerError
from .initiator import GUID, NAME, Peer

__all__ = ["Channel", "Command", "CommandFailed", "GUID", "LoginRejected",
           "NAME", "Peer", "PeerError"]
