# SPDX-License-Identifier: GPL-2.0
"""Sphinx's settings, and two additions that keep the pages readable as text"""

import re
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util.docutils import SphinxDirective

project = "ibstack"
highlight_language = "none"
# It would turn the two hyphens of an option into a dash.
smartquotes = False
html_show_copyright = False
html_theme_options = {"page_width": "1200px", "body_max_width": "none"}

PAGE_NAME = re.compile(r"(?<![\w/-])([\w/-]+)\.rst\b")


class LinkPageNames(SphinxTransform):
    """Makes "target.rst" a link, and a warning if there is no such page."""

    default_priority = 500

    def link(self, name: str, text: nodes.Text) -> addnodes.pending_xref:
        """The name is relative to this page's folder, or else to the top."""
        beside = Path(self.env.doc2path(self.env.docname)).parent
        is_beside = (beside / f"{name}.rst").exists()
        link = addnodes.pending_xref(
            "", nodes.inline(text=f"{name}.rst"), refdomain="std",
            reftype="doc", reftarget=name if is_beside else f"/{name}",
            refdoc=self.env.docname, refexplicit=False, refwarn=True)
        link.source, link.line = text.parent.source, text.parent.line
        return link

    def apply(self) -> None:
        for text in list(self.document.findall(nodes.Text)):
            if isinstance(text.parent, nodes.paragraph):
                parts = PAGE_NAME.split(text)
                text.parent.replace(text, [
                    self.link(part, text) if index % 2 else nodes.Text(part)
                    for index, part in enumerate(parts)])


class AbiFiles(SphinxDirective):
    """A section for each file in ABI, which shows it as it is"""

    def run(self) -> list[nodes.Node]:
        self.env.note_reread()
        return [nodes.section("", nodes.title(text=path.name),
                              nodes.literal_block(
                                  text=path.read_text().expandtabs()),
                              ids=[nodes.make_id(path.name)])
                for path in sorted(Path(self.env.srcdir, "ABI").iterdir())]


def setup(app: Sphinx) -> None:
    app.add_transform(LinkPageNames)
    app.add_directive("abi-files", AbiFiles)
