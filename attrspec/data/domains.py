"""Opens a spec's domains, and selects the sources that each record may be attributed to."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Corpus, Rows
from attrspec.data.formulas import FormulaEvaluator
from attrspec.data.incremental import memoized_document, memoized_passages
from attrspec.data.records import Record
from attrspec.data.rows import MISSING, Row
from attrspec.data.source_files import needs_metadata
from attrspec.data.sources import Source, group, sources_in_files, sources_in_record, split
from attrspec.data.stored_corpus import ProgressCallback, StoredCorpus
from attrspec.data.training_rows import has_training_target
from attrspec.data.values import as_flag, as_text, as_time
from attrspec.documents.web.html import style_sheets_changed
from attrspec.errors import RunError
from attrspec.files.listing import Listing, spec_files
from attrspec.files.opening import UNREAD, DataFile
from attrspec.spec.facts import parent_training_domain
from attrspec.spec.model import Spec, Split
from attrspec.store.array_cache import ArrayCache
from attrspec.store.serialization import pack, unpack
from attrspec.syntax.expressions import Expr, parse_expression

STORED_BYTES = 1_000_000
"""A domain whose files total at least this size is kept on disk."""


class View(NamedTuple):
    """The sources of a corpus that one record may be attributed to."""

    corpus: Corpus
    rows: Rows


class OpenDomain:
    """A domain whose sources can be read: once from its files, or else from a `field` of each record."""

    def __init__(
        self,
        spec: Spec,
        name: str,
        listing: Listing,
        training: Corpus | None,
        cache_folder: Path | None,
        on_progress: ProgressCallback,
    ) -> None:
        """`training` is the recipe's data, if this domain refers to its rows by id."""
        self.on_progress = on_progress
        self.domain, self.listing, self.training = spec.domains[name], listing, training
        self.where = parse_expression(self.domain.where) if self.domain.where else None
        self.where_place = f"`where` at {spec.origin.place(('domains', name, 'where'))}"
        self.per_record = self.domain.reads_record
        calls = (node for node in self.where.walk() if node[:2] == ("call", "has")) if self.where else ()
        self._optional_fields = [call.args[0] for call in calls]
        self.optional_record_fields = [
            field for field in self._optional_fields if field.text == "record" or self.domain.field
        ]
        """The fields that `where` tests with `has`, and that come with the records or with their own sources."""
        self._grouped = lru_cache(maxsize=8)(self._group)
        self.hashes = {str(file.path): file.sha256() for file in listing.files}
        self._array_cache, self._root = None, ""
        if training is None and sum(file.path.stat().st_size for file in listing.files) >= STORED_BYTES:
            self._root = next((str(file.path)[: -len(file.name)] for file in listing.files), "")
            applied_later = {"split", "where", "as_of", "group_by", "trusted", "references"}
            read_options = self.domain.model_dump(exclude=applied_later), needs_metadata(self.domain)
            content = [(file.name, self.hashes[str(file.path)]) for file in listing.files]
            self._array_cache = ArrayCache.of(cache_folder, (Path(self._root).resolve(), read_options), content)
        self._load()
        # A page's style sheets are known only once it has been read, so they cannot be part of the cache's key.
        if self._array_cache and style_sheets_changed(listing.files):
            self._array_cache = self._array_cache.emptied()
            self._load()

    def _load(self) -> None:
        for file in self.listing.files:
            file.remarks.clear()
            file.style_sheets.clear()
        self._was_read = False
        self._documents = cache(lambda: self._stored("documents", self._read))
        self.shared = self._corpus(self._documents) if self.domain.path else None
        """The corpus that all records share, or None if each record has its own sources."""
        if self._array_cache:
            stored = unpack(self._array_cache.arrays("remarks", self._remarks)["remarks"].data)
            for file, (remarks, style_sheets) in zip(self.listing.files, stored, strict=True):
                file.remarks.update(remarks)
                file.style_sheets.update(style_sheets)

    @property
    def all_files(self) -> list[DataFile]:
        return [*self.listing.files, *self.listing.unopened]

    @cached_property
    def unread(self) -> list[str]:
        """The files that could not be read in full, each with the part and the reason."""
        return [file.remarks[UNREAD] for file in self.all_files if UNREAD in file.remarks]

    def view(self, record: Record) -> View:
        """Return the record's sources, after `split`, `where`, `as_of` and `group_by`."""
        corpus = self.shared or self._corpus(cache(lambda: Corpus(sources_in_record(record, self.domain))))
        rows = self._where(corpus, record) if self.per_record else corpus.rows
        if self.domain.as_of and len(rows):
            help = "`as_of` needs a date in every source; `where: has(source.…)` leaves the undated ones out"
            rows = rows[corpus.column(self.domain.as_of, as_time, float, rows, help) <= record.time]
        if self.domain.group_by:
            corpus = self._grouped(corpus, None if rows is corpus.rows else rows.tobytes())
            rows = corpus.rows
        return View(corpus, rows)

    def fields_given(self, fields: Iterable[Expr], record: Record, read_sources: bool) -> set[Expr]:
        """Return those of the `optional_record_fields` that this record or its own sources have, even if blank."""
        sources = sources_in_record(record, self.domain) if self.domain.field and read_sources else ()
        rows = {"record": [record.row], "source": [source.row for source in sources]}
        return {field for field in fields if _any_row_has(rows[field.text], field)}

    def shows_row(self, record: Record, place: str) -> bool:
        """Return whether the record may see a source that was made from the table row at this place."""
        documents = self._documents()
        ids = documents.derived("ids by place", lambda: {source.row.place: source.id for source in documents.in_order})
        if place not in ids:
            return False
        corpus, visible = self.view(record)
        rows = corpus.derived("rows by document", lambda: _rows_by_document(corpus)).get(ids[place], [])
        return bool(np.isin(rows, visible).any())

    def documents(self, record: Record) -> list[Source]:
        """Return the unsplit sources for a prompt's context: all of the record's field, or the files it may see."""
        if self.domain.field:
            return list(sources_in_record(record, self.domain))
        corpus, rows = self.view(record)
        visible = {id for row in rows for id in corpus.sources[row].documents}
        return [document for document in self._documents().in_order if document.id in visible]

    @property
    def rows_in_files(self) -> Iterable[Source]:
        """The sources in the domain's files, before `split`, `where` and `group_by`."""
        return self._documents().in_order

    def given_sources(self, record: Record) -> list[Source]:
        """Return the sources as they were given, before `split`, `where` and `group_by`."""
        return list(self.rows_in_files if self.shared else sources_in_record(record, self.domain))

    def _read(self) -> Iterator[Source]:
        files = self.listing.files
        if not self._array_cache:
            named = {source.id: source for source in self.training.sources} if self.training else {}
            yield from sources_in_files(files, self.domain, named)
            return
        with self._array_cache.memo("documents") as memoize:
            yield from sources_in_files(files, self.domain, {}, partial(memoized_document, memoize, self.hashes))
            # The cache's keys use the hashes that were taken before reading.
            for file in files:
                if not file.path.exists() or DataFile.at(file.path, file.name, file.encoding).stamp != file.stamp:
                    raise RunError(str(file.path), "the file changed while it was read", "run again once it is written")
        self._was_read = True

    def _split(self, corpus: Corpus, splitting: Split) -> Iterator[Source]:
        if not corpus.on_disk:
            yield from split(corpus.in_order, splitting)
            return
        with corpus.memo(splitting) as memoize:
            yield from split(corpus.in_order, splitting, partial(memoized_passages, memoize))

    def _remarks(self) -> Iterator[tuple[str, NDArray[np.uint8]]]:
        """Yield the files' warnings and style sheets, so that a run that uses the cache has them too."""
        if not self._was_read:
            deque(self._read(), maxlen=0)
        found = [[file.remarks, file.style_sheets] for file in self.listing.files]
        yield "remarks", np.frombuffer(pack(found), np.uint8)

    def _stored(self, step: object, sources: Callable[[], Iterable[Source]]) -> Corpus:
        """Return the sources as a corpus, on disk if the domain is large. `sources` is not called on a cache hit."""
        if not self._array_cache:
            return Corpus(sources())
        return StoredCorpus(self._array_cache.within(step), self._root, sources, lambda text: self.on_progress(text))

    def _corpus(self, documents: Callable[[], Corpus]) -> Corpus:
        """Apply `split` to the documents, and also `where` if it does not depend on the record."""
        splitting = self.domain.split

        def unfiltered() -> Corpus:
            if self.domain.path:
                self._require_optional_fields(documents())
            return self._stored(splitting, lambda: self._split(documents(), splitting)) if splitting else documents()

        def filtered() -> Iterable[Source]:
            corpus = unfiltered()
            return corpus.subset(self._where(corpus, None))

        has_fixed_filter = self.where and not self.per_record
        corpus = self._stored((splitting, self.domain.where), filtered) if has_fixed_filter else unfiltered()
        if splitting:
            corpus.unsplit = documents
        return corpus

    def _require_optional_fields(self, corpus: Corpus) -> None:
        """Raise RunError for a field that `where` tests with `has` and that no source has, as it may be misspelled."""
        for field in self._optional_fields if len(corpus.rows) else ():
            if field.text == "source" and not _any_row_has((source.row for source in corpus.in_order), field):
                help = (
                    f"{self.where_place} tests `has({field})`, and no source has this field; "
                    "correct its name, or give one source the field, even if it is blank"
                )
                corpus.in_order[0].row.read(".".join(field.steps), as_text, help)

    def _where(self, corpus: Corpus, record: Record | None) -> Rows:
        assert self.where
        return np.flatnonzero(
            FormulaEvaluator(corpus, record, self.where_place).values(self.where, corpus.rows, as_flag)
        )

    def _group(self, corpus: Corpus, rows: bytes | None) -> Corpus:
        splitting, field = self.domain.split, self.domain.group_by
        where = None if self.per_record else self.domain.where
        assert field
        if rows is None:
            return self._stored((splitting, where, field), lambda: group(corpus.in_order, field))
        return Corpus(group(corpus.subset(np.frombuffer(rows, np.intp)), field))


def _any_row_has(rows: Iterable[Row], field: Expr) -> bool:
    path = ".".join(field.steps)
    return any(row.get(path) is not MISSING for row in rows)


def _rows_by_document(corpus: Corpus) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, source in enumerate(corpus.sources):
        for document in source.documents:
            rows[document].append(row)
    return rows


class Domains:
    """The domains of one run, each opened on first use. `reusable` has the domains that earlier runs opened."""

    def __init__(self, spec: Spec, reusable: dict[str, OpenDomain], cache: Path | None = None) -> None:
        self.spec, self._reusable, self.cache = spec, reusable, cache
        self.on_progress: ProgressCallback = lambda text: None
        self.opened: dict[str, OpenDomain] = {}
        self.unknown_ids: dict[str, list[str]] = {}
        """For each domain that refers to rows of the recipe's data, its ids that match no row."""

    def open(self, name: str) -> OpenDomain:
        """Return the domain. One from an earlier run is reused if its files have not changed."""
        if name not in self.opened:
            data = parent_training_domain(self.spec, name)
            training = self.open(data).shared if data else None
            listing, domain = self._files(name), self._reusable.get(name)
            if (
                domain is None
                or domain.listing != listing
                or domain.training is not training
                or style_sheets_changed(domain.listing.files)
            ):
                domain = self._reusable[name] = OpenDomain(
                    self.spec, name, listing, training, self.cache, self.on_progress
                )
            domain.on_progress = self.on_progress
            self._require_something_to_learn(name, domain.shared)
            self.opened[name] = domain
            if data and domain.shared:
                self.require_rows(name, domain.shared)
        return self.opened[name]

    def require_rows(self, name: str, corpus: Corpus) -> None:
        """Raise RunError unless these sources refer to rows of the recipe's data."""
        assert self.spec.model and self.spec.model.training
        data = self.spec.model.training.data
        training = self.open(data).shared
        assert training
        ids = [id for source in corpus.in_order for id in source.members or [source.id]]
        unknown_ids = [id for id in ids if id not in training.row_of]
        help = f"give each source the id that its row has in `{data}`"
        if ids and unknown_ids == ids:
            place = self.spec.origin.place(("domains", name))
            raise RunError(place, f"`{name}` names none of the rows that the recipe trains on", help)
        for source in corpus.in_order:
            row = None if source.members else training.row_of.get(source.id)
            if row is not None and source.text.split() != training.sources[row].text.split():
                raise RunError(
                    source.row.place, f"the id `{source.id}` names a row of `{data}` with another text", help
                )
        if unknown_ids:
            self.unknown_ids[name] = list(dict.fromkeys([*self.unknown_ids.get(name, []), *unknown_ids]))

    def _require_something_to_learn(self, name: str, corpus: Corpus | None) -> None:
        recipe = self.spec.model and self.spec.model.training
        if not (recipe and recipe.data == name and corpus):
            return
        if not recipe.command and (preference := next((row for row in corpus.in_order if row.rejected), None)):
            message = "this row has a rejected reply, and the built-in recipe does only supervised fine-tuning"
            help = (
                "give your DPO or KTO trainer as `model.training.command`; if the rows were used for supervised "
                "fine-tuning, set the domain's `fields` to `{completion: chosen}` or `{label: none}`"
            )
            raise RunError(preference.row.place, message, help)
        trains_on_all = recipe.loss_on == "all"
        if not any(has_training_target(row.text, None if trains_on_all else row.exchange) for row in corpus.sources):
            message = f"the recipe has nothing to learn: no row of `{name}` has a text, a completion or a reply"
            help = "fill them in; to learn prompts too, set `model.training.loss_on: all`"
            raise RunError(self.spec.origin.place(("domains", name)), message, help)

    def _files(self, name: str) -> Listing:
        domain, key_path, origin = self.spec.domains[name], ("domains", name, "path"), self.spec.origin
        if domain.path is None:
            return Listing([], [])
        return spec_files(origin, key_path, domain.path, domain.encoding, lenient=not domain.trained_on)
