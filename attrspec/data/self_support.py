"""Rejects records that are among their own sources, where each output would corroborate itself."""

from collections.abc import Iterable, Iterator, Sequence

from attrspec.data.chats import CHAT
from attrspec.data.domains import Domains, OpenDomain
from attrspec.data.records import Record, record_fields
from attrspec.data.rows import fold
from attrspec.data.values import as_list
from attrspec.errors import RunError
from attrspec.files.data_file import DataFile
from attrspec.spec.design import Design
from attrspec.spec.model import Domain


def reject_self_support(
    records: Iterable[Record], files: Sequence[DataFile], design: Design, domains: Domains
) -> Iterator[Record]:
    """Yield the records that were read from `files`. Raise RunError for one whose output is among its sources.

    A domain that only contributive scorers read is exempt: it is meaningful to ask how a training row affects itself.
    """
    corroborative = (use for use in design.scorers if use.declaration.family == "corroborative")
    names = dict.fromkeys(name for use in corroborative for name in use.domains)
    opened = {name: domains.open(name) for name in names}
    aliases = {name: _aliases(files, domain) for name, domain in opened.items()}
    suspects = {name: domain for name, domain in opened.items() if aliases[name] or domain.domain.field}
    mapped_output = record_fields(design.spec).output
    for record in records:
        for name, domain in suspects.items():
            if not record.pending and _sees_itself(record, mapped_output, domain, aliases[name]):
                message = f"this record's output is also one of its sources in `{name}`, so it would support itself"
                help = (
                    "keep the records out of the domain's files, read its text from another field, "
                    "or leave a record's own row out with `where: source.id != record.id`"
                )
                raise RunError(record.row.place, message, help)
        yield record


def _aliases(files: Sequence[DataFile], domain: OpenDomain) -> list[tuple[str, str]]:
    """Return the path of each records file that the domain also reads, with the path by which the domain reads it."""
    by_stamp: dict[tuple[int, ...], list[DataFile]] = {}
    for file in files:
        by_stamp.setdefault(file.stamp, []).append(file)
    return [
        (str(file.path), str(source_file.path))
        for source_file in (domain.listing.files if files else ())
        for file in by_stamp.get(source_file.stamp, ())
        if file.path.samefile(source_file.path)
    ]


def _sees_itself(
    record: Record, mapped_output: str | None, domain: OpenDomain, aliases: Sequence[tuple[str, str]]
) -> bool:
    output_field = fold(mapped_output or (CHAT if "output" in record.row.added else "output"))
    if domain.domain.field:
        return _overlap(record, domain.domain.field, output_field)
    # A row that is a bare string is read both as an output and as a source's text.
    has_one_field = len(record.row.data) - len(record.row.added) == 1
    if not has_one_field and not any(_overlap(record, field, output_field) for field in _text_fields(domain.domain)):
        return False
    place = record.row.place
    places = (alias + place.removeprefix(path) for path, alias in aliases if place.startswith(path))
    return any(domain.shows_row(record, source_place) for source_place in places)


def _overlap(record: Record, source_field: str, output_field: str) -> bool:
    """Return whether a source's field is the output's, or is a path into the same value that reaches the output."""
    if fold(source_field) == output_field:
        return True
    if fold(source_field).partition(".")[0] != output_field.partition(".")[0] or not record.output.strip():
        return False
    return record.output in as_list(record.row.get(source_field))


def _text_fields(domain: Domain) -> list[str]:
    """Return the folded names of the fields from which a source's text is read."""
    if domain.fields.text:
        return [fold(domain.fields.text)]
    return ["text", "completion", CHAT] if domain.trained_on else ["text"]
