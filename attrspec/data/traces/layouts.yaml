# Where each tool keeps the parts of a trace. `Layout` in layouts.py describes the keys, whose values are JMESPath.
# `init` tries the layouts in this order.

layouts:
  # The GenAI and the OpenInference conventions, which one trace may mix. A row is a span or a log record as the SDKs
  # or Phoenix export it, or an OTLP request.
  opentelemetry:
    columns: [resourceSpans, resourceLogs, context.trace_id, trace_id, traceId]
    detect: >-
      resourceSpans || resourceLogs || (unflatten(from_otlp(@))
      | (context.trace_id || trace_id || traceId) && (attributes.gen_ai || attributes.openinference || attributes.llm))
    # Of the log records, only the events of a model's calls are read.
    rows: >-
      map(&unflatten(from_otlp(@)),
      not_null(resourceSpans[].scopeSpans[].spans[], resourceLogs[].scopeLogs[].logRecords[], [@]))
      | [?!(observedTimeUnixNano || observed_timestamp) || (to_string(eventName || event_name || attributes.event.name)
      | starts_with(@, 'gen_ai.') && @ != 'gen_ai.evaluation.result')]
    # The SDK writes zeros for a log record that is outside any span.
    trace: (context.trace_id || trace_id || traceId) | @ != '0x00000000000000000000000000000000' && @ || ''
    event: >-
      (observedTimeUnixNano || observed_timestamp) && {name: eventName || event_name || attributes.event.name,
      attributes: merge(attributes || `{}`, (from_json(body) | type(@) == 'object' && @) || `{}`)}
    step:
      id: context.span_id || span_id || spanId
      parent: parent_id || parent_span_id || parentSpanId
      name: attributes.gen_ai.tool.name || attributes.tool.name || name
      kind: >-
        attributes.openinference.span.kind || span_kind || attributes.gen_ai.operation.name
        || attributes.llm.request.type || ((attributes.gen_ai.completion || attributes.gen_ai.output.messages
        || events[?name == 'gen_ai.choice' || name == 'gen_ai.user.message']) && 'chat')
      start: start_time || startTimeUnixNano || observed_timestamp || observedTimeUnixNano
      end: end_time || endTimeUnixNano
      failed: >-
        attributes.error.type
        || contains(['ERROR', 'STATUS_CODE_ERROR', `2`], status.status_code || status.code || status_code)
      # OpenInference's messages omit documents and citations, so an API's raw request and response come first.
      # Before version 1.37, the GenAI conventions had an event for each message.
      input: >-
        events[?contains(['gen_ai.system.message', 'gen_ai.user.message', 'gen_ai.tool.message'], name)].{
        role: (name == 'gen_ai.user.message' && 'user') || (name == 'gen_ai.tool.message' && 'tool') || 'system',
        content: from_json(attributes.content)}
        || (merge(attributes || `{}`,
        events[?attributes.gen_ai.input || attributes.gen_ai.prompt] | [0].attributes || `{}`)
        | (gen_ai.input.messages && {system: gen_ai.system_instructions, messages: gen_ai.input.messages})
        || gen_ai.prompt || (from_json(input.value) | model && @) || llm.input_messages || input.value)
      output: >-
        (events[?name == 'gen_ai.choice'] | [-1].attributes.message)
        || (merge(attributes || `{}`,
        events[?attributes.gen_ai.output || attributes.gen_ai.completion] | [0].attributes || `{}`)
        | gen_ai.output.messages || gen_ai.completion || gen_ai.retrieval.documents || gen_ai.tool.call.result
        || reranker.output_documents || retrieval.documents
        || (from_json(output.value) | (object == 'response' || type == 'message') && @)
        || llm.output_messages || output.value)
    kinds:
      model: [llm, chat, text_completion, completion, generate_content]
      retriever: [retriever, retrieval]
      reranker: [reranker]
      tool: [tool, execute_tool]

  # A row is a run, which may contain its `child_runs`.
  langsmith:
    columns: [run_type]
    detect: run_type && (trace_id || child_runs)
    trace: trace_id || id || run_id
    children: child_runs
    step:
      id: id || run_id
      parent: parent_run_id
      name: name
      kind: run_type
      start: start_time
      end: end_time
      failed: error || status == 'error'
      input: inputs
      output: from_json(outputs) | not_null(output, @)
    kinds:
      model: [llm]
      retriever: [retriever]
      tool: [tool]

  # A row is an observation, a trace that may contain its observations, or a page of either from the API.
  langfuse:
    columns: [traceId, trace_id, observations]
    detect: >-
      (data[0] || @) | observations[0].type
      || ((traceId || trace_id) && contains(['GENERATION', 'SPAN', 'RETRIEVER', 'CHAIN', 'AGENT', 'TOOL'], type))
    rows: "not_null(data[?id], trace.id && [merge(trace, {observations: observations || trace.observations})], [@])"
    trace: traceId || trace_id || id
    children: observations[?id]
    step:
      id: id
      parent: parentObservationId || parent_observation_id || traceId || trace_id
      name: name
      # Before there was the type RETRIEVER, a retrieval was a span.
      kind: >-
        (type == 'SPAN' && contains(to_string(name), 'etriev') && type(from_json(output)) == 'array' && 'RETRIEVER')
        || type
      start: startTime || start_time || timestamp
      end: endTime || end_time
      failed: level == 'ERROR'
      input: input
      output: output
    kinds:
      model: [generation]
      retriever: [retriever]
      tool: [tool]

  # In the remaining layouts, a row is one call of a model: its response, alone or with its request.
  openai_responses:
    columns: [response, output]
    generated_ids: [resp_, batch_req_]
    detect: (response.body || response || @) | object == 'response' || output[?type == 'message']
    step:
      input: >-
        {system: request.instructions || (response.body || response || @).instructions,
        messages: request.body.input || request.input || input || question || prompt} | (system || messages) && @
      output: (response.body || response || @).output
      failed: (response.body || response || @) | error || status == 'failed'
    missing_sources: 'request the results of a file search with `include: ["file_search_call.results"]`'

  anthropic_messages:
    columns: [response, result, content]
    generated_ids: [msg_]
    detect: (response || result.message || @) | type == 'message' && role == 'assistant'
    step:
      input: request.params || request || params || (messages && @) || input || question || prompt
      output: (response || result.message || @).content
      failed: error || response.error || result.error

  chat:
    columns: [messages, conversation, conversations, response, choices]
    generated_ids: [chatcmpl-, batch_req_]
    detect: >-
      !(output || answer) && ((response.body || response || @).choices[0].message
      || ((response || from_json(messages || conversation || conversations)[-1]) | role == 'assistant' || from == 'gpt'))
    rows: "[merge(@, from_json(messages || conversation || conversations) | {messages: @} || `{}`)]"
    step:
      input: >-
        request.body || request
        || (messages && {system: system, messages: ((response || choices) && messages) || messages[:-1]})
        || input || question || prompt
      output: response.body || response || choices[0] || (messages[-1] | (role == 'assistant' || from == 'gpt') && @)
      failed: error || response.error

# The messages inside an object that is not a message itself, by the role that a bare text has.
envelopes:
  user: >-
    messages || message || question || query || input || prompt || prompts || contents || args[0] || kwargs || user_input
    || text
  assistant: >-
    answer || messages || choices[0] || generations[0] || candidates[0].content || message || output || response
    || result || completion || reply || content || text

# The documents inside the input or the output of a step that is not marked as a retriever.
context: >-
  retrieved_contexts || retrieval_context || retrieved_documents || retrieved_docs || source_documents || source_nodes
  || contexts || context || documents || docs || passages || chunks

# The documents in a content block, by its type.
document_blocks:
  document: >-
    [{title: title, url: source.url, file_id: source.file_id,
    text: (source.type == 'text' && source.data) || source.content}]
  search_result: "[{title: title, source: source, text: content}]"
  web_fetch_tool_result: >-
    [content][?url].{title: content.title, url: url, text: content.source.type == 'text' && content.source.data || ''}
  web_search_tool_result: "content[].{title: title, url: url}"
  file_search_call: results
  web_search_call: "(results || action.sources)[?url].{title: title, url: url, text: snippet}"

# A tool's result in a content block, by its type.
result_blocks:
  tool_result: content
  mcp_tool_result: content
  function_call_output: output
  custom_tool_call_output: output
  mcp_call: output
  code_interpreter_call: outputs[].logs
  code_execution_tool_result: content.stdout
  bash_code_execution_tool_result: content.stdout
  tool_call_response: not_null(response, result)
  function_response: function_response.response
  functionResponse: functionResponse.response
  toolResult: toolResult.content[].not_null(json, text)
