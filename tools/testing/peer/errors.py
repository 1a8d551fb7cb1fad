# SPDX-License-Identifier: GPL-2.0
"""The ways in which talking to a target fails."""


class PeerError(Exception):
    """The target was silent until the deadline, or said no."""


class LoginRejected(PeerError):
    """reason is SRP's if the target gave one, and otherwise the CM's."""

    def __init__(self, reason: int) -> None:
        super().__init__(f"the login was rejected with reason {reason:#x}")
        self.reason = reason


class CommandFailed(PeerError):
    """A read or a write got a response, but not a good one."""
