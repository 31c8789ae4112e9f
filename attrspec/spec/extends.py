"""Lays a spec's tree over the one that it extends."""

import os
from pathlib import Path

from attrspec.syntax.boundary import Boundary
from attrspec.syntax.entries import SECTIONS
from attrspec.syntax.files import Reader, read_document
from attrspec.syntax.tree import Document, Node

MAX_CHAIN = 32

# The key that an inherited bare value stands for.
_BARE = {
    **dict.fromkeys(("evaluator", "oracle", "units", "split"), "kind"),
    "relevance": "function",
    "model": "name",
    "endpoint": "url",
}


def inherit(document: Document, boundary: Boundary, read: Reader = read_document, chain: tuple[Path, ...] = ()) -> Node:
    """The document's tree with all that it inherits. The faults of its bases are added to its own."""
    link = document.entries.get("extends")
    if link is None or not isinstance(link.value, str) or "\0" in link.value:
        if link and link.value is not None:
            document.lost.append(())
        return document.root
    own = Node({key: node for key, node in document.entries.items() if node is not link}, document.root.span)
    path = document.file.path.parent / link.value
    chain = (*chain, document.file.path)
    try:
        boundary.require(path)
        base = read(path)
    except OSError as error:
        message = f"cannot read `{path}`: {error.strerror}"
        help = "the path is relative to this file"
    else:
        if len(chain) <= MAX_CHAIN and os.path.realpath(path) not in map(os.path.realpath, chain):
            merged = _merge_specs(inherit(base, boundary.of_base(path), read, chain), own)
            document.faults += base.faults
            document.lost += base.lost
            return merged
        message = f"`extends` goes round in a circle, or through more than {MAX_CHAIN} files"
        help = "a spec cannot extend itself or a spec that extends it"
    document.faults.append(link.span.diagnose("invalid-value", message, help))
    document.lost.append(())
    return own


def _merge_specs(base: Node, own: Node) -> Node:
    """Requirements add up, so that a spec cannot drop its team's by writing its own."""
    merged = _merge(base, own)
    if isinstance(merged.value, dict):
        sections = [section for spec in (base, own) if (section := dict(spec.children()).get("require"))]
        items = [item for section in sections for item in _items(section)]
        if sections:
            distinct = {str(item.plain()): item for item in items}
            merged.value["require"] = Node(list(distinct.values()), sections[-1].span, sections[-1].key)
    return merged


def _items(section: Node) -> list[Node]:
    return section.value if isinstance(section.value, list) else [] if section.value is None else [section]


def _merge(base: Node, own: Node, name: str = "") -> Node:
    """Mappings merge key by key, and null removes an inherited key. Anything else is replaced."""
    if not isinstance(own.value, dict):
        return own
    entries = dict(base.value) if isinstance(base.value, dict) else {}
    if isinstance(base.value, str) and name in _BARE:
        entries = {_BARE[name]: base}
    kinds = {str(part["kind"].plain()) for part in (entries, own.value) if "kind" in part}
    if len(kinds) > 1 and name in _BARE:
        # Another scorer or kind of unit has other options.
        entries = {}
    for key, node in own.value.items():
        if key not in entries:
            entries[key] = node
        elif node.value is None:
            del entries[key]
        else:
            entries[key] = _merge(entries[key], node, "" if name in SECTIONS else key)
    return Node(entries, own.span, own.key)
