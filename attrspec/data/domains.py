"""The sources that each record may see in a domain."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from attrspec.data.corpus import Corpus, Rows
from attrspec.data.files import Listing, list_files
from attrspec.data.formulas import Evaluation
from attrspec.data.records import Record
from attrspec.data.sources import Source, group, sources_in_files, sources_in_record, split
from attrspec.data.values import as_flag, as_time
from attrspec.spec.model import Spec
from attrspec.syntax.expressions import parse_expression


class View(NamedTuple):
    corpus: Corpus
    rows: Rows


def domain_files(spec: Spec, name: str) -> Listing:
    domain, at = spec.domains[name], ("domains", name, "path")
    if domain.path is None:
        return Listing([], [])
    return list_files(spec.origin.folder(at), domain.path, domain.encoding, spec.origin.place(at))


class OpenDomain:
    """A domain's files are read once. A `field` is read from each record."""

    def __init__(self, spec: Spec, name: str, listing: Listing) -> None:
        self.domain, self.listing = spec.domains[name], listing
        self.where = parse_expression(self.domain.where) if self.domain.where else None
        self.where_place = f"`where` at {spec.origin.place(('domains', name, 'where'))}"
        self.per_record = bool(self.where and any(node[:2] == ("field", "record") for node in self.where.walk()))
        self._grouped = lru_cache(maxsize=8)(self._group)
        self.shared = self._corpus(sources_in_files(listing.files, self.domain)) if self.domain.path else None
        self.hashes = {str(file.path): file.sha256() for file in listing.files}

    def view(self, record: Record) -> View:
        corpus = self.shared or self._corpus(sources_in_record(record, self.domain))
        rows = self._where(corpus, record) if self.per_record else corpus.rows
        if self.domain.as_of and len(rows):
            help = "`as_of` needs a date in every source; `where: has(source.…)` leaves the undated ones out"
            rows = rows[corpus.column(self.domain.as_of, as_time, float, rows, help) <= record.time]
        if self.domain.group_by:
            corpus = self._grouped(corpus, None if rows is corpus.rows else rows.tobytes())
            rows = corpus.rows
        return View(corpus, rows)

    def _corpus(self, sources: Iterable[Source]) -> Corpus:
        corpus = Corpus(split(sources, self.domain.split) if self.domain.split else sources)
        return Corpus(corpus.subset(self._where(corpus, None))) if self.where and not self.per_record else corpus

    def _where(self, corpus: Corpus, record: Record | None) -> Rows:
        assert self.where
        return np.flatnonzero(Evaluation(corpus, record, self.where_place).values(self.where, corpus.rows, as_flag))

    def _group(self, corpus: Corpus, rows: bytes | None) -> Corpus:
        assert self.domain.group_by
        members = corpus.in_order if rows is None else corpus.subset(np.frombuffer(rows, np.intp))
        return Corpus(group(members, self.domain.group_by))
