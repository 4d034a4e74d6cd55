import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { OTHER_FORMATS } from './model-formats.js';
import { IS_MAIN } from './qwens.js';
import { sideCallOf } from './side-calls.js';

export const MODEL = 'qwen3-coder-plus';
export const CALL_USAGE = { input: 1000, cached: 400, output: 50 };

/** A step that makes the model call tools, all at once. */
export const calls = (...list) => ({ calls: list });
export const tool = (name, args) => ({ name, args });
/** qwen 0.24.4 has MCP tools called through a wrapper. Its main branch shows a few of them to the model directly. */
export const mcpTool = (name, args) => (IS_MAIN ? tool(name, args) : tool('tool_call', { name, arguments: args }));
export const shell = (command) => tool('run_shell_command', { command, is_background: false });
/** A call that adds a line to the file `name` each time that it runs. See `world.runsOf`. */
export const append = (name) => shell(`echo x >> ${name}`);

export function textOf({ content }) {
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
}

/** The user's newest words. qwen adds reminders and files as further parts, and so a prompt that got no answer. */
export function promptOf({ content }) {
  const parts = Array.isArray(content) ? content.map((part) => part.text ?? '') : [content ?? ''];
  const files = parts.findLastIndex((part) => part.includes('--- Content from referenced files ---'));
  const words = parts.slice(0, files > 0 ? files : undefined);
  return (
    words
      .map((part) => part.replaceAll(/<(system-reminder|qwen:user-prompt-submit-context)>.*?<\/\1>/gs, '').trim())
      .findLast(Boolean) ?? ''
  );
}

/**
 * A model on loopback, for OpenAI's chat and the formats of model-formats.js.
 * `script(...steps)` returns a word; a prompt that holds
 * it gets one step per model call. Any other prompt is answered with `You said: <prompt>`.
 *
 * A step is `{think, say, calls, status, isCutOff}`. `say` may be a list of pieces, where a promise or a
 * function among them holds the stream until it settles.
 *
 * The calls that qwen makes for itself are answered too, and kept apart in `sideRequests`.
 * `bodies` has every request as it came, and `spent` the tokens of every reply.
 */
export async function startModel({ fallback } = {}) {
  const scripts = new Map();
  const requests = [];
  const sideRequests = [];
  const bodies = [];
  const spent = { input_tokens: 0, cached_tokens: 0, output_tokens: 0 };
  let callCount = 0;
  let suggestion;

  function stepFor(messages) {
    const promptAt = messages.findLastIndex((message) => message.role === 'user' && promptOf(message));
    const prompt = promptAt < 0 ? '' : promptOf(messages[promptAt]);
    const sideCall = sideCallOf([textOf(messages[0]), prompt], suggestion);
    if (sideCall) return { prompt, ...sideCall };
    const done = messages
      .slice(promptAt)
      .filter((message, index, all) => message.role === 'assistant' && all[index - 1]?.role !== 'assistant').length;
    const steps = scripts.get(prompt.match(/script-\d+/g)?.at(-1)) ?? fallback?.(prompt);
    return { prompt, step: steps?.[done] ?? { say: steps ? 'Done.' : `You said: ${prompt.slice(-2000)}` } };
  }

  function toolCallOf({ name, args }, index) {
    const id = `call_${process.pid}_${++callCount}`;
    return { index, id, type: 'function', function: { name, arguments: JSON.stringify(args) } };
  }

  async function* deltasOf(step) {
    if (step.think) yield { reasoning_content: step.think };
    for (const piece of [step.say ?? []].flat()) {
      if (typeof piece === 'string') yield { content: piece };
      else await (typeof piece === 'function' ? piece() : piece);
    }
    for (const call of (step.calls ?? []).map(toolCallOf)) yield { tool_calls: [call] };
  }

  function spend({ input, cached, output }) {
    spent.input_tokens += input;
    spent.cached_tokens += cached;
    spent.output_tokens += output;
  }

  async function answerIn(format, step, model, response) {
    const reply = { id: `reply-${bodies.length}`, model, text: '', calls: [], usage: step.usage ?? CALL_USAGE };
    for await (const { content = '', tool_calls = [] } of deltasOf(step)) {
      reply.text += content;
      for (const { id, function: call } of tool_calls)
        reply.calls.push({ id, name: call.name, args: JSON.parse(call.arguments) });
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of format.eventsOf(reply))
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  }

  const server = createServer(async (request, response) => {
    // A qwen that is ended can leave half a request.
    const sent = await text(request).catch(() => undefined);
    if (!sent) return response.destroy();
    bodies.push(sent);
    const format = Object.values(OTHER_FORMATS).find(({ path }) => path.test(request.url));
    const body = JSON.parse(sent);
    if (format) body.messages = format.messagesOf(body);
    const { prompt, step, side } = stepFor(body.messages);
    const entry = { ...body, prompt, step, side, at: performance.now(), answered: false };
    (side ? sideRequests : requests).push(entry);
    if (step.status) {
      response.writeHead(step.status, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ error: { message: step.say ?? 'scripted failure' } }));
      return;
    }
    const envelope = { id: `chat-${requests.length + sideRequests.length}`, created: 1, model: body.model };
    const finish_reason = step.isCutOff ? 'length' : step.calls ? 'tool_calls' : 'stop';
    const { input, cached, output } = step.usage ?? CALL_USAGE;
    const usage = {
      prompt_tokens: input,
      completion_tokens: output,
      total_tokens: input + output,
      prompt_tokens_details: { cached_tokens: cached },
    };
    if (format) {
      await answerIn(format, step, body.model ?? MODEL, response);
    } else if (body.stream) {
      const send = (chunk) => response.write(`data: ${JSON.stringify({ ...envelope, ...chunk })}\n\n`);
      response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
      for await (const delta of deltasOf(step)) send({ choices: [{ index: 0, delta }] });
      send({ choices: [{ index: 0, delta: {}, finish_reason }], usage });
      response.end('data: [DONE]\n\n');
    } else {
      const message = { role: 'assistant', content: step.say, tool_calls: step.calls?.map(toolCallOf) };
      response.writeHead(200, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ ...envelope, choices: [{ index: 0, message, finish_reason }], usage }));
    }
    spend({ input, cached, output });
    entry.answered = true;
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    sideRequests,
    bodies,
    spent,
    /** For a proxy, which hands it connections. */
    server,
    /** The model calls whose prompt holds `text`. */
    asked: (text) => requests.filter(({ prompt }) => prompt.includes(text)),
    /** The newest message that the model got in that turn, such as a tool's result. */
    told: (text) => textOf(requests.findLast(({ prompt }) => prompt.includes(text)).messages.at(-1)),
    /** Sets the follow-up that qwen is told to suggest. */
    suggest: (text) => (suggestion = text),
    script(...steps) {
      const word = `script-${scripts.size + 1001}`;
      scripts.set(word, steps);
      return word;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
