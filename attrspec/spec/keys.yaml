# The description of each key, for the JSON Schema and the editor, under the name of its class in model.py.
# An entry `key=value` describes that value of the key.

Spec:
  attrspec: The version of the spec language, 1.
  name: The spec's name, which is also the name of the default result folder.
  use_case: What the system is for. The design is checked against it.
  description: Free text for the reader.
  extends: Another spec to start from. Mappings are merged, `null` removes a key, and requirements accumulate.
  records: Where the inputs and outputs are, as a path or a mapping. It may be omitted if the caller supplies them.
  domains: The collections of sources, by name.
  model: The model under audit.
  units: How an output is split into the spans that are attributed.
  attributions: Named sets of (unit, source) pairs. Each has an evaluator, or is a set expression.
  require: Comparisons of properties with numbers, such as `coverage(supported) >= 0.8`. All must be true.
  waive: The rules to waive, each with a reason. A waived finding is still shown.

Records:
  path: A table, or a folder or glob of tables, relative to this file.
  encoding: The files' character encoding. By default it is detected.
  formats: The date or number format of each listed field.
  layout: The tool or API that wrote the rows. Each trace becomes a record, with its sources in `trace.sources`.
  layout=opentelemetry: Spans in the GenAI or OpenInference conventions, one to a row or as OTLP JSON.
  layout=langsmith: LangSmith runs.
  layout=langfuse: Langfuse traces or observations.
  layout=openai_responses: Responses of OpenAI's Responses API, alone or with their requests.
  layout=anthropic_messages: Responses of Anthropic's Messages API, with their requests.
  layout=chat: Chats with tool results, or Chat Completions with their requests.
  group_by: A field. Rows with the same value become one record, whose `id` is that value and whose `rows` lists them.
  where: A condition on `record.*`. Records that fail it are not tested, and the notes count them.
  fields: The fields that contain the parts of a record. Each is a name, a dotted path or a JMESPath query.
  from: Instead of `path`, a domain. Each of its sources is split into a prefix and a continuation, to make a record.
  prefix: With `from`, the number of a source's words that make the input.
  continuation: With `from`, the number of words after the prefix that make the output.
  generate: With `from`, whether the model generates the output.

RecordFields:
  id: The field that identifies a record. Without one, the row number is the id.
  input: The field that contains the input.
  output: The field that contains the output. If a record has none, the model generates it.
  expected: The field that contains the output that the model should have given.
  time: The field that contains the time at which the question was asked.
  weight: The field that contains the record's weight.

Domain:
  kind: How the model saw these sources, if it did.
  kind=external: Sources that the model never saw.
  kind=training: Sources that the model was trained on.
  kind=finetuning: Sources that the model was fine-tuned on.
  kind=context: Sources that were in the model's prompt.
  path: A file, a folder or a glob, relative to this file. It is one corpus for all records.
  field: Instead of `path`, the field of each record that contains that record's sources.
  encoding: The files' character encoding. By default it is detected.
  formats: The date or number format of each listed field.
  fields: The fields that contain a source's id and text. The other fields are metadata.
  trusted: Whether you vouch for the sources.
  split: Splits long sources into passages. Give `paragraph`, `sentence`, a number of words, or `true` for 200.
  where: A condition on `source.*` and `record.*`. Sources that fail it are not in the domain.
  as_of: A date field. Sources dated after the record's time are excluded.
  group_by: A field. Sources with the same value become one source, whose id is that value.
  references: A field of the record. It lists the sources that the markers `[1]`, `[2]`, … refer to.

SourceFields:
  id: The field that identifies a source.
  text: The field that contains a source's text.
  prompt: In training data, the field that contains a row's prompt, as a text or as messages.
  completion: In training data, the field that contains the reply that was trained on, or the chosen one of a pair.
  rejected: In preference data, the field that contains the rejected reply of a pair.
  label: In preference data, the field that is false for an undesirable reply. With `none`, no field is a label.

Split:
  kind: What a source is split into.
  kind=passage: Whole sentences, up to `size` words.
  size: The maximum number of words in a passage; 200 by default.

Model:
  name: The deployed model, as `org/name@revision` or a folder. Without it, the model is trained from `training`.
  training: The recipe with which the model can be retrained.
  references: For an erasure check, two or more checkpoints that you trained without the erased rows, with different seeds.
  original: For an erasure check, the checkpoint that was trained with the erased rows. Without it, the recipe trains one.
  precision: How the frozen weights are stored. `auto` keeps their values, in 16 bits on a GPU if they were saved so. `nf4` takes 4 bits.
  prompt: A template with `{input}` and `{context}`, or `alpaca`. The default is the model's chat template.
  generation: The settings for generating an output.
  endpoint: An OpenAI-compatible server. It is enough for scorers that need only generated text.

Training:
  base: The model that training starts from, as `org/name@revision` or a folder.
  data: The domain that contains the training rows.
  command: Your own trainer, with `{data}`, `{seed}` and `{out}`. It runs without a shell, and only with `--allow-command`.
  epochs: The number of passes over the data.
  max_steps: The number of optimizer steps. It overrides `epochs`.
  learning_rate: The optimizer's peak learning rate; 5e-5 by default.
  lr_scheduler_type: How the learning rate changes after the warm-up.
  lr_scheduler_type=linear: It falls linearly to 0.
  lr_scheduler_type=cosine: It falls to 0 along half a cosine wave.
  lr_scheduler_type=constant: It stays at its peak.
  warmup_steps: The number of steps in which the learning rate rises from 0. A value below 1 is a share of all steps.
  batch_size: The number of rows in a forward pass.
  gradient_accumulation_steps: The number of batches in an optimizer step.
  max_length: The number of tokens after which a row is truncated.
  max_grad_norm: The norm at which the gradient is clipped. 0 turns clipping off.
  weight_decay: The optimizer's weight decay.
  adam_epsilon: The ε that Adam adds to its denominator.
  seed: The seed of the training run.
  lora: Trains a LoRA adapter. Give `true`, a rank, or its settings.
  loss_on: Whether the loss covers all of a row, or only its completion.

Lora:
  r: The adapter's rank.
  alpha: The adapter's output is scaled by `alpha / r`.
  dropout: The dropout probability on the adapter's input.
  target_modules: The layers to adapt.

Generation:
  max_new_tokens: The maximum number of tokens to generate.
  temperature: The sampling temperature. At 0, decoding is greedy.
  top_p: Nucleus sampling, from the most likely tokens whose probabilities add up to this.
  seed: The seed for sampling.
  stop: The strings that end an output.

Endpoint:
  url: The server's address, such as `https://example.com/v1`.
  model: The model's name on the server.

Units:
  kind: What a unit is.
  kind=output: The whole output.
  kind=sentence: A sentence, a list item or a table row.
  kind=clause: A part of a sentence that states something by itself, or a table cell.
  kind=window: "`size` words, every `stride` words."
  kind=given: The spans or texts in the record's `field`.
  size: The number of words in a window; 8 by default.
  stride: The number of words from one window's start to the next; 1 by default.
  field: For `given` units, the record's field that contains them.
  skip: With `false`, headings, code, questions and refusals are units too.
  model: A language model that rewrites each claim to be self-contained.
  endpoint: An OpenAI-compatible server that runs the model which rewrites the claims.

Attribution:
  domain: The domain to search.
  within: Instead of `domain`, a set expression. Only its pairs are judged.
  evaluator: The scorer that judges each pair, with its options.
  cutoff: The minimum score of an attributed pair. The default depends on the evaluator.
  relevance: A function that ranks the sources before they are judged, or a list of such stages.
  oracle: A scorer that serves as ground truth, for precision and recall.
  set: Instead of an evaluator, sets joined by `and`, `or`, `-` and `unless`.

Relevance:
  function: The relevance φ, from 0 to 1. It is made of scorers, fields, conditions and arithmetic.
  min: The minimum relevance of a source that is kept.
  top: The number of most relevant sources that are kept for each unit.

Scorer:
  kind: The scorer's name.

Oracle:
  kind: The scorer's name.
  cutoff: The minimum score at which the oracle accepts a pair.
  sample: Judges only a random sample of this many pairs. The properties then have a confidence interval.
  seed: The seed for drawing the sample.
