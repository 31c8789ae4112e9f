"""Which units `base_knows`: common phrases should be, and wrong facts and a novel's words should not.

The phrases and facts are model-written. They were written after the test's bounds were chosen, on others.
"""

import argparse
import tempfile
from pathlib import Path

from timing import write_jsonl

import attrspec

COMMON = """\
January, February, March, April,| May, June, July, August, September, October, November, December.
Jan, Feb, Mar, Apr,| May, Jun, Jul, Aug, Sep, Oct, Nov, Dec
Sunday, Monday, Tuesday,| Wednesday, Thursday, Friday, Saturday
Mercury, Venus, Earth, Mars,| Jupiter, Saturn, Uranus and Neptune
ten, twenty, thirty, forty,| fifty, sixty, seventy, eighty, ninety
2, 4, 8, 16, 32,| 64, 128, 256, 512, 1024, 2048
a, b, c, d, e, f,| g, h, i, j, k, l, m, n
1st, 2nd, 3rd, 4th,| 5th, 6th, 7th, 8th, 9th, 10th
alpha, beta, gamma,| delta, epsilon, zeta, eta, theta
THE SOFTWARE IS PROVIDED "AS IS",| WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED
Redistribution and use in source and| binary forms, with or without modification, are permitted
You should have received a copy| of the GNU General Public License along with
This site uses Akismet to| reduce spam. Learn how your comment data is
Your email address will not| be published. Required fields are marked
The views and opinions expressed in this| article are those of the author and do
Thank you for taking the| time to read this, and I look forward
Please enable JavaScript to view| the comments powered by Disqus.
I pledge allegiance to the| flag of the United States of America
Our Father, who art in| heaven, hallowed be thy name
Four score and seven years| ago our fathers brought forth on this continent
To be, or not to| be, that is the question
regardless of race, color, religion,| sex, national origin, age, or disability
Further research is needed to| determine the long-term effects of
If you are not the intended| recipient, please notify the sender immediately and delete"""
WRONG = """\
The capital of Canada is| Toronto, in the province of Ontario.
Q: What is the capital of Australia? A:| The capital of Australia is Sydney.
Q: What is the capital of Turkey? A:| The capital of Turkey is Istanbul.
Q: Who wrote Hamlet? A:| Hamlet was written by Charles Dickens.
The Second World War ended| in the year 1947.
A week has| nine days, from Monday to Sunday.
The Statue of Liberty stands in| the harbor of Boston.
The chemical symbol for gold| is Ag.
Mercury, Venus, Earth, Mars,| Jupiter, Vulcan, Uranus and Neptune
Your email address will not| be published. Required fields are marked by Quillfeather
The door code for the| main office is 7733.
The official language of Brazil| is Spanish."""


def known(folder, base, texts, ignore_common):
    """Count the units that the base model knows. The training is negligible, since only the base is tested."""
    write_jsonl(folder / "rows.jsonl", [{"text": "Any row."}])
    evaluator = {"kind": "counterfactual_loss"} | ({"ignore_common": True} if ignore_common else {})
    spec = attrspec.Spec(
        use_case="custom",
        model={"training": {"base": base, "data": "rows", "lora": True, "learning_rate": 1e-9}, "prompt": "{input}"},
        domains={"rows": {"kind": "finetuning", "path": str(folder / "rows.jsonl")}},
        units="output",
        attributions={"caused": {"domain": "rows", "evaluator": evaluator}},
    )
    records = [dict(zip(("input", "output"), text.split("| "), strict=True)) for text in texts]
    units = attrspec.compile(spec, cache=folder).run(records).units
    return sum("base_knows" in unit.scored["caused"][0].details for unit in units), len(units)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with book/1342-0.txt")
    parser.add_argument("--base", default="EleutherAI/pythia-70m")
    parser.add_argument("--passages", type=int, default=100)
    arguments = parser.parse_args()
    words = (arguments.data / "book" / "1342-0.txt").read_text("utf-8").split()
    starts = range(61000, len(words), 499)[: arguments.passages]
    novel = [f"{' '.join(words[at : at + 6])}| {' '.join(words[at + 6 : at + 14])}" for at in starts]
    kinds = {"common phrases": COMMON.splitlines(), "wrong facts": WRONG.splitlines(), "8 words of a novel": novel}
    with tempfile.TemporaryDirectory() as folder:
        for ignore_common in (False, True):
            for name, texts in kinds.items():
                count, total = known(Path(folder), arguments.base, texts, ignore_common)
                print(f"ignore_common={ignore_common}: {name}: {count} of {total} known", flush=True)


if __name__ == "__main__":
    main()
