"""Finds and decodes the user's files."""

import glob
import hashlib
import json
import mimetypes
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from attrspec.diagnostics import nearest
from attrspec.errors import RunError

_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


class DataFile(NamedTuple):
    path: Path
    name: str
    """Its path within the folder that the spec names."""
    encoding: str | None
    stamp: tuple[int, ...]
    """Differs once the file has been written to."""

    @classmethod
    def at(cls, path: Path, name: str, encoding: str | None) -> "DataFile":
        status = path.stat()
        return cls(path, name, encoding, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))

    def lines(self) -> Iterator[str]:
        """Its lines, each ending in a plain newline. Without `encoding`, any Unicode form is read."""
        try:
            with self.path.open("rb") as raw:
                encoding = self.encoding or json.detect_encoding(raw.read(4))
            with self.path.open(encoding=encoding) as text:
                yield from text
        except UnicodeError:
            raise self._undecodable(encoding) from None
        except LookupError:
            raise RunError(str(self.path), f"unknown encoding `{encoding}`", "use a name such as `cp1252`") from None
        except OSError as error:
            raise RunError(str(self.path), f"cannot read the file: {error.strerror}") from None

    def text(self) -> str:
        return "".join(self.lines())

    def sha256(self) -> str:
        with self.path.open("rb") as raw:
            return hashlib.file_digest(raw, "sha256").hexdigest()

    def _undecodable(self, encoding: str) -> RunError:
        before = self.path.read_bytes().decode(encoding, "replace").partition("\ufffd")[0]
        line = len(re.split(r"\r\n?|\n", before))
        help = "save it as UTF-8, or give its code page beside its `path`: `encoding: cp1252` for Western Windows"
        return RunError(f"{self.path}:{line}", f"the text is not {encoding.removesuffix('-sig').upper()}", help)


class Listing(NamedTuple):
    files: list[DataFile]
    images: list[str]
    """Pictures that stand among the documents. They hold no text to read."""


def list_files(folder: Path, pattern: str, encoding: str | None, place: str | None) -> Listing:
    """A file, a folder's files at any depth, or a glob's. Hidden files are no part of a folder or a glob."""
    pattern = os.path.expanduser(pattern)  # noqa: PTH111, as Path's raises for an unknown user
    path = folder / pattern
    try:
        if path.is_file():
            return Listing([DataFile.at(path, path.name, encoding)], [])
        if path.is_dir():
            root, matches = path, [path]
        else:
            fixed = re.split(r"[*?[]", pattern)[0]
            root = folder / (fixed[: fixed.rfind("/") + 1])
            matches = [folder / match for match in glob.glob(pattern, root_dir=folder, recursive=True)]  # noqa: PTH207
        found = sorted({file for match in matches for file in _walk(match)})
        files = [DataFile.at(file, file.relative_to(root).as_posix(), encoding) for file in found]
    except OSError as error:
        raise RunError(place, f"cannot read `{error.filename}`: {error.strerror}") from None
    if not matches:
        guess = nearest(path.name, [other.name for other in path.parent.glob("*")])
        help = f"did you mean `{guess}`?" if guess else f"paths are relative to `{folder.resolve()}`"
        raise RunError(place, f"no file, folder or match for `{path}`", help)
    images = [file.name for file in files if (mimetypes.guess_type(file.path)[0] or "").startswith("image/")]
    return Listing([file for file in files if file.name not in images], images)


def _walk(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in path.iterdir():
        loops = child.is_symlink() and path.resolve().is_relative_to(child.resolve())
        if not (loops or child.name.startswith(".") or child.name.lower() in _SYSTEM_FILES):
            yield from _walk(child)
