# SPDX-License-Identifier: GPL-2.0
"""A guest's adapters and the machine around them, as QEMU's options."""

from dataclasses import dataclass

INFINIHOST = ("sinai", "arbel", "arbel-tavor", "tavor")
CONNECTX = ("connectx2", "connectx3")
CHIPS = INFINIHOST + CONNECTX
WITH_MEMORY = ("arbel-tavor", "tavor")
INFINIHOST_QUIRKS = (
    "starve-special-qps", "whole-icm-chunks", "few-fa-pieces",
    "map-events-once", "three-vectors", "eqs-start-fired", "teardown-errors",
    "no-zero-scatter", "junk-error-buffer", "errors-need-eq",
    "late-table-blocks", "zero-maxima", "no-inline-headers", "no-intx-disable",
    "slow-wake", "has-lam", "slow-reset", "early-ack-timeout", "late-flush",
    "one-mgid-hash", "merged-error-cqes", "single-traps")
CONNECTX_QUIRKS = (
    "eqs-start-fired", "no-intx-disable", "early-ack-timeout", "late-flush",
    "one-mgid-hash", "single-traps", "keeps-ownership", "clear-in-bar2",
    "many-blueflame-registers", "early-sends")
QUIRKS = tuple(dict.fromkeys(INFINIHOST_QUIRKS + CONNECTX_QUIRKS))

# The BIOS moves all 64-bit BARs up if they do not all fit below 4 GiB.
HUGE_WINDOW = "pcie-root-port,id=huge,chassis=99,pref64-reserve=8G"
STRICT_IOMMU = "intel_iommu=on iommu.strict=1"


@dataclass(frozen=True)
class Card:
    chip: str = "sinai"
    hidden_memory: bool = False
    pci_id: tuple[int, int] | None = None
    firmware: str | None = None
    quirks: tuple[str, ...] = ()

    @property
    def driver(self) -> str:
        return "mlx4_ib" if self.chip in CONNECTX else "ib_mthca"

    @property
    def possible_quirks(self) -> tuple[str, ...]:
        return CONNECTX_QUIRKS if self.chip in CONNECTX else INFINIHOST_QUIRKS

    def properties(self) -> str:
        text = f"chip={self.chip}" + ",hide-memory=on" * self.hidden_memory
        if self.pci_id:
            text += ",vendor-id={:#x},device-id={:#x}".format(*self.pci_id)
        if self.firmware:
            text += f",firmware={self.firmware}"
        if self.quirks:
            # QEMU reads two commas as one.
            text += ",quirks=" + ",,".join(self.quirks)
        return text


@dataclass(frozen=True)
class Machine:
    ports: int = 1  # that have a cable, on each adapter
    iommu: bool = False
    high_addresses: bool = False

    def options(self) -> list[str]:
        """These must precede every PCI device."""
        return (["-device", "intel-iommu"] * self.iommu
                + ["-machine", "max-ram-below-4g=256M",
                   "-device", HUGE_WINDOW] * self.high_addresses)

    def kernel_options(self) -> list[str]:
        if not self.iommu:
            return []
        return [STRICT_IOMMU, *["iommu.forcedac=1"] * self.high_addresses]

    def slot(self, card: Card, number: int) -> tuple[list[str], str]:
        """The options for a place for an adapter, and its property there."""
        name = f"slot{number}"
        if card.chip == "tavor":
            return (["-device", f"infinihost-bridge,id={name}"], f"bus={name}")
        # No bridge has a window above 4 GiB for the control registers.
        if self.high_addresses:
            return [], "bus=pcie.0"
        return (["-device", f"pcie-root-port,id={name},chassis={number}"],
                f"bus={name}")
