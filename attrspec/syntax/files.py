"""A spec file to a tree, in the form that its name gives."""

import errno
import json
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, TypeAlias

from attrspec.errors import RunError
from attrspec.syntax.dsl_reader import read_dsl
from attrspec.syntax.tree import Document, Span, SpecFile
from attrspec.syntax.yaml_reader import read_yaml

Reader: TypeAlias = Callable[[Path], Document]
"""Reads a spec's files, as they are or as they were. Raises OSError."""
MAX_SIZE = 250_000
"""Of a spec file, in bytes."""


def read_document(path: Path) -> Document:
    """Raises OSError if the file cannot be read. Every other fault is in the document."""
    with open_regular(path) as raw:
        return decode_document(path, raw.read(MAX_SIZE + 1))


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
    if len(data) > MAX_SIZE:
        document = Document(SpecFile(path, ""))
        help = "is it a spec? Records and sources go in files of their own"
        document.fail(document.root.span, f"the file has more than {MAX_SIZE:,} bytes", help, lost=())
        return document
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        document = Document(SpecFile(path, _one_line_ending(data.decode(encoding, "replace"))))
        offset = document.file.text.index("\ufffd")
        message = f"the file is not UTF-8: it holds the byte 0x{error.object[error.start]:02X}"
        document.fail(Span(document.file, offset, offset + 1), message, "save it as UTF-8", lost=())
        return document
    return parse_document(SpecFile(path, _one_line_ending(text)))


def parse_document(file: SpecFile) -> Document:
    if is_dsl(file.path):
        return read_dsl(file)

    return read_yaml(file)


def is_dsl(path: Path) -> bool:
    return path.suffix.lower() == ".attr"


def _one_line_ending(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


_MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


def rewrite(file: SpecFile, text: str) -> None:
    """Replace the file in one step, with the encoding, line ending and permissions that it has. Raises RunError."""
    target = file.path.resolve()
    try:
        if not os.access(target, os.W_OK):
            raise RunError(str(file.path), "cannot write the spec: it is read-only")
        data = target.read_bytes()
        if read_document(file.path).file != file:
            raise RunError(str(file.path), "left as it is, because it changed after it was read", "try again")
        marked = next((name for name in _MARKED if data.startswith("\ufeff".encode(name))), None)
        encoding = marked or json.detect_encoding(data)
        text = "\ufeff" * bool(marked) + text.replace("\n", line_ending(data.decode(encoding)))
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(text.encode(encoding))
            shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise RunError(str(file.path), f"cannot write the spec: {error.strerror}") from None


def line_ending(text: str) -> str:
    """That of the first line."""
    match = re.search(r"\r\n?|\n", text)
    return match[0] if match else "\n"
