# SPDX-License-Identifier: GPL-2.0
"""Gives whole files to the workers, in the order of the collection."""

from typing import Any

from xdist.scheduler import LoadFileScheduling


class FilesInOrder(LoadFileScheduling):  # type: ignore[misc]
    """xdist would start with the files that have the most tests."""

    def _assign_work_unit(self, node: Any) -> None:
        first = next(file for file in map(self._split_scope, self.collection)
                     if file in self.workqueue)
        self.workqueue.move_to_end(first, last=False)
        super()._assign_work_unit(node)
