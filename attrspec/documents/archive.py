"""Opens the zip archives of XML parts that DOCX, PPTX and EPUB files are."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias
from urllib.parse import unquote

from attrspec.errors import RunError
from attrspec.files.opening import DataFile

Element: TypeAlias = Any
"""An element of lxml, which has no type annotations."""

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, UnicodeError)


class PartError(Exception):
    """A part of an archive is missing or damaged. The other parts may still be readable."""


class Archive:
    """The parts of an archive by name. Names are compared without case, as Office does."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {member.filename.replace("\\", "/").lower(): member for member in archive.infolist()}

    def has(self, name: str) -> bool:
        return name.lower() in self._members

    def read(self, name: str) -> bytes:
        member = self._members.get(name.lower())
        if member is None:
            raise PartError(f"`{name}` is missing")
        if member.flag_bits & 1:
            raise PartError(f"`{name}` is encrypted")
        # The size limit was checked against the declared sizes, and only these methods can be stopped at that size.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise PartError(f"`{name}` is compressed by a method that the format does not allow")
        try:
            with self._archive.open(member) as part:
                return part.read(member.file_size + 1)
        except _DAMAGE as error:
            raise PartError(f"`{name}` is damaged: {error}") from None

    def xml(self, name: str) -> Element:
        return parse_xml(self.read(name), name)


@contextmanager
def open_archive(file: DataFile, kind: str) -> Iterator[Archive]:
    """Open a file of the format `kind`. A `PartError` that the reader does not handle becomes an error of the file."""
    try:
        file.require_small_archive(kind)
    except RunError:
        if _is_compound_file(file):
            message = f"cannot read the file as {kind}: it is encrypted, or in the binary format of Office 2003"
            raise RunError(str(file.path), message, f"save it as {kind}, without a password") from None
        raise
    try:
        with zipfile.ZipFile(file.path) as archive:
            yield Archive(archive)
    except (PartError, RecursionError) as error:
        raise file.damaged(kind, error) from None


def _is_compound_file(file: DataFile) -> bool:
    try:
        with file.path.open("rb") as raw:
            return raw.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE
    except OSError:
        return False


def parse_xml(content: bytes, name: str) -> Element:
    """Return the root of the part `name`, without its comments. An entity that names another file is an error."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise PartError(f"`{name}` is not valid XML: {error.msg}") from None


def linked_part(origin: str, link: str) -> str:
    """Return the name of the part that a link in the part `origin` leads to."""
    path = unquote(link.partition("#")[0].partition("?")[0])
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(origin), path)).lstrip("/")


def local_name(element: Element) -> str:
    """Return an element's tag without its namespace."""
    return str(element.tag).rpartition("}")[2]
