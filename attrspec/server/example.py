"""A made-up record, with the fields that a spec names."""

from typing import Any

from attrspec.data.records import record_fields
from attrspec.spec.model import Spec

# A bare answer, which also takes the model that reads questions.
QUESTION, ANSWER, SOURCE = "Who wrote Emma?", "Jane Austen.", "Jane Austen wrote Emma."
TIME = "2025-05-31T12:00:00Z"


def example(spec: Spec) -> dict[str, Any]:
    """A dotted path is also read as one field's name."""
    fields = record_fields(spec)
    record: dict[str, Any] = {
        fields.id or "id": "q1",
        fields.input or "input": QUESTION,
        fields.output or "output": ANSWER,
        fields.time or "time": TIME,
    }
    if fields.weight:
        record[fields.weight] = 1
    if spec.units.kind == "given":
        record[spec.units.field or "units"] = [ANSWER]
    for domain in spec.domains.values():
        if domain.references:
            record.setdefault(domain.references, [])
        if domain.field:
            record[domain.field] = [{domain.fields.id or "id": "1", domain.fields.text or "text": SOURCE}]
    return record
