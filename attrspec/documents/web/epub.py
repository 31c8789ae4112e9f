"""Reads an EPUB book: its pages, in the order of its spine."""

import codecs
import re
from functools import cache

from attrspec.documents.archive import Archive, Element, PartError, linked_part, open_archive
from attrspec.documents.builder import DocumentBuilder
from attrspec.documents.document import DocumentText
from attrspec.documents.flow import write_parts
from attrspec.documents.web.html import page_parts, xhtml_as_html
from attrspec.files.opening import DataFile

_CONTAINER, _ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding=["']([\w-]+)""")


def read_epub(file: DataFile) -> DocumentText:
    builder = DocumentBuilder()
    with open_archive(file, "EPUB") as book:
        root_file = book.xml(_CONTAINER).find(".//{*}rootfile")
        if root_file is None:
            raise PartError(f"`{_CONTAINER}` names no book")
        package_name = root_file.get("full-path", "")
        package = book.xml(package_name)
        builder.heading(package.findtext("{*}metadata//{*}title", ""), 0)
        pages = _spine(package, package_name)
        if book.has(_ENCRYPTION):
            references = book.xml(_ENCRYPTION).iter("{*}CipherReference")
            if any(linked_part("", reference.get("URI", "")) in pages for reference in references):
                raise PartError("its pages are encrypted (DRM)")

        @cache
        def read_style_sheet(name: str) -> str:
            return book.read(name).decode("utf-8-sig", "replace") if book.has(name) else ""

        for name, media_type in pages.items():
            try:
                if not media_type.endswith(("html", "xml")):
                    raise PartError(f"it is of the type `{media_type}`" if media_type else "the manifest lacks it")
                _, parts = page_parts(xhtml_as_html(_decoded(book, name)), name, read_style_sheet, builder)
            except PartError as error:
                builder.unread(name, str(error))
            else:
                write_parts(builder, parts)
    return builder.finish()


def _spine(package: Element, package_name: str) -> dict[str, str]:
    """Return the name and media type of each page, in reading order."""
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    pages = {}
    for reference in package.iterfind("{*}spine/{*}itemref"):
        key = reference.get("idref", "")
        item = items.get(key, {})
        pages[linked_part(package_name, item.get("href", key))] = item.get("media-type", "")
    return pages


def _decoded(book: Archive, name: str) -> str:
    content = book.read(name)
    declared = _DECLARED_ENCODING.match(content)
    encoding = declared[1].decode() if declared else "utf-8-sig"
    try:
        return content.decode("utf-16" if content.startswith((codecs.BOM_LE, codecs.BOM_BE)) else encoding)
    except (UnicodeError, LookupError):
        raise PartError(f"its text is not {encoding.upper().removesuffix('-SIG')}") from None
