# SPDX-License-Identifier: GPL-2.0
"""The gdb command lab-symbols.  It reads the guest's memory, and needs no help
from a guest that may hang.

LAB_MODULES lists the folders in which to look; a later one wins.
"""

import os
from pathlib import Path
from typing import Iterator

import gdb


def container_of(pointer: gdb.Value, name: str, member: str) -> gdb.Value:
    container = gdb.lookup_type(f"struct {name}")
    offset = container[member].bitpos // 8
    return gdb.Value(int(pointer) - offset).cast(container.pointer())


def loaded_modules() -> Iterator[gdb.Value]:
    head = gdb.parse_and_eval("&modules")
    link = head["next"]
    while link and link != head:
        yield container_of(link, "module", "list")
        link = link["next"]


def sections(module: gdb.Value) -> Iterator[tuple[str, int]]:
    """What /sys/module/NAME/sections would show"""
    table = module["sect_attrs"]
    if not table:
        return
    # Newer kernels keep the address in the attribute itself.
    is_wrapped = "nsections" in table.type.target().keys()
    files = table["grp"]["bin_attrs"]
    while file := files.dereference():
        address = (container_of(file, "module_sect_attr", "battr")["address"]
                   if is_wrapped else file["private"])
        yield file["attr"]["name"].string(), int(address)
        files += 1


class LabSymbols(gdb.Command):  # type: ignore[misc]
    """Load the symbols of the modules that the guest has now."""

    def __init__(self) -> None:
        super().__init__("lab-symbols", gdb.COMMAND_FILES)
        self.files = {file.stem.replace("-", "_"): file
                      for folder in os.environ["LAB_MODULES"].split(":")
                      for file in Path(folder).rglob("*.ko")}
        self.added: list[Path] = []

    def invoke(self, argument: str, from_tty: bool) -> None:
        while self.added:
            gdb.execute(f'remove-symbol-file "{self.added.pop()}"',
                        to_string=True)
        for module in loaded_modules():
            name = module["name"].string()
            places = [f"-s {section} {address:#x}"
                      for section, address in sections(module)
                      if not section.startswith((".init", ".symtab", ".strtab",
                                                 ".note"))]
            if name not in self.files or not places:
                print(f"lab: no symbols for the module {name}")
                continue
            gdb.execute(f'add-symbol-file "{self.files[name]}" '
                        + " ".join(places), to_string=True)
            self.added.append(self.files[name])
        print(f"lab: has the symbols of {len(self.added)} modules; after a "
              "modprobe, type lab-symbols")


LabSymbols()
