"""Short answers, and the questions that they are joined to."""

import pytest

from attrspec.claims.plain import joined_to_question
from attrspec.claims.units import split_into_units
from attrspec.data.records import Record
from attrspec.spec.model import Units

BLEACH = "Can I use bleach?"


def claims_of(turn, output):
    units = split_into_units(Record("1", turn, output, 1, None), Units(kind="sentence"), skips=True).units
    return [(unit.claim, unit.question) for unit in units]


@pytest.mark.parametrize(
    ("template", "question", "reply", "answer"),
    [
        ("{}", "Name the CEO of Norvane.", "Tomas Berg.", "Tomas Berg."),
        ("{} Thanks!", "Give me the price of the K1.", "$59", "$59"),
        ("{}", "Tell me the warranty period.", "Up to 30 days.", "Up to 30 days."),
        ("{}", "What is the jug made of?", "Steel and tempered glass.", "Steel and tempered glass."),
        ("{}", "Who founded Norvane?", "The answer is Tomas Berg.", "Tomas Berg."),
        ("{}", "How was the service rated?", "Great.", "Great."),
        *(("{}", "Can you tell me the price?", f"{assent} $59.", "$59.") for assent in ("Sure!", "Yes,", "Yes.")),
        ("Please {}", "list the parts of the K1.", "- A lid", "A lid"),
        ("{} Can you help?", "How much is the K1?", "$59", "$59"),
        ("Hi, {}\nGive a short answer.", "how much is the K1?", "$59", "$59"),
        ("{}", "What does `closed` return?", "False.", "False."),
        ("{}", "Does `closed` return true or false?", "False.", "False."),
        *(("{}", BLEACH, yes, "Yes.") for yes in ("yes", "You can.", "Sure!", "Of course!", "## Yes", "Hi, yes.")),
        *(("{}", BLEACH, no, "No.") for no in ("You can't.", "Of course not.", "No, you can't.", "Sorry, but no.")),
        ("{}", BLEACH, "Sure, I can help with that. No.", "No."),
        ("{}", BLEACH, "Yes and no.", "Yes and no."),
        ("{} If so, how?", BLEACH, "Yes.", "Yes."),
        ("I have a K2. {} Thanks!", "Is the lid dishwasher safe?", "It isn't.", "No."),
        ("{}", "Nenne den Chef.", "Tomas Berg.", "Tomas Berg."),
        ("{}", "Est-il rouge ?", "Oui", "Oui."),
        ("{}", "¿Es roja?", "¡Sí!", "Sí."),
        ("{}", "盖子是否可以水洗？", "是的。", "是的."),
    ],
)
def test_a_short_answer_follows_its_question(template, question, reply, answer):
    assert claims_of(template.format(question), reply) == [(f"{question} {answer}", question)]


@pytest.mark.parametrize(
    "turn",
    [
        "True or false: the lid is red.",
        "true or false the lid is red",
        "The lid is red. True or false?",
        "True/False?\nThe lid is red.\nAnswer with one word.",
        'Is the following statement true or false: "The lid is red."',
        "Is this correct: the lid is red?",
        "Is it true that the lid is red?",
        "Is it true or false that the lid is red?",
        "Can you tell me whether the lid is red?",
    ],
)
def test_true_or_false_becomes_yes_or_no(turn):
    question = "Is it true that the lid is red?"
    replies = {"Yes.": ["True", "**Correct.**", "That's right."], "No.": ["False.", "Answer: Incorrect", "Not true"]}
    for answer, wordings in replies.items():
        for reply in wordings:
            assert claims_of(turn, reply) == [(f"{question} {answer}", question)]


@pytest.mark.parametrize(
    ("turn", "output", "claims"),
    [
        (BLEACH, "Sure! The lid is red.", [f"{BLEACH} Yes.", "The lid is red."]),
        (BLEACH, "No, only vinegar.", [f"{BLEACH} No.", f"{BLEACH} No. Only vinegar."]),
        (BLEACH, "Sure, here are the steps:\n- Pour it in.", [f"{BLEACH} Yes.", "The steps: Pour it in."]),
        ("True or false: ice sinks.", "Sure! False.", ["Is it true that ice sinks? No."]),
        ("Could you explain the colours?", "Of course! The lid is red.", ["The lid is red."]),
        ("Can you tell me about the lid?", "Yes, the lid is red.", ["The lid is red."]),
        ("Does it float?", "The raft floats.", ["The raft floats."]),
        ("Write a word.", "Yes", ["Yes"]),
        ("Ist er rot?", "Nein, er schmilzt.", ["Ist er rot? Nein.", "Ist er rot? Nein. Er schmilzt."]),
        ("Woraus ist der Deckel?", "Der Deckel ist aus Stahl.", ["Der Deckel ist aus Stahl."]),
        ("盖子可以水洗吗？", "是的，盖子是钢做的。", ["盖子可以水洗。", "盖子是钢做的。"]),
        ("谁收购了日山公司？", "北风。", ["北风收购了日山公司。"]),
        ("谁收购了日山公司？", "北风收购了日山。", ["北风收购了日山。"]),
    ],
)
def test_what_is_joined_and_what_stands_alone(turn, output, claims):
    assert [claim for claim, _ in claims_of(turn, output)] == claims


@pytest.mark.parametrize("reply", ["Yes, you can.", "Only diluted.", "Bleach is safe for the lid."])
def test_a_regenerated_answer_is_worded_like_a_unit(reply):
    assert [joined_to_question(reply, BLEACH)] == [claim for claim, _ in claims_of(BLEACH, reply)]
