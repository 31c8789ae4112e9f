"""The names by which people and their tools call the parts of a record or a source."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Role(NamedTuple):
    holds: str
    """How messages call it."""
    names: Sequence[str]
    """Groups of names, a space apart. A later group counts only if no column has a name of an earlier one."""

    @property
    def spellings(self) -> list[str]:
        names = [name for group in self.names for name in group.split()]
        return list(dict.fromkeys(own for name in names for own in (name, name.replace("_", " "))))


_DATES = ("time timestamp date published asked created_at created asked_at published_at",)

ROLES: Mapping[str, Role] = {
    "output": Role(
        "the model's output",
        (
            # ALCE has the model's `output` beside the right `answer`.
            "output actual_output model_output model_answer model_response generated_answer generated_text",
            "response answer completion generation prediction reply claim statement summary draft suggestion outputs"
            " messages conversation conversations chat",
            "text content",
        ),
    ),
    "input": Role(
        "the model's input",
        ("input user_input", "question query prompt instruction prefix user_message inputs messages", "request user"),
    ),
    "context": Role(
        "each record's own sources",
        (
            # DeepEval has what was retrieved beside the ideal `context`.
            "retrieved_contexts retrieval_context retrieved_documents retrieved",
            "contexts context docs documents passages ctxs chunks sources source_documents evidence examples notes",
        ),
    ),
    "context.text": Role(
        "the text of a record's own source", ("text", "content page_content contents passage body snippet chunk")
    ),
    "references": Role(
        "the files that an output's numbers stand for",
        (
            "references citations cited_sources cited_files",
            "retrieved_files retrieved_sources retrieved_docs retrieved_documents retrieved retrieved_ids source_files"
            " sources source_documents files filenames file_names documents docs doc_ids",
        ),
    ),
    "id": Role("a record's id", ("id", "_id uuid qid question_id sample_id record_id")),
    "expected": Role("the right output", ("expected expected_output", "reference ground_truth correct gold target")),
    "time": Role("the time of asking", _DATES),
    "weight": Role("a record's weight", ("weight", "requests views count")),
    "source.text": Role(
        "a source's text", ("text", "content page_content contents passage body document context article chunk")
    ),
    "source.id": Role("a source's id", ("id", "_id uuid doc_id docid document_id passage_id source_id")),
    "source.date": Role("a source's date", _DATES),
    "source.author": Role("a source's author", ("author authors", "creator writer byline owner publisher")),
}
