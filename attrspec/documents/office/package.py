"""Follows the relationships by which the parts of a DOCX or PPTX file refer to each other."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from attrspec.documents.archive import Archive, Element, PartError, linked_part, parse_xml

RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"

# The Strict variant of the format has the same elements in other namespaces.
_STRICT = b"http://purl.oclc.org/ooxml/"
_NAMESPACES = (
    *(b"wordprocessingml/main", b"presentationml/main", b"officeDocument/relationships", b"officeDocument/math"),
    *(b"drawingml/main", b"drawingml/chart", b"drawingml/diagram"),
)


@dataclass(frozen=True)
class PackagePart:
    """A part of the file. The part with the empty name is the package itself."""

    archive: Archive
    name: str = ""

    def content(self) -> bytes:
        content = self.archive.read(self.name)
        for namespace in _NAMESPACES if content.find(_STRICT, 0, 4096) >= 0 else ():
            transitional = b"http://schemas.openxmlformats.org/" + namespace.replace(b"/", b"/2006/")
            content = content.replace(_STRICT + namespace, transitional)
        return content

    def xml(self) -> Element:
        return parse_xml(self.content(), self.name)

    def linked(self, relationship: str | None) -> "PackagePart":
        """Return the part that a relationship's id refers to."""
        if relationship not in self._relationships:
            raise PartError(f"`{self.name}` refers to a part that is not in the file")
        return PackagePart(self.archive, linked_part(self.name, self._relationships[relationship][1]))

    def related(self, kind: str) -> Iterator["PackagePart"]:
        """Yield the parts of one kind, such as `footnotes`, that this part refers to."""
        return (self.linked(key) for key, (url, _) in self._relationships.items() if url.endswith(f"/{kind}"))

    @cached_property
    def _relationships(self) -> dict[str, tuple[str, str]]:
        folder, name = posixpath.split(self.name)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        entries = self.archive.xml(listing) if self.archive.has(listing) else ()
        return {
            entry.get("Id"): (entry.get("Type", ""), entry.get("Target", ""))
            for entry in entries
            if entry.get("TargetMode") != "External"
        }


def main_part(archive: Archive, root_tag: str, description: str) -> tuple[PackagePart, Element]:
    """Return the main part of a package and its root, which must have the tag `root_tag`."""
    for part in PackagePart(archive).related("officeDocument"):
        if (root := part.xml()).tag == root_tag:
            return part, root
    raise PartError(f"it contains no {description}")


def is_on(value: str | None) -> bool:
    """Return the value of a Boolean attribute."""
    return value in ("1", "true", "on")
