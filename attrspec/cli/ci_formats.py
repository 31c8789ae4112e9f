"""A result in the forms that CI systems read: JSON, JUnit XML, a Markdown comment and GitHub Actions annotations.

All but the JSON name the sentences that made each requirement fail.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from attrspec.cli.annotations import location_of, workflow_command
from attrspec.cli.measurements import answer_counts, format_number, one_line, requirement_outcome, shortened
from attrspec.cli.printing import pluralize
from attrspec.diagnostics import Level
from attrspec.evaluation.regressions import AnswerChanges
from attrspec.evaluation.verdicts import Verdict
from attrspec.output.json_stream import json_document
from attrspec.output.offenders import Offender, Offenders, UnmetBound
from attrspec.output.result import Result
from attrspec.output.result_data import PLACEHOLDER, displayed_records
from attrspec.review.explain.blocks import Block, Bullets, Heading, Table, as_markdown, code
from attrspec.spec.origin import Violation

_QUOTE_LENGTH = 300
_MARKS = {Verdict.PASS: "✅", Verdict.INCONCLUSIVE: "❔", Verdict.FAIL: "❌"}


class _Listing:
    """The first `limit` offenders, and the number of the others."""

    def __init__(self, limit: int, offenders: Iterable[Offender] = ()) -> None:
        self.limit, self.more = limit, 0
        self.shown: list[Offender] = []
        self.extend(offenders)

    def extend(self, offenders: Iterable[Offender]) -> None:
        for offender in offenders:
            if len(self.shown) < self.limit:
                record, text, why = (shortened(part, _QUOTE_LENGTH) for part in offender[:3])
                self.shown.append(Offender(record, text, why))
            else:
                self.more += 1

    def lines(self) -> list[str]:
        return [*map(str, self.shown), *([f"and {self.more} more"] if self.more else [])]

    def blocks(self, listed_above: Container[Offender] = ()) -> Iterator[Block]:
        rows = [(code(row.record), row.text, row.why) for row in self.shown if row not in listed_above]
        if rows:
            yield Table(("record", "sentence", "why"), rows)
        if repeats := len(self.shown) - len(rows):
            yield f"{pluralize(repeats, 'row')} above {'also counts' if repeats == 1 else 'also count'} against this."
        if self.more:
            yield f"The result folder has {self.more} more."


class CiView:
    """Renders a result. Each list of sentences has at most `limit` of them."""

    def __init__(self, result: Result, name: str, limit: int) -> None:
        self._result, self._name, self._limit = result, one_line(name), limit
        self._answers = result.baseline.answers if result.baseline else {}
        self._offenders = Offenders(result, self._answers)

    def json(self) -> str:
        """Return the content of summary.json. As in the terminal, an erasure check does not quote its probes."""
        summary = self._result.summary()
        if self._result.is_erasure_check:
            findings = summary["findings"]
            summary["findings"] = [item | {"text": PLACEHOLDER} if "record" in item else item for item in findings]
        return "".join(json_document(summary)).rstrip()

    def junit(self) -> str:
        """Return a test case for each requirement. An inconclusive one is an error, since a skipped test passes."""
        suites = Element("testsuites")
        suite = SubElement(suites, "testsuite", name=self._name)

        def add_case(name: str, verdict: Verdict, message: str, details: Sequence[str]) -> None:
            case = SubElement(suite, "testcase", classname=self._name, name=one_line(name))
            if verdict is not Verdict.PASS:
                tag = "failure" if verdict is Verdict.FAIL else "error"
                SubElement(case, tag, type=str(verdict), message=message).text = "\n".join([message, *details])

        for number, judged in enumerate(self._result.requirements):
            details = self._against(number).lines()
            add_case(judged.text, judged.verdict, requirement_outcome(judged), details)
        if self._has_unexplained_verdict or not self._result.requirements:
            add_case("every set had something to judge", self._result.verdict, self._headline(), self._notes())
        SubElement(suite, "system-out").text = "\n".join([self._headline(), *self._notes()])
        for element in (suites, suite):
            for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
                element.set(total, str(len(suite.findall(f".//{tag}"))))
            element.set("time", f"{self._result.manifest['timings']['seconds']:.3f}")
        indent(suites)
        # `one_line` has replaced all other characters that XML forbids.
        return re.sub("[\ufffe\uffff]", "\ufffd", tostring(suites, "utf-8", xml_declaration=True).decode())

    def markdown(self) -> str:
        return as_markdown(self._blocks())

    def github(self) -> str:
        """Return an error at the line of each requirement that did not pass, and a last line with the verdict."""
        design, commands = self._result.design, []
        for number, judged in enumerate(self._result.requirements):
            if not judged:
                violation = Violation(design.requirements[number].path, "", "")
                place = design.spec.origin.diagnose("", Level.ERROR, violation)
                headline = f"{one_line(judged.text)}: {judged.verdict} ({requirement_outcome(judged)})"
                text = "\n".join([headline, *self._against(number).lines()])
                properties = {"title": f"attrspec ({judged.verdict})", **location_of(place)}
                commands.append(workflow_command("error", properties, text))
        for name, changes in self._unreported_changes():
            if lines := _Listing(self._limit, _worse_answers(changes)).lines():
                text = "\n".join([f"{name}: {answer_counts(changes)}", *lines])
                commands.append(workflow_command("warning", {"title": "attrspec (against the baseline)"}, text))
        level = "error" if self._has_unexplained_verdict else "notice"
        commands.append(workflow_command(level, {"title": "attrspec"}, "\n".join([self._headline(), *self._notes()])))
        return "\n".join(commands)

    def _blocks(self) -> Iterator[Block]:
        result = self._result
        yield Heading(self._headline(code(self._name)))
        yield f"{pluralize(result.records, 'record')} and {pluralize(len(result.units), 'unit')}."
        if result.requirements:
            rows = [
                (f"{_MARKS[judged.verdict]} {judged.verdict}", code(one_line(judged.text)), requirement_outcome(judged))
                for judged in result.requirements
            ]
            yield Table(("verdict", "requirement", "outcome"), rows)
        if result.baseline:
            yield Heading("Against the baseline", 3)
            moved = [
                (code(one_line(name)), format_number(before), format_number(now))
                for name, (before, now) in result.baseline.changed_properties.items()
            ]
            yield Table(("property", "before", "now"), moved) if moved else "No property changed."
            for name, changes in self._answers.items():
                yield f"{code(name)}: {answer_counts(changes)}."
                yield from _Listing(self._limit, _worse_answers(changes)).blocks()
        listed: set[Offender] = set()
        for number, judged in enumerate(self._result.requirements):
            offenders = self._against(number, with_regressions=False)
            if offenders.shown:
                yield Heading(f"Against {code(one_line(judged.text))}", 3)
                yield from offenders.blocks(listed)
                listed.update(offenders.shown)
        if notes := self._notes():
            yield Heading("Notes", 3)
            yield Bullets(notes)

    def _headline(self, name: str = "") -> str:
        is_vacuous = self._result.verdict is Verdict.PASS and not self._result.requirements
        return f"{name or self._name}: {'nothing was required' if is_vacuous else self._result.verdict}"

    def _notes(self) -> list[str]:
        return list(map(one_line, self._result.notes))

    @property
    def _has_unexplained_verdict(self) -> bool:
        """Whether the run did not pass although all requirements did, which means that a set had nothing to judge."""
        return not self._result and all(self._result.requirements)

    def _unreported_changes(self) -> Iterator[tuple[str, AnswerChanges]]:
        """Yield the comparisons that are not listed under a requirement."""
        reported = {name for judged in self._result.requirements if not judged for name in judged.values}
        return ((name, changes) for name, changes in self._answers.items() if f"regressions({name})" not in reported)

    def _against(self, requirement: int, with_regressions: bool = True) -> _Listing:
        """List what counts against the requirement with this index."""
        listing = _Listing(self._limit)
        for bound in (bound for bound in self._offenders.bounds if bound.requirement == requirement):
            name, expr, _ = bound.comparison.measure
            if name != "regressions":
                listing.extend(self._by_bound[bound].shown)
                listing.more += self._by_bound[bound].more
            elif with_regressions and str(expr) in self._answers:
                listing.extend(_worse_answers(self._answers[str(expr)]))
        return listing

    @cached_property
    def _by_bound(self) -> dict[UnmetBound, _Listing]:
        """What counts against each unmet bound other than `regressions`, from one pass over the records."""
        bounds = (bound for bound in self._offenders.bounds if bound.comparison.measure.property != "regressions")
        listings = {bound: _Listing(self._limit) for bound in bounds}
        for record, _ in displayed_records(self._result):
            for bound, listing in listings.items():
                listing.extend(self._offenders.against(bound, record, record.units))
        return listings


def _worse_answers(changes: AnswerChanges) -> Iterator[Offender]:
    for answer in changes.worse:
        why = f"units with no source: {answer.before} before, {answer.now} now"
        texts = [sentence.text for sentence in answer.sentences] or [""]
        yield from (Offender(answer.record, text, why) for text in texts)
    yield from (Offender(answer.record, "", f"undecided: {answer.reason}") for answer in changes.undecided)
    yield from (Offender(id, "", "missing from this run") for id in changes.missing)
