"""Reads a spec file into a `Document`, and writes a changed text back to it."""

import errno
import json
import os
import re
import shutil
import stat
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, TypeAlias

from attrspec.errors import RunError
from attrspec.store.atomic_write import atomic_write
from attrspec.syntax.dsl_reader import read_dsl
from attrspec.syntax.tree import Document, Span, SpecFile
from attrspec.syntax.yaml_reader import read_yaml

DocumentReader: TypeAlias = Callable[[Path], Document]
"""A function that reads a spec file from disk, from a git revision or from an editor. It raises OSError."""
MAX_SIZE = 250_000
"""The maximum size of a spec file, in bytes."""

_BOM = "\ufeff"
_BOM_ENCODINGS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


def read_document(path: Path) -> Document:
    """Read and parse a file. Raises OSError if it cannot be read; any other error is recorded in the document."""
    with open_regular(path) as file:
        return decode_document(path, file.read(MAX_SIZE + 1))


def open_regular(path: Path) -> BinaryIO:
    """Open a file for reading. Raises OSError, also for a device, a named pipe or a socket."""
    require_regular(path, path.stat().st_mode)
    return path.open("rb")


def require_regular(path: Path, mode: int) -> None:
    """Raise OSError if the mode is neither a regular file's nor a folder's: reading such a file may never end."""
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
        kind = {stat.S_IFIFO: "a named pipe (FIFO)", stat.S_IFSOCK: "a socket"}.get(stat.S_IFMT(mode), "a device")
        raise OSError(errno.EINVAL, f"it is {kind}, not a regular file", str(path))


def decode_document(path: Path, data: bytes) -> Document:
    """Parse the bytes of a file in UTF-8, UTF-16 or UTF-32."""
    if len(data) > MAX_SIZE:
        document = Document(SpecFile(path, ""))
        help = "is it a spec? Records and sources go in separate files"
        document.add_error(document.root.span, f"the file has more than {MAX_SIZE:,} bytes", help)
        return document
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        document = Document(SpecFile(path, _normalize(data.decode(encoding, "replace"))))
        offset = document.file.text.index("\ufffd")
        message = f"the file is not UTF-8: it contains the byte 0x{error.object[error.start]:02X}"
        document.add_error(Span(document.file, offset, offset + 1), message, "save it as UTF-8")
        return document
    return parse_document(SpecFile(path, _normalize(text)))


def parse_document(file: SpecFile) -> Document:
    """Parse a text as the DSL if its file name ends in `.attr`, and otherwise as YAML."""
    return read_dsl(file) if is_dsl(file.path) else read_yaml(file)


def is_dsl(path: Path) -> bool:
    return path.suffix.lower() == ".attr"


def _normalize(text: str) -> str:
    return text.lstrip(_BOM).replace("\r\n", "\n").replace("\r", "\n")


def rewrite_file(file: SpecFile, text: str) -> None:
    """Replace a file's text atomically, keeping its encoding, line ending and permissions. Raises RunError."""
    target = file.path.resolve()
    try:
        if not os.access(target, os.W_OK):
            raise RunError(str(file.path), "cannot write the spec: it is read-only")
        data = target.read_bytes()
        if read_document(file.path).file != file:
            raise RunError(str(file.path), "left as it is, because it changed after it was read", "try again")
        bom_encoding = next((name for name in _BOM_ENCODINGS if data.startswith(_BOM.encode(name))), None)
        encoding = bom_encoding or json.detect_encoding(data)
        text = (_BOM if bom_encoding else "") + text.replace("\n", line_ending(data.decode(encoding)))
        with atomic_write(target, lock=False) as draft:
            draft.write_bytes(text.encode(encoding))
            shutil.copymode(target, draft)
    except OSError as error:
        raise RunError(str(file.path), f"cannot write the spec: {error.strerror}") from None


def line_ending(text: str) -> str:
    """Return the line ending of the text's first line."""
    match = re.search(r"\r\n?|\n", text)
    return match[0] if match else "\n"
