# SPDX-License-Identifier: GPL-2.0
"""The kinds of adapter, and what each says of itself."""

from dataclasses import dataclass
from typing import Any, Container

import pytest


@dataclass(frozen=True)
class Card:
    options: tuple[str, ...]
    type: str
    firmware: str
    ports: int


CARDS = {
    "sinai": Card(("--hca", "sinai"), "MT25204", "1.2.0", 1),
    "arbel": Card(("--hca", "arbel"), "MT25208", "5.3.0", 2),
    "arbel-tavor": Card(("--hca", "arbel-tavor"),
                        "MT25208 (MT23108 compat mode)", "4.8.200", 2),
    "tavor": Card(("--hca", "tavor"), "MT23108", "3.5.0", 2),
    "tavor-hidden": Card(("--hca", "tavor", "--hidden-memory"), "MT23108",
                         "3.5.0", 2),
}


def params(quick: Container[str]) -> list[Any]:
    """Every card; those that are not named are for `make test-full`."""
    return [pytest.param(card, id=name,
                         marks=[pytest.mark.slow] * (name not in quick)
                         + [pytest.mark.infinihost] * (name != "sinai"))
            for name, card in CARDS.items()]
