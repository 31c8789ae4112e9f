"""The files that an editor has open, and what `check` finds in them."""

import os
from pathlib import Path

from attrspec.diagnostics import Diagnostic
from attrspec.rules import review
from attrspec.spec.loading import draft_of
from attrspec.spec.resolution import resolve
from attrspec.syntax.boundary import Boundary
from attrspec.syntax.discovery import KEYS, chain_of, find_specs, is_spec, is_whole, keys_of
from attrspec.syntax.files import decode_document, read_document
from attrspec.syntax.tree import Document


class Texts:
    """Files are known by their real paths."""

    def __init__(self) -> None:
        self.folders: list[Path] = []
        """Where to look for the specs that extend a base."""
        self.allow_paths: tuple[Path, ...] = ()
        self.unsaved: dict[str, str] = {}
        self.specs: set[str] = set()
        """The open files that are taken for specs. One stays so, whatever is typed into it."""
        self.reads: dict[str, set[str]] = {}
        """For each open file, the files that its last review read."""
        self._saved_bases: dict[str, list[str]] | None = None

    def read(self, path: Path) -> Document:
        text = self.unsaved.get(os.path.realpath(path))
        return read_document(path) if text is None else decode_document(path, text.encode("utf-8-sig", "replace"))

    def boundary(self, path: Path) -> Boundary:
        return Boundary.around(path, self.allow_paths)

    def close(self, path: Path) -> None:
        real = os.path.realpath(path)
        self.unsaved.pop(real, None)
        self.reads.pop(real, None)
        self.specs.discard(real)

    def forget_saved(self) -> None:
        self._saved_bases = None

    def may_be_spec(self, path: Path) -> bool:
        """Also true of a file that is yet too short to tell."""
        return os.path.realpath(path) in self.specs or keys_of(self.read(path)) <= KEYS

    def diagnostics(self, path: Path) -> list[Diagnostic]:
        """Of a spec, all. Of a base, those that the specs which extend it have there. Of any other file, none."""
        real = os.path.realpath(path)
        reads = self.reads[real] = {real}

        def read(file: Path) -> Document:
            reads.add(os.path.realpath(file))
            return self.read(file)

        chain = chain_of(self.read(path), read, self.allow_paths)
        if is_spec(chain):
            self.specs.add(real)
        may_be_base = chain[0].entries and not is_whole(chain) and (real in self.specs or keys_of(chain[0]) <= KEYS)
        if heirs := self._heirs(real) if may_be_base else []:
            self.specs.add(real)
            found = [one for heir in heirs for one in review(*resolve(draft_of(heir, read, self.allow_paths)))]
            return list(
                {one._replace(file=str(path)): None for one in found if os.path.realpath(one.file or "") == real}
            )
        return review(*resolve(draft_of(chain[0], read, self.allow_paths))) if real in self.specs else []

    def _heirs(self, base: str) -> list[Path]:
        """The whole specs that extend it, open or saved."""
        if self._saved_bases is None:
            specs = find_specs(self.folders, self.allow_paths).specs
            self._saved_bases = {os.path.realpath(spec): self._bases(spec) for spec in specs}
        saved = {spec for spec, bases in self._saved_bases.items() if base in bases}
        return [Path(spec) for spec in sorted(saved | self.specs) if base in self._bases(Path(spec))]

    def _bases(self, spec: Path) -> list[str]:
        try:
            chain = chain_of(self.read(spec), self.read, self.allow_paths)
        except OSError:
            return []
        return [os.path.realpath(document.file.path) for document in chain[1:]] if is_whole(chain) else []
