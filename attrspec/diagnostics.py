"""The errors and warnings that `check` reports, and the phrases that their messages share."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

# What other tools call the keys and names of a spec.
_SYNONYMS = {
    "attrspec": "version",
    "use_case": "task",
    "records": "data dataset samples",
    "domains": "sources corpus documents docs",
    "domain": "source corpus on",
    "attributions": "metrics sets evaluators",
    "require": "assert checks tests thresholds",
    "path": "file files folder dir directory",
    "field": "column",
    "fields": "columns",
    "input": "question query user_input",
    "output": "answer response actual_output",
    "expected": "reference ground_truth",
    "kind": "type",
    "function": "kind",
    "context": "retrieved prompt",
    "split": "chunk chunk_size",
    "where": "filter",
    "sentence": "claim claims statement",
    "evaluator": "scorer metric",
    "cutoff": "threshold",
    "relevance": "retriever retrieval",
    "top": "k top_k",
    "endpoint": "base_url api_base",
    "question_answering": "rag qa faithfulness hallucination summarization",
    "gdpr_compliance": "gdpr unlearning erasure",
    "entailment": "faithfulness groundedness hallucination nli minicheck",
    "judge": "llm",
    "counterfactual_loss": "contextcite leave_one_out ablation datamodels shapley",
    "influence": "influence_functions ekfac",
    "embedding": "cosine similarity dense semantic",
    "coverage": "faithfulness groundedness",
}


class Level(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    WAIVED = "waived"


class Diagnostic(NamedTuple):
    """An error or warning about a spec. Lines and columns count from 1, and are None for a spec built in Python."""

    rule: str
    level: Level
    message: str
    file: str | None
    line: int | None
    column: int | None
    help: str
    excerpt: str = ""
    """The text of the line."""
    width: int = 1
    """The number of characters to underline."""

    @property
    def text(self) -> str:
        """The message and the help without the position, for tools that display the position themselves."""
        return f"{self.message}\nhelp: {self.help}"

    def as_json(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("rule", "level", "message", "file", "line", "column", "help")}

    def __str__(self) -> str:
        headline, *reasons = self.message.split("\n")
        lines = [f"{self.level}[{self.rule}]: {headline}"]
        margin = " " * len(str(self.line or ""))
        if self.line and self.column:
            lines += [
                f"{margin} --> {self.file}:{self.line}:{self.column}",
                f"{margin}  |",
                f" {self.line} | {self.excerpt.expandtabs(1)}",
                f"{margin}  | {' ' * (self.column - 1)}{'^' * self.width}",
            ]
        lines += [f"{margin}  = {note}" for note in [*reasons, f"help: {self.help}"]]
        return "\n".join(lines)


def closest_match(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that `word` is probably a misspelling of or another name for, if there is one."""
    from difflib import get_close_matches

    folded = {choice.casefold(): choice for choice in choices}
    synonyms = [name for name in folded if word.casefold() in _SYNONYMS.get(name, "").split()]
    matches = synonyms or get_close_matches(word.casefold(), folded, n=1, cutoff=0.65)
    return folded[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return the help text for a name that is not among `choices`."""
    choices = list(choices)
    if match := closest_match(word, choices):
        return f"did you mean `{match}`?"
    return f"use one of {format_names(choices)}" if choices else "there is none to choose from here"


def format_names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def printable(text: str) -> str:
    """Replace control and bidirectional characters, so that untrusted text cannot manipulate the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "\ufffd", text)
