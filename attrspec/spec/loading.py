"""A file, or a spec built in Python, to a draft that the rules can judge."""

from copy import copy
from pathlib import Path
from typing import NamedTuple

import yaml

from attrspec.diagnostics import Diagnostic
from attrspec.errors import RunError
from attrspec.spec.extends import inherit
from attrspec.spec.model import Spec
from attrspec.spec.validation import validate
from attrspec.syntax.boundary import AllowPaths, Boundary
from attrspec.syntax.files import Reader, parse_document, read_document
from attrspec.syntax.tree import Document, KeyPath, SpecFile


class Draft(NamedTuple):
    """As much of a spec as could be read."""

    spec: Spec
    faults: list[Diagnostic]
    lost: list[KeyPath]
    read: Reader = read_document
    """For a use case's file."""


def open_document(path: Path, read: Reader = read_document, allow_paths: AllowPaths = ()) -> Document:
    try:
        Boundary().allowing(allow_paths).require(path)
        return read(path)
    except OSError as error:
        raise RunError(str(path), f"cannot read the spec: {error.strerror}") from None


def draft_of(spec: Spec | Path | Document, read: Reader = read_document, allow_paths: AllowPaths = ()) -> Draft:
    """A `Spec` keeps the boundary that it was loaded with, and `allow_paths` adds to it."""
    if isinstance(spec, Spec):
        boundary = spec.origin.boundary.allowing(allow_paths)
        if spec.extends is None:
            return Draft(_with_boundary(spec, boundary), [], [])
        text = yaml.safe_dump(spec.model_dump(mode="json", exclude_unset=True), sort_keys=False)
        document = parse_document(SpecFile(Path("<spec>"), text))
    else:
        boundary = Boundary.around(spec if isinstance(spec, Path) else spec.file.path, allow_paths)
        document = open_document(spec, read, boundary.allowed) if isinstance(spec, Path) else spec
    validated = validate(inherit(document, boundary, read), document.faults, document.lost)
    return Draft(_with_boundary(validated, boundary), document.faults, document.lost, read)


def _with_boundary(spec: Spec, boundary: Boundary) -> Spec:
    """Return a copy if the boundary differs, so that what one call allows does not outlast it in the caller's spec."""
    if boundary == spec.origin.boundary:
        return spec
    bounded = spec.model_copy()
    bounded._origin = copy(spec.origin)
    bounded.origin.boundary = boundary
    return bounded
