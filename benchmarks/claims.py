"""Citation marker assignment on ExpertQA, sentence splitting on the golden rules, and segmentation speed."""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

from timing import read_jsonl

from attrspec.claims.units import split_into_units
from attrspec.data.records import Record
from attrspec.data.rows import Row
from attrspec.spec.model import Units
from attrspec.text.segmentation import sentences

# The data's markers are found independently of attrspec's parser, so that one which it overlooks counts as a miss.
MARKER = re.compile(r"\[\d+(?:\s*[,-]\s*\d+)*\]")
REPEATS = 5


def answers(data):
    for number, row in enumerate(read_jsonl(data / "expertqa/rand_val.jsonl")):
        for answer in row["answers"].values():
            record = Record(str(number), row["question"], answer["answer_string"], 1, Row({}, ""))
            yield record, [claim["claim_string"] for claim in answer["claims"]]


def spans_of(claims, output):
    """Yield each claim's span in the output, ignoring white space, or None."""
    position = 0
    for claim in claims:
        found = re.compile(r"\s*".join(map(re.escape, "".join(claim.split())))).search(output, position)
        position = found.end() if found else position
        yield found and found.span()


def splitting_fault(output, start, end):
    """Return why the dataset's claim is not one whole sentence, without using attrspec."""
    claim, after = output[start:end], output[end:].lstrip(" ")
    if "\n" in claim:
        return "the claim runs over several lines: paragraphs, list items, or the number of the next item"
    if (claim.split()[0].islower() and claim[0].isalpha()) or after[:1].islower():
        return "the claim starts or ends in the middle of a sentence"
    return None


def letters(text):
    return "".join(re.findall(r"[^\W\d_]", MARKER.sub("", text)))


def markers(data, show):
    """Count a marker as correct if the unit that contains it has the same letters as the dataset's claim."""
    counts, left_out = Counter(), Counter()
    for record, claims in answers(data):
        output = record.output
        units, skipped = split_into_units(record, Units(), skips=True)
        for claim, span in zip(claims, spans_of(claims, output), strict=True):
            if span is None:
                left_out["the claim is not in the answer"] += len(MARKER.findall(claim))
                continue
            for marker in MARKER.finditer(output, *span):
                at = marker.start()
                containing_units = [unit for unit in units if unit.start <= at < unit.end]
                marked_texts = [
                    unit.text for unit in containing_units if any(found.start == at for found in unit.markers)
                ]
                in_skipped = [part for part in skipped if part.start <= at < part.end]
                outcome = (
                    "skipped"
                    if in_skipped
                    else "right"
                    if list(map(letters, marked_texts)) == [letters(claim)]
                    else "wrong"
                )
                counts["all", outcome] += 1
                counts["inside"] += bool(marked_texts) and all(letters(text) in letters(claim) for text in marked_texts)
                if fault := splitting_fault(output, *span):
                    left_out[fault] += 1
                    continue
                counts["kept", outcome] += 1
                if show and outcome != "right":
                    print(
                        f"{outcome} {marker[0]}\n  data: {claim!r}\n"
                        f"  ours: {marked_texts or [part[3:] for part in in_skipped]}"
                    )
    for scope, title in (("kept", "without the data's splitting faults"), ("all", "with them")):
        right, wrong, skips = (counts[scope, outcome] for outcome in ("right", "wrong", "skipped"))
        total = right + wrong + skips
        print(
            f"ExpertQA, {title}: {right} of {total} markers ({right / total:.1%}); {skips} misses are in skipped text"
        )
    print(f"  markers whose unit is the data's claim or a part of it, none left out: {counts['inside']}")
    for fault, count in (+left_out).most_common():
        print(f"  left out, as {fault}: {count}")


def golden_rules(data):
    right, total = Counter(), Counter()
    for case in read_jsonl(data / "sentences/golden_rules.jsonl"):
        found = [case["text"][start:end].split() for start, end in sentences(case["text"])]
        right[case["lang"]] += found == [sentence.split() for sentence in case["sentences"]]
        total[case["lang"]] += 1
    print(f"golden rules: {right.total()} of {total.total()}")
    print("  " + ", ".join(f"{language} {right[language]}/{count}" for language, count in total.items()))


def least_seconds(work):
    times = []
    for _ in range(REPEATS):
        started = time.process_time()
        result = work()
        times.append(time.process_time() - started)
    return min(times), result


def throughput(data):
    records = [record for record, _ in answers(data)]
    for kind in ("sentence", "clause"):
        units = Units(kind=kind)
        seconds, splits = least_seconds(
            lambda units=units: [split_into_units(record, units, skips=True) for record in records]
        )
        count = sum(len(split.units) for split in splits)
        print(f"{kind} units: {count} from {len(records)} answers, {count / seconds:,.0f} a CPU second")
    novel = (data / "book/1342-0.txt").read_text("utf-8")
    seconds, spans = least_seconds(lambda: sentences(novel))
    print(f"the novel: {len(spans)} sentences from {len(novel):,} characters in {seconds:.3f} CPU seconds")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with expertqa/, sentences/ and book/")
    parser.add_argument("--show", action="store_true", help="print each marker that misses")
    arguments = parser.parse_args()
    markers(arguments.data, arguments.show)
    golden_rules(arguments.data)
    throughput(arguments.data)


if __name__ == "__main__":
    main()
