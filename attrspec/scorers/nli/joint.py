"""Finds the sources that decide a claim only together, such as two passages that each support half of a sentence."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from attrspec.documents.blocks import Block
from attrspec.scorers.nli.inputs import encode_blocks
from attrspec.text.content_words import canonical_text, content_words_of, match_keys

MAX_JOINT_SOURCES = 5
_ODDS_MARGIN = 2.5
"""A group is a second try, which noise alone would often pass. So its odds must be this many times the cutoff's."""

Premise: TypeAlias = Sequence[Sequence[str]]
"""The lines that the checker read of one source. Each is the labels of its context, and then its text."""


class JointSources(NamedTuple):
    rows: list[int]
    score: float


def joined_source(premises: Sequence[Premise]) -> tuple[str, str]:
    """Return the text and the encoded blocks of one source that has all of these lines, each under its own labels."""
    text, blocks = "", []
    for *context, line in (line for premise in premises for line in premise):
        blocks.append(Block("paragraph", len(text), len(text) + len(line), tuple(context)))
        text += f"{line}\n\n"
    return text, encode_blocks(blocks)


def needed_together(
    claims: Sequence[str],
    premises: Mapping[int, Mapping[int, Premise]],
    score: Callable[[Sequence[tuple[int, Sequence[Premise]]]], list[float]],
    cutoff: float,
) -> dict[int, JointSources]:
    """Return, by the claim's position, the sources whose premises reach the cutoff together.

    `premises` has each claim's premises by row, the best first. A greedy set cover of the claim's words proposes a
    group. If that passes, backward elimination drops each source that is not needed.
    """
    required = _ODDS_MARGIN * cutoff / (_ODDS_MARGIN * cutoff + 1 - cutoff)

    def passing(groups: Mapping[int, list[int]]) -> dict[int, JointSources]:
        several = {position: rows for position, rows in groups.items() if len(rows) > 1}
        values = score([(position, [premises[position][row] for row in rows]) for position, rows in several.items()])
        scored = zip(several.items(), values, strict=True)
        return {position: JointSources(rows, value) for (position, rows), value in scored if value >= required}

    passed = passing({position: _cover(claims[position], by_row) for position, by_row in premises.items()})
    members = {position: joint.rows for position, joint in passed.items()}
    for rank in reversed(range(MAX_JOINT_SOURCES)):
        passed |= passing(
            {
                position: [row for row in passed[position].rows if row != rows[rank]]
                for position, rows in members.items()
                if rank < len(rows)
            }
        )
    return passed


def _cover(claim: str, premises: Mapping[int, Premise]) -> list[int]:
    """Choose sources for as long as one adds a content word of the claim.

    If that gives a single source, the best other one that shares a word joins it, since it may reword what is missing.
    """
    if len(premises) < 2:
        return []
    words = content_words_of(canonical_text(claim))
    # A source that shares only a number with the claim is about something else.
    stems = {key for word in words for key in word.keys if isinstance(key, str) and not key[0].isdigit()}
    keys = {row: match_keys(" ".join(part for line in premise for part in line)) for row, premise in premises.items()}
    related = [row for row in keys if not stems.isdisjoint(keys[row])]
    uncovered, chosen = words, list[int]()
    while related and len(chosen) < MAX_JOINT_SOURCES:
        best = max(related, key=lambda row: sum(not word.keys.isdisjoint(keys[row]) for word in uncovered))
        remaining = [word for word in uncovered if word.keys.isdisjoint(keys[best])]
        if len(remaining) == len(uncovered):
            break
        uncovered = remaining
        chosen.append(best)
    if len(chosen) == 1 and uncovered:
        chosen += [row for row in related if row not in chosen][:1]
    return chosen
