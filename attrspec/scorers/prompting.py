"""What the model is given for a record: its input, and its context less what is left out."""

import re
from collections.abc import Collection, Hashable, Iterable
from functools import cached_property
from typing import Literal, TypeAlias

from attrspec.data.chats import Extras
from attrspec.data.domains import Domains
from attrspec.data.records import Record
from attrspec.data.sources import JOINT, Source
from attrspec.models.lm.variants import Prompt
from attrspec.spec.model import Spec
from attrspec.text.segmentation import TextSpan

Document: TypeAlias = tuple[Hashable, str]
"""A context's files or field, and an id within it."""


class Prompter:
    """Makes one record's prompts. Its documents stand in the order that they were given, a blank line apart."""

    def __init__(self, spec: Spec, domains: Domains, record: Record) -> None:
        assert spec.model
        self.spec, self.record = spec, record
        self.documents: dict[Document, str] = {
            (self._origin(name), document.id): document.text
            for name, domain in spec.domains.items()
            if domain.kind == "context"
            for document in domains.open(name).documents(record)
        }

    @cached_property
    def whole(self) -> Prompt:
        return self.without("", ())

    def without(self, domain: str, removed: Iterable[Source]) -> Prompt:
        cuts: dict[Document, list[TextSpan]] = {}
        for document, span in (part for source in removed for part in self._parts(domain, source)):
            cuts.setdefault(document, []).append(span)
        texts = (_without(text, cuts.get(document, ())) for document, text in self.documents.items())
        return prompt_for(self.spec, self.record, JOINT.join(text for text in texts if text.strip()))[0]

    def spans(self, domain: str, source: Source) -> list[TextSpan]:
        """Where a source stands in the text of the whole prompt."""
        starts, parts = self._starts, self._parts(domain, source) if source.text.strip() else []
        return [(starts[document] + start, starts[document] + end) for document, (start, end) in parts]

    @cached_property
    def _starts(self) -> dict[Document, int]:
        starts, offset = {}, prompt_for(self.spec, self.record, JOINT)[1]
        for document, text in self.documents.items():
            starts[document] = offset
            offset += len(text) + len(JOINT) if text.strip() else 0
        return starts

    def _parts(self, domain: str, source: Source) -> list[tuple[Document, TextSpan]]:
        """None for a source that this record does not see."""
        documents = [document for id in source.documents if (document := (self._origin(domain), id)) in self.documents]
        if source.offset is not None:
            return [(document, (source.offset, source.offset + len(source.text))) for document in documents]
        return [(document, (0, len(self.documents[document]))) for document in documents]

    def _origin(self, name: str) -> Hashable:
        domain = self.spec.domains[name]
        return domain.path, domain.field, domain.fields


def prompt_for(spec: Spec, record: Record, context: str) -> tuple[Prompt, int]:
    """The prompt, and where in its text the context starts."""
    template = None if record.raw or spec.model is None else spec.model.prompt
    values = {"{input}": record.input, "{context}": context}
    pieces = re.split(
        r"(\{input\}|\{context\})", template or (f"{{context}}{JOINT}{{input}}" if context else "{input}")
    )
    filled = [values.get(piece, piece) for piece in pieces]
    if record.open_role:
        filled = filled[: pieces.index("{input}") + 1]
    start = len("".join(filled[: pieces.index("{context}")])) if "{context}" in pieces else 0
    text = "".join(filled)
    if record.raw:
        return Prompt(text, "raw"), start
    is_chat = record.history or Extras.loads(record.extras).steps
    form: Literal["template", "chat", "auto"] = "template" if template else "chat" if is_chat else "auto"
    return Prompt(text, form, record.history, record.extras, record.open_role), start


def _without(text: str, spans: Collection[TextSpan]) -> str:
    for start, end in sorted(spans, reverse=True):
        rest = text[end:].lstrip()
        text = text[:start] + rest if rest else text[:start].rstrip()
    return text
