"""Chat templates and tokenizers of the kinds that models really have, on a tiny model."""

import json
import pickle

import numpy as np
import pytest
import tiny
import transformers as hf
from conftest import matching_spec, run, write
from tokenizers import pre_tokenizers, processors

import attrspec
from attrspec.data.chats import Exchange
from attrspec.data.rows import Row
from attrspec.data.training_rows import exchange_text, has_training_target, read_exchange
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.lm.prompts import Prompt, RefusedPromptError
from attrspec.models.lm.recipes import Example
from attrspec.models.lm.tokenization import LmTokenizer

EACH = "{%% for m in messages %%}%s{%% endfor %%}{%% if add_generation_prompt %%}%s{%% endif %%}"
PLAIN = EACH % ("[{{ m.role }}]{{ m.content }}<e>", "[assistant]")
# Only the last turn keeps its thought, or gets an empty one.
THINKING = EACH % (
    "[{{ m.role }}]{% if loop.last and m.role == 'assistant' %}"
    "{{ '' if '</t>' in m.content else '<t>' + m.get('reasoning_content', '') + '</t>' }}{{ m.content }}"
    "{% else %}{{ m.content.split('</t>')[-1] }}{% endif %}<e>",
    "[assistant]",
)
OPENS_A_THOUGHT = EACH % ("[{{ m.role }}]{{ m.content }}<e>", "[assistant]<t>")
MOVES_THE_SYSTEM = EACH % (
    "{% if m.role == 'user' %}[{{ messages[0].content if loop.revindex < 3 }}{{ m.content }}]"
    "{% elif m.role == 'assistant' %} {{ m.content }} <e>{% endif %}",
    "",
)
ENDS_THE_TEXT = PLAIN + "{% if not add_generation_prompt %}[the end]{% endif %}"
TOOLS = "{{ tools[0].name if tools }}" + EACH % (
    "[{{ m.role }}]{{ m.content }}{{ m.tool_calls[0].function.name if m.tool_calls }}<e>",
    "[assistant]",
)
STRICT = "{{ raise_exception('No system role') if messages[0].role == 'system' }}" + PLAIN


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    tiny.save(str(folder), hf.AutoModelForCausalLM, hf.LlamaConfig(**tiny.SIZES | tiny.TOKENS | {"hidden_size": 16}))
    return folder


@pytest.fixture
def encoder(base):
    def made(template=None, **parts):
        for file in ("config.json", "model.safetensors"):
            write(f"model/{file}", (base / file).read_bytes())
        tokenizer = hf.AutoTokenizer.from_pretrained(base, chat_template=template)
        for name, part in parts.items():
            setattr(tokenizer.backend_tokenizer, name, part)
        tokenizer.save_pretrained("model")
        return LmTokenizer(Checkpoint("model", "sha256:"))

    return made


def chat(*turns):
    return [
        dict(zip(("role", "content"), turn.split(":"), strict=True)) if isinstance(turn, str) else turn
        for turn in turns
    ]


def example(messages, **row):
    exchange = read_exchange(Row({"messages": messages, **row}, ""))
    return Example(Prompt(exchange.prompt, "chat", exchange.history, exchange.extras), exchange.reply)


def training_text(tokenizer, example):
    ((ids, flags),) = tokenizer.sequences(example, "completion")
    return tokenizer.tokenizer.decode(ids), tokenizer.tokenizer.decode(
        [id for id, flag in zip(ids, flags, strict=True) if flag]
    )


@pytest.mark.parametrize(
    ("template", "first", "expected"),
    [
        (PLAIN, "Tar", "Tar<e>Plums<e>"),
        (THINKING, "<t>Let me think at length</t>Tar", "Tar<e><t></t>Plums<e>"),
        (OPENS_A_THOUGHT, "Tar", "Tar<e>Plums<e>"),
        (MOVES_THE_SYSTEM, "Tar", " Tar <e> Plums <e>"),
        (ENDS_THE_TEXT, "Tar", "Tar<e>Plums<e>[the end]"),
    ],
    ids=["plain", "thinking", "opens a thought", "moves the system", "ends the text"],
)
def test_only_the_assistants_turns_are_learnt(encoder, template, first, expected):
    tokenizer = encoder(template)
    messages = chat("system:Be brief", "user:Ferry?", f"assistant:{first}", "user:Jars?", "assistant:Plums")
    whole, replies = training_text(tokenizer, example(messages))
    assert whole == tokenizer.tokenizer.apply_chat_template(messages, tokenize=False)
    assert replies.split() == expected.split()


@pytest.mark.parametrize(
    ("template", "output", "written", "expected"),
    [
        (THINKING, "Tar", False, "[assistant]<t></t>Tar"),
        (THINKING, "<t>Hm</t>Tar", False, "[assistant]<t>Hm</t>Tar"),
        (THINKING, "Tar", True, "[assistant]Tar"),
        (MOVES_THE_SYSTEM, "Tar", False, "] Tar"),
        (MOVES_THE_SYSTEM, " Tar", False, "] Tar"),
    ],
    ids=range(5),
)
def test_a_given_output_stands_as_it_would_in_training(encoder, template, output, written, expected):
    tokenizer = encoder(template)
    assert tokenizer.tokenizer.decode(tokenizer.encode(Prompt("Ferry?", "auto"), output, written).ids).endswith(
        expected
    )


def test_a_template_is_always_told_the_same_date(encoder):
    tokenizer = encoder("""{{ strftime_now("%d %b %Y") if strftime_now is defined }}""" + PLAIN)
    assert tokenizer.template.before_reply(Prompt("Hi", "auto")) == "01 Jan 2025[user]Hi<e>[assistant]"


CALL = {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "look", "arguments": {}}}]}


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (chat("user:Ferry?", CALL, "tool:Wet", "assistant:Tar"), "look<e>Tar<e>"),
        (chat("user:Ferry?", CALL), "look<e>"),
        (chat("user:Ferry?", CALL, "tool:Wet", "assistant:Tar", "user:Jars?", "assistant:No"), "look<e>Tar<e>No<e>"),
    ],
)
def test_tools_and_their_turns_are_kept(encoder, messages, expected):
    tokenizer, tools = encoder(TOOLS), [{"name": "offered"}]
    whole = tokenizer.tokenizer.apply_chat_template(messages, tools, tokenize=False)
    assert training_text(tokenizer, example(messages, tools=tools)) == (whole, expected)
    assert training_text(tokenizer, example(messages, tools=json.dumps(tools))) == (whole, expected)
    arrays = [turn | {"tool_calls": np.array(turn.get("tool_calls", []))} for turn in messages]
    assert training_text(tokenizer, example(arrays, tools=np.array(tools))) == (whole, expected)
    exchange = read_exchange(Row({"messages": messages}, ""))
    assert has_training_target("", exchange)
    assert "look" in exchange_text(exchange)


@pytest.mark.parametrize("arguments", ['{"city": "Ostrel"}', {"city": "Ostrel"}], ids=["text", "object"])
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("arguments | tojson", '{"city": "Ostrel"}'),
        ("arguments.items() | map('join', '=') | join", "city=Ostrel"),
        ("'json:' + arguments", 'json:{"city": "Ostrel"}'),
    ],
    ids=["serializes", "iterates", "concatenates"],
)
def test_a_template_gets_arguments_in_the_form_that_it_takes(encoder, arguments, expression, expected):
    calls = "{%% for c in m.tool_calls %%}{%% set arguments = c.function.arguments %%}{{ %s }}{%% endfor %%}"
    template = EACH % ("[{{ m.role }}]{{ m.content }}" + calls % expression + "<e>", "[assistant]")
    call = CALL | {"tool_calls": [{"function": {"name": "look", "arguments": arguments}}]}
    messages = chat("user:Ferry?", call, "tool:Wet", "assistant:Tar")
    assert training_text(encoder(template), example(messages))[1] == f"{expected}<e>Tar<e>"


@pytest.mark.parametrize(("arguments", "expected"), [("", "{}"), ('{"city": "Ost', '{"city": "Ost'), ("[1]", "[1]")])
def test_arguments_that_are_no_json_object_stay_as_they_were_written(encoder, arguments, expected):
    template = EACH % ("[{{ m.role }}]{{ m.tool_calls[0].arguments if m.tool_calls }}<e>", "[assistant]")
    call = CALL | {"tool_calls": [{"name": "look", "arguments": arguments}]}
    assert training_text(encoder(template), example(chat("user:Ferry?", call)))[1] == f"{expected}<e>"


def test_a_replys_reasoning_and_a_chat_with_no_user_are_kept(encoder):
    reply = {"role": "assistant", "content": [{"type": "text", "text": "Tar"}], "reasoning_content": "Hm"}
    whole, replies = training_text(encoder(THINKING), example(chat("system:Be brief", reply)))
    assert whole.startswith("[system]Be brief")
    assert replies == "<t>Hm</t>Tar<e>"


def test_a_records_prompt_holds_what_its_tools_returned(encoder):
    encoder(TOOLS)
    spec = matching_spec({"kind": "context", "field": "notes"}, {"evaluator": "counterfactual_loss"}, model="./model")
    records = [
        {"messages": chat("user:Ferry?", CALL, f"tool:{result}", "assistant:Tar"), "notes": "Jars"} for result in "ab"
    ]
    assert len({unit.scored["found"][0].score for unit in run(spec, records).units}) == 2


@pytest.mark.parametrize(("template", "message"), [(STRICT, "No system role"), (None, "has no chat template")])
def test_a_refused_chat_is_named(encoder, template, message):
    encoder(template)
    refused = {"messages": chat("system:Be brief", "user:Ferry?", "assistant:Tar")}
    write("rows.jsonl", [{"text": "Nine bells"}, refused])
    model = {"training": {"base": "./model", "data": "docs"}}
    spec = matching_spec(
        {"kind": "finetuning", "path": "rows.jsonl"}, {"evaluator": "counterfactual_loss"}, model=model
    )
    with pytest.raises(attrspec.RunError, match=rf"record 2: .*{message}"):
        run(spec, [{"input": "Jars?", "output": "Plums"}, refused])
    with pytest.raises(attrspec.RunError, match=rf"rows.jsonl:2: .*{message}"):
        run(spec, [{"input": "Jars?", "output": "Plums"}])


def test_a_refusal_comes_back_from_another_process():
    assert pickle.loads(pickle.dumps(RefusedPromptError(Prompt("a", "chat"), "b", "c"))).prompt == Prompt("a", "chat")


@pytest.mark.parametrize("text", ["Nine bells", "<p><e>Nine bells", "<p><e>Nine bells<e>"])
def test_a_text_gets_its_first_and_last_tokens_once(encoder, text):
    tokenizer = encoder(post_processor=processors.TemplateProcessing("<p> <e> $A", None, [("<p>", 0), ("<e>", 1)]))
    assert training_text(tokenizer, Example(None, text))[0] == "<p><e>Nine bells<e>"


@pytest.mark.parametrize(
    "parts",
    [{"post_processor": processors.ByteLevel(trim_offsets=True)}, {"pre_tokenizer": pre_tokenizers.ByteLevel(True)}],
    ids=["trimmed offsets", "a space before the text"],
)
def test_a_span_has_its_own_tokens(encoder, parts):
    tokenizer, output = encoder(**parts), "Nine  bells é. Blue lemons"
    encoded = tokenizer.encode(Prompt("The ferry:", "raw"), output, written=False)
    spans = [encoded.positions_in(0, 14), encoded.positions_in(15, len(output))]
    assert [tokenizer.tokenizer.decode([encoded.ids[position] for position in span]).strip() for span in spans] == [
        output[:14],
        output[15:],
    ]


@pytest.mark.parametrize("reply", ["two", '"two"', "$2", ", two", " two"])
def test_a_row_is_read_as_it_is_learnt(encoder, reply):
    whole, _ = training_text(encoder(), Example(Prompt("One and", "auto"), reply))
    assert whole == exchange_text(Exchange((), "One and", reply, chat=False)) + "<e>"


def test_a_tokenizer_with_no_offsets_is_refused(encoder):
    encoder()
    hf.ByT5Tokenizer().save_pretrained("model")
    with pytest.raises(attrspec.RunError, match="character offsets of tokens"):
        LmTokenizer(Checkpoint("model", "sha256:"))
