"""Opens one of the user's files: decompresses it, detects its encoding, and enforces the size limits."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO, cast

from attrspec.errors import RunError
from attrspec.files import limits
from attrspec.store.checksums import file_sha256
from attrspec.syntax.files import require_regular

UNREAD = "files, pages and sheets that could not be read"
"""The kind of remark that `DataFile.mark_unread` makes."""

GZIP_EXTENSION = re.compile(r"\.gz(?:ip)?$", re.IGNORECASE)

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# Given every encoding that it knows, chardet mistakes short Western files for DOS or Macintosh ones.
_CANDIDATES = (*_UNICODE, *(f"cp{page}" for page in (*range(1250, 1257), 874, 932, 949)), "gb18030", "big5")
_CHUNK_BYTES = 2**16
_HEAD_BYTES = 2048
_SAMPLE_WORDS = 10_000
_MIN_CONFIDENCE_RATIO = 1 / 3


class FileStamp(NamedTuple):
    """The metadata that changes when a file is written to."""

    size: int
    modified_ns: int
    changed_ns: int


@dataclass(frozen=True)
class DataFile:
    """A file that the user named. Its methods raise RunError, with the file and line, if it cannot be read."""

    path: Path
    name: str
    """The path relative to the folder that the spec names."""
    encoding: str | None
    stamp: FileStamp
    sheet: str | None = None
    """For a workbook, the sheet to read."""
    in_folder: bool = False
    """Whether the file was found in a folder or by a glob, and not named."""
    remarks: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    """Warnings from reading the file, for the run's notes. Each maps to the part of the file that it concerns."""
    style_sheets: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    """For a page that has been read, a checksum of each style sheet that it links to, by name."""

    @classmethod
    def at(
        cls, path: Path, name: str, encoding: str | None, sheet: str | None = None, in_folder: bool = False
    ) -> "DataFile":
        status = path.stat()
        require_regular(path, status.st_mode)
        stamp = FileStamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return cls(path, name, encoding, stamp, sheet, in_folder)

    def mark_unread(self, what: str) -> None:
        """Record that the file, or a part of it, could not be read. This counts against finding nothing."""
        self.remarks[UNREAD] = f"{self.name} {what}"

    @cached_property
    def extension(self) -> str:
        """The extension in lower case, ignoring a final `.gz`."""
        return (Path(self.path.stem) if self._gzipped else self.path).suffix.lower()

    @contextmanager
    def opened(self) -> Iterator[TextIO]:
        """Open the file as text, with universal newlines."""
        try:
            with self._open_bytes() as raw:
                encoding = self.encoding or self._detected_encoding
                with io.TextIOWrapper(raw, encoding) as text:
                    yield text
        except UnicodeError:
            raise self._undecodable(encoding) from None
        except LookupError:
            raise RunError(str(self.path), f"unknown encoding `{encoding}`", "use a name such as `cp1252`") from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self.damaged("gzip", error) from None
        except OSError as error:
            raise self._unreadable(error) from None

    def unpacked(self) -> Path | io.BytesIO:
        """Return what a library for a binary format can open: the path, or the content if the file is gzipped."""
        if not self._gzipped:
            return self.path
        try:
            with self._open_bytes() as raw:
                return io.BytesIO(raw.read())
        except (EOFError, zlib.error, OSError) as error:
            raise self.damaged("gzip", error) from None

    def head(self) -> bytes:
        """Return the first bytes of the file, by which its kind can be told, or none if it cannot be opened."""
        try:
            with gzip.open(self.path) if self._gzipped else self.path.open("rb") as raw:
                return raw.read(_HEAD_BYTES)
        except (OSError, EOFError, zlib.error):
            return b""

    def lines(self) -> Iterator[str]:
        with self.opened() as text:
            for number, line in enumerate(iter(partial(text.readline, limits.MAX_ROW + 1), ""), 1):
                if len(line) > limits.MAX_ROW:
                    raise limits.too_long(f"{self.path}:{number}", "line", limits.MAX_ROW)
                yield line

    def text(self) -> str:
        parts, size = [], 0
        with self.opened() as text:
            while part := text.read(2**24):
                parts.append(part)
                if (size := size + len(part)) > limits.MAX_DOCUMENT:
                    raise limits.too_long(str(self.path), "document", limits.MAX_DOCUMENT)
        return "".join(parts).removeprefix("\ufeff")

    def require_small_archive(self, kind: str) -> None:
        """Raise RunError if a zip-based file, such as xlsx or DOCX, is damaged or would unpack beyond the limit."""
        try:
            with zipfile.ZipFile(self.path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
        except (zipfile.BadZipFile, OSError, NotImplementedError, ValueError) as error:
            raise self.damaged(kind, error) from None
        if unpacked > limits.max_unpacked_bytes(self.stamp.size):
            raise limits.unpacks_too_far(str(self.path))

    def damaged(self, kind: str, error: Exception) -> RunError:
        """Return the error for a file that cannot be parsed in the format `kind`."""
        help = "it may be cut short, locked with a password, or of another kind than its name says"
        return RunError(str(self.path), f"cannot read the file as {kind}: {error}", help)

    def sha256(self) -> str:
        try:
            return file_sha256(self.path)
        except OSError as error:
            raise self._unreadable(error) from None

    @property
    def _gzipped(self) -> bool:
        return bool(GZIP_EXTENSION.match(self.path.suffix))

    def _open_bytes(self) -> BinaryIO:
        if self._gzipped and self._unpacks_too_far:
            raise limits.unpacks_too_far(str(self.path))
        return cast(BinaryIO, gzip.open(self.path) if self._gzipped else self.path.open("rb"))

    @cached_property
    def _unpacks_too_far(self) -> bool:
        with self.path.open("rb") as packed, gzip.open(packed) as raw:
            while raw.read(2**20):
                if raw.tell() > limits.max_unpacked_bytes(packed.tell()):
                    return True
        return False

    @cached_property
    def _detected_encoding(self) -> str:
        with self._open_bytes() as raw:
            name, alternative = _detect_encoding(raw)
        if alternative:
            raise self._ambiguous(name, alternative)
        if name not in _UNICODE:
            self.remarks[f"files that are not Unicode, and were read as {name} (`encoding` names another)"] = self.name
        return name

    def _ambiguous(self, first: str, second: str) -> RunError:
        """Return an error that shows the first word that the two encodings decode differently."""
        with self._open_bytes() as raw:
            words = ((number, word) for number, line in enumerate(raw, 1) for word in line.split())
            readings = ((n, word.decode(first, "replace"), word.decode(second, "replace")) for n, word in words)
            line, a, b = next(((n, a, b) for n, a, b in readings if a[:60] != b[:60]), (1, "one text", "another"))
        message = f"the file is not Unicode, and this could be `{a[:60]}` in {first} or `{b[:60]}` in {second}"
        help = f"save it as UTF-8, or give the right code page beside its `path`, such as `encoding: {second}`"
        return RunError(f"{self.path}:{line}", message, help)

    def _unreadable(self, error: OSError) -> RunError:
        return RunError(str(self.path), f"cannot read the file: {error.strerror}")

    def _undecodable(self, encoding: str) -> RunError:
        with self._open_bytes() as raw, io.TextIOWrapper(raw, encoding, "replace") as text:
            line = next((number for number, content in enumerate(text, 1) if "\ufffd" in content), 1)
        help = "save it as UTF-8, or give its code page beside its `path`: `encoding: cp1252` for Western Windows"
        return RunError(f"{self.path}:{line}", f"the text is not {encoding.upper().removesuffix('-SIG')}", help)


def _detect_encoding(raw: BinaryIO) -> tuple[str, str | None]:
    """Return chardet's encoding for the file, and any other that fits its non-ASCII words far better.

    Binary data and UTF-8 with stray bytes are reported as UTF-8, so that decoding fails at the right line.
    """
    import chardet

    chunks = iter(lambda: raw.read(_CHUNK_BYTES) + raw.readline(_CHUNK_BYTES), b"")
    first = next(chunks, b"")
    non_ascii = (chunk for chunk in chain([first], chunks) if not chunk.isascii())
    sample = next(non_ascii, first)
    name = (chardet.detect(sample, include_encodings=_CANDIDATES)["encoding"] or "utf-8").lower()
    if name in _UNICODE:
        return name, None
    # Plain English outweighs the few words that depend on the code page, so those words are checked alone.
    accented = (word for chunk in chain([sample], non_ascii) for word in chunk.split() if not word.isascii())
    words = b" ".join(islice(accented, _SAMPLE_WORDS))
    as_utf_8 = words.decode(errors="replace")
    if 2 * as_utf_8.count("\ufffd") <= sum(not letter.isascii() for letter in as_utf_8):
        return "utf-8", None
    fits = chardet.detect_all(words, ignore_threshold=True, include_encodings=_CANDIDATES)
    likely = [
        fit["encoding"] or name for fit in fits if fit["confidence"] >= _MIN_CONFIDENCE_RATIO * fits[0]["confidence"]
    ]
    agrees = words.decode(name, "replace") in (words.decode(encoding, "replace") for encoding in likely)
    return name, None if agrees else likely[0].lower()
