"""What is skipped and what is judged in real answers, and how many short answers keep their question.

Run it as `python -m benchmarks.skipping`.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from attrspec.claims.units import split_into_units
from attrspec.data.records import Record
from attrspec.spec.model import Units
from attrspec.text.segmentation import sentences
from benchmarks.real_answers import label_of, real_answers

FRAMING = re.compile(r"\bpassages?\b|\b(?:provided|given|structured) (?:data|context|information)\b", re.IGNORECASE)


def split(turn, output):
    return split_into_units(Record("", turn, output, 1, None), Units(), skips=True)


def letters_within(output, start, end, spans):
    return sum(sum(map(str.isalnum, output[max(start, span.start) : min(end, span.end)])) for span in spans)


def is_mostly_in(output, start, end, spans):
    return 2 * letters_within(output, start, end, spans) > sum(map(str.isalnum, output[start:end]))


def outcomes(answer):
    """Yield the name of a measure, whether it found a fault, and the text that it looked at."""
    output = answer.output
    units, skipped = split(answer.turn, output)
    # A heading or a lead-in is judged after all if its words are in the claims of its items.
    claims = " ".join(unit.claim for unit in units).lower()
    lost = [span for span in skipped if " ".join(re.findall(r"\w+", span.text.lower())[-3:]) not in claims]
    for start, end in answer.claim_spans:
        yield f"{answer.dataset}'s claims that are skipped", is_mostly_in(output, start, end, lost), output[start:end]
    as_phrase = [span for span in lost if span.reason in ("courtesy", "refusal", "lead-in")]
    for start, end in sentences(output):
        sentence = output[start:end]
        label = label_of(sentence)
        if label == "claim":
            yield (
                "other sentences skipped as a courtesy, refusal or lead-in",
                is_mostly_in(output, start, end, as_phrase),
                sentence,
            )
        elif label != "unclear":
            is_judged = letters_within(output, start, end, units) > 0
            yield f"non-claims that are judged: {label}", is_judged, sentence
            yield "non-claims that are judged: all", is_judged, ""
    if answer.dataset == "RAGTruth":
        for unit in units:
            yield "RAGTruth's units that still refer to the sources", bool(FRAMING.search(unit.claim)), ""


def short_answers(data, language, stop):
    """Yield the same for XQuAD's answers, each as a whole output, with and without a full stop."""
    for article in json.loads((data / f"xquad/xquad.{language}.json").read_text("utf-8"))["data"]:
        for case in (case for paragraph in article["paragraphs"] for case in paragraph["qas"]):
            for output in (case["answers"][0]["text"], case["answers"][0]["text"] + stop):
                units = split(case["question"], output).units
                yield f"XQuAD's answers without their question: {language}", not (units and units[0].question), ""
                yield "XQuAD's answers that are skipped", not units, output


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with expertqa/, grounding/ and xquad/")
    parser.add_argument("--half", choices=("dev", "test"), default="test", help="the classifier is trained on dev")
    parser.add_argument("--show", action="store_true", help="print each fault")
    arguments = parser.parse_args()
    results = [outcome for answer in real_answers(arguments.data, arguments.half) for outcome in outcomes(answer)]
    for language, stop in (("en", "."), ("de", "."), ("zh", "。")):
        results += short_answers(arguments.data, language, stop)
    totals, faults = Counter(), Counter()
    for measure, is_fault, text in sorted(results):
        totals[measure] += 1
        faults[measure] += is_fault
        if arguments.show and is_fault and text:
            print(f"{measure}: {text!r}")
    for measure, total in totals.items():
        print(f"{measure}: {faults[measure]} of {total} ({faults[measure] / total:.1%})")


if __name__ == "__main__":
    main()
