# SPDX-License-Identifier: GPL-2.0
"""Figures beside stock's, as rows of text and as a chart."""

import statistics
from dataclasses import dataclass
from typing import Sequence
from xml.sax.saxutils import escape

from .cases import Sample

TITLES = {"instructions": "instructions", "rep_iterations": "rep iterations",
          "interrupts": "interrupts", "mmio_writes": "MMIO writes",
          "iops": "IOPS", "median": "median, us", "tail": "99th pct., us",
          "firmware_commands": "fw. commands", "kib_1": "KiB, 1 channel",
          "kib_64": "KiB, 64 channels", "wakeups": "idle wake-ups/s"}

LABEL_WIDTH, FULL_WIDTH, ROW_HEIGHT = 340, 360, 22


@dataclass(frozen=True)
class Row:
    case: str
    figure: str
    ours: float
    stock: float
    spread: float

    @property
    def ratio(self) -> float | None:
        return self.ours / self.stock if self.stock else None

    def text(self, with_case: bool) -> str:
        digits = 0 if max(self.ours, self.stock) >= 100 else 2
        ratio = "-" if self.ratio is None else f"{self.ratio:.2f}"
        return (f"{self.case * with_case:<30}{TITLES[self.figure]:<17}"
                f"{self.ours:>10,.{digits}f}{self.stock:>10,.{digits}f}"
                f"{ratio:>7}{self.spread:>8.1%}")


def heading(stack: str, other: str = "stock") -> str:
    return f"{'':<47}{stack:>10}{other:>10}{'ratio':>7}{'spread':>8}"


def compare(case: str, ours: Sequence[Sample],
            stock: Sequence[Sample]) -> list[Row]:
    """The medians, and the wider spread of the two"""
    rows = []
    for figure in filter(ours[0].__contains__, TITLES):
        series = [[sample[figure] for sample in samples]
                  for samples in (ours, stock)]
        medians = [statistics.median(values) for values in series]
        spread = max((max(values) - min(values)) / (median or 1)
                     for values, median in zip(series, medians))
        rows.append(Row(case, figure, medians[0], medians[1], spread))
    return rows


def chart(stack: str, rows: Sequence[Row]) -> str:
    """An SVG with a bar for each ratio, and a line for stock"""
    height, line = ROW_HEIGHT * (len(rows) + 2), LABEL_WIDTH + FULL_WIDTH
    parts = [
        "<!-- SPDX-License-Identifier: GPL-2.0 -->",
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{line + 110}" '
        f'height="{height}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LABEL_WIDTH}" y="16">{escape(stack)} as a share of stock; '
        'shorter is better</text>',
        f'<path d="M{line} {ROW_HEIGHT}V{height - ROW_HEIGHT}" '
        'stroke="gray"/>',
        f'<text x="{line}" y="{height - 6}" text-anchor="middle">stock</text>']
    for number, row in enumerate(rows, 1):
        top, width = ROW_HEIGHT * number, FULL_WIDTH * (row.ratio or 0)
        parts += [
            f'<text x="{LABEL_WIDTH - 8}" y="{top + 15}" text-anchor="end">'
            f'{row.case}: {TITLES[row.figure]}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{top + 3}" width="{width:.0f}" '
            f'height="{ROW_HEIGHT - 6}" fill="steelblue"/>',
            f'<text x="{LABEL_WIDTH + width + 5:.0f}" y="{top + 15}">'
            f'{row.ratio or 0:.2f}</text>']
    return "\n".join([*parts, "</svg>\n"])
