// The formats other than OpenAI's chat. Each reads a request as that one's messages, and words a whole reply.

const message = (role, texts) => ({ role, content: texts.flat().map((text) => ({ text })) });
const textsOf = (content) =>
  typeof content === 'string' ? [content] : (content ?? []).flatMap((part) => part.text ?? []);

const responses = {
  settings: 'openai-responses',
  path: /\/responses$/,
  env: (url) => ({ OPENAI_BASE_URL: url }),
  messagesOf: ({ instructions, input }) => [
    message('system', textsOf(instructions)),
    ...input.map((item) =>
      item.type === 'function_call_output'
        ? message('tool', textsOf(item.output))
        : message(item.role ?? 'assistant', textsOf(item.content)),
    ),
  ],
  eventsOf({ id, model, text, calls, usage: { input, cached, output } }) {
    const items = calls.map(({ id, name, args }) => ({ type: 'function_call', id, call_id: id, name, args }));
    const usage = { input_tokens: input, output_tokens: output, input_tokens_details: { cached_tokens: cached } };
    return [
      { type: 'response.created', response: { id, model } },
      ...(text ? [{ type: 'response.output_text.delta', delta: text }] : []),
      ...items.flatMap(({ args, ...item }, output_index) => [
        { type: 'response.output_item.added', output_index, item: { ...item, arguments: '' } },
        { type: 'response.output_item.done', output_index, item: { ...item, arguments: JSON.stringify(args) } },
      ]),
      { type: 'response.completed', response: { id, model, status: 'completed', usage } },
    ];
  },
};

const anthropic = {
  settings: 'anthropic',
  path: /\/v1\/messages$/,
  env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'key', ANTHROPIC_MODEL: 'claude-sonnet-4-5' }),
  messagesOf: ({ system, messages }) => [
    message('system', textsOf(system)),
    ...messages.flatMap(({ role, content }) => [
      ...[content]
        .flat()
        .flatMap((part) => (part.type === 'tool_result' ? message('tool', textsOf(part.content)) : [])),
      ...(role === 'assistant' || textsOf(content).length > 0 ? [message(role, textsOf(content))] : []),
    ]),
  ],
  eventsOf({ id, model, text, calls, usage: { input, cached, output } }) {
    const usage = { input_tokens: input - cached, cache_read_input_tokens: cached, cache_creation_input_tokens: 0 };
    const blocks = [
      ...(text ? [{ start: { type: 'text', text: '' }, delta: { type: 'text_delta', text } }] : []),
      ...calls.map(({ id, name, args }) => ({
        start: { type: 'tool_use', id, name, input: {} },
        delta: { type: 'input_json_delta', partial_json: JSON.stringify(args) },
      })),
    ];
    const stop_reason = calls.length > 0 ? 'tool_use' : 'end_turn';
    return [
      { type: 'message_start', message: { id, model, role: 'assistant', content: [], usage } },
      ...blocks.flatMap(({ start, delta }, index) => [
        { type: 'content_block_start', index, content_block: start },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: output } },
      { type: 'message_stop' },
    ];
  },
};

const gemini = {
  settings: 'gemini',
  path: /:(stream)?generateContent/i,
  env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'key', GEMINI_MODEL: 'gemini-2.5-pro' }),
  messagesOf: ({ systemInstruction, contents }) => [
    message('system', textsOf(systemInstruction?.parts)),
    ...contents.flatMap(({ role, parts }) => [
      ...parts.flatMap(({ functionResponse: got }) => (got ? message('tool', Object.values(got.response)) : [])),
      ...(role === 'model' || textsOf(parts).length > 0
        ? [message(role === 'model' ? 'assistant' : 'user', textsOf(parts))]
        : []),
    ]),
  ],
  eventsOf({ id: responseId, model: modelVersion, text, calls, usage: { input, cached, output } }) {
    // Gemini gives its calls no ids.
    const parts = [...(text ? [{ text }] : []), ...calls.map(({ name, args }) => ({ functionCall: { name, args } }))];
    const usageMetadata = { promptTokenCount: input, cachedContentTokenCount: cached, candidatesTokenCount: output };
    const candidates = [{ content: { role: 'model', parts }, finishReason: 'STOP' }];
    return [{ responseId, modelVersion, candidates, usageMetadata }];
  },
};

export const OTHER_FORMATS = { responses, anthropic, gemini };
