"""What the checker is given to read, and what code decides without it. No test here runs a model."""

import pytest

from attrspec.data.records import Record
from attrspec.data.rows import Row
from attrspec.documents.parsing import parse_blocks
from attrspec.scorers.nli.arithmetic import derivations
from attrspec.scorers.nli.evidence import Search, SourceIndex, premise_of
from attrspec.scorers.nli.identifiers import absent_names, api_names
from attrspec.scorers.nli.inputs import conversation_of
from attrspec.scorers.nli.lines import lines_of
from attrspec.text.content_words import content_words_of

FILLER = " ".join(f"Shelf {number} has jars of plums." for number in range(100, 160))
ACCOUNTS = """# Accounts

(in millions of euros)

| | 2022 | 2021 |
|---|---|---|
| Ticket sales | 3,912 | 3,260 |
| Fuel | (740) | (515) |
| Margin | 12% | 9% |
"""


def lengths(texts):
    return [len(text.split()) for text in texts]


def index_of(source):
    return SourceIndex(lines_of(source, parse_blocks(source), lengths, 96), lengths)


def read(claim, source, conversation=(), budget=192):
    """Return the premise, and the quoted parts of the source."""
    words = content_words_of(claim)
    evidence = Search(index_of(source), words).evidence(budget)
    return premise_of(evidence, claim, words, conversation), [source[slice(*line.span)] for line in evidence.quoted]


def test_a_cell_is_read_with_its_headers_sign_and_scale():
    texts = [line.text for line in index_of(ACCOUNTS).lines]
    assert {"Ticket sales, 2021: 3,260 million", "Fuel, 2022: -740 million", "Margin, 2022: 12%"} <= {*texts}


def test_a_cell_is_found_in_a_long_source_and_quoted_as_its_row():
    premise, quotes = read("Ticket sales were 3.9 billion in 2022.", f"{FILLER}\n\n{ACCOUNTS}\n\n{FILLER}")
    assert "Ticket sales, 2022: 3.9 billion." in premise
    assert "Shelf" not in premise
    assert quotes[0] == "| Ticket sales | 3,912 | 3,260 |"


def test_a_value_of_json_is_read_with_its_keys_and_the_name_of_its_object():
    source = '{"rooms": [{"name": "Attic", "beds": 1}, {"name": "Caf\\u00e9 suite", "beds": 3, "note": "No\\nlift"}]}'
    premise, _ = read("The Attic has three beds.", source)
    assert "Attic, beds: 1." in premise
    assert "beds: three." in premise.partition("Attic, beds: 1.")[2]
    assert "note: No lift." in premise
    assert "name: Café suite." in premise


def test_a_line_keeps_its_headings_and_lead_in():
    source = f"# Orlo kettle\n\n{FILLER}\n\n## Cleaning\n\nNever use:\n\n- bleach\n- steel wool\n\n{FILLER}"
    assert "Orlo kettle > Cleaning > Never use: bleach." in read("Clean it with bleach.", source, budget=12)[0]


def test_evidence_fits_its_budget_and_covers_distant_sentences():
    source = f"Ines Roth built the mill. {FILLER} The mill burned down in 1911. {FILLER}"
    premise, quotes = read("The mill that Ines Roth built burned down in 1911.", source, budget=20)
    assert sorted(quotes) == ["Ines Roth built the mill.", "The mill burned down in 1911."]
    assert lengths([premise])[0] <= 20


def test_the_question_is_read_only_if_it_has_words_that_the_evidence_lacks():
    conversation = ["Hello.", "How heavy is the Orlo kettle?"]
    assert read("It weighs 900 g.", "It weighs 900 g.", conversation)[0] == "It weighs 900 g."
    premise, _ = read("The Orlo weighs 900 g.", "It weighs 900 g.", conversation)
    assert premise == 'The user asked: "How heavy is the Orlo kettle?" It weighs 900 g.'


def test_only_the_names_of_an_earlier_reply_are_read():
    history = (("system", "Be kind."), ("user", "Which kettle is best?"), ("assistant", "Take the Orlo Max for $5."))
    record = Record("1", "How heavy is it?", "", 1, Row({}, ""), history)
    assert conversation_of(record) == ("Which kettle is best?", "Orlo Max", "How heavy is it?")


@pytest.mark.parametrize(
    ("claim", "derived"),
    [
        ("Sales rose by 652.", ["3,912 is 652 more than 3,260."]),
        ("Sales rose by 20%.", ["3,912 is 20% more than 3,260."]),
        ("Sales fell by 16.7%.", ["3,260 is 16.7% less than 3,912."]),
        ("Sales came to 7,172 in all.", ["The total of 3,260 and 3,912 is 7,172."]),
        ("Sales averaged 3,586.", ["The average of 3,260 and 3,912 is 3,586."]),
        ("Sales rose by 653.", []),
        ("Sales rose by 21%.", []),
        ("Sales rose for 1 year.", []),
    ],
)
def test_arithmetic_is_stated_only_if_it_is_right(claim, derived):
    lines = ["Sales, 2022: 3,912", "Sales, 2021: 3,260"]
    assert derivations(claim, " ".join(lines), lines) == derived


@pytest.mark.parametrize(
    ("unit", "names"),
    [
        ("Set `max_retries`, or pass `--dry-run` and `strict=True`.", ["max_retries", "--dry-run", "strict"]),
        ("It raises `GridError` or `ValueError` in `grid.load()`.", ["GridError", "load"]),
        ("Save `my_file`, `notes.txt` and `/etc/app_name` with `sudo`.", []),
        (
            "```python\nc = Client(api_key='not_this')  # nor_this()\nprint(c.fetch(url).items())\n```",
            ["Client", "api_key", "fetch"],
        ),
        ("```python\ndef wait(delay=1):\n    time.sleep(delay)\n    pool.drain()\nwait(delay=2)\n```", ["drain"]),
        ("```yaml\nserver:\n  idle-timeout: 30\n```", ["server", "idle-timeout"]),
        ("```sh\ntool sync --prune ./out_dir\n```", ["--prune"]),
    ],
    ids=range(7),
)
def test_the_names_that_code_takes_from_an_api(unit, names):
    assert api_names(unit, unit) == names


def test_a_name_is_found_only_whole():
    texts = ["Use max_retries.", "Or --force-all."]
    assert absent_names(["max_retries", "retries", "--force", "--force-all"], texts) == {"retries", "--force"}
