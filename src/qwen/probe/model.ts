import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { parseJson } from '../../base/files.ts';

export const MODEL = 'qwen3-coder-plus';
export const SHELL_TOOL = 'run_shell_command';
const USAGE = { prompt_tokens: 1000, completion_tokens: 10, total_tokens: 1010 };

export interface Call {
  name: string;
  args: object;
}

/** One reply. With `isEndless`, its stream stays open. */
export interface Reply {
  say?: string;
  calls?: Call[];
  isEndless?: boolean;
}

const Request = z.object({
  stream: z.boolean().optional(),
  tools: z.array(z.object({ function: z.object({ name: z.string() }) })).default([]),
});

/** A model on loopback that speaks OpenAI's chat format, and gives the replies that it was handed, in order. */
export class ScriptedModel {
  /** The replies that are still to be given. After them it says "Done." */
  replies: Reply[] = [];
  /** The requests of the conversation, without those that qwen makes for itself. */
  readonly asked: string[] = [];
  private readonly bodies: string[] = [];
  private callCount = 0;
  private readonly server = createServer((request, response) => {
    text(request).then(
      (body) => this.answer(body, response),
      () => response.destroy(),
    );
  });

  /** Resolves to its base URL. */
  async start(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  /** Whether any request at all has held these words. */
  hasSeen(words: string): boolean {
    return this.bodies.some((body) => body.includes(words));
  }

  close(): void {
    this.server.closeAllConnections();
    this.server.close();
  }

  private answer(body: string, response: ServerResponse): void {
    this.bodies.push(body);
    const request = parseJson(Request, body);
    const isConversation = request?.tools.some((tool) => tool.function.name === SHELL_TOOL);
    if (isConversation) this.asked.push(body);
    const { say, calls, isEndless } = (isConversation ? this.replies.shift() : undefined) ?? { say: 'Done.' };
    const tool_calls = calls?.map(({ name, args }, index) => ({
      index,
      id: `call_${++this.callCount}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    }));
    const message = { role: 'assistant', content: say, tool_calls };
    const finish_reason = calls ? 'tool_calls' : 'stop';
    const json = (choice: object, usage?: object) =>
      JSON.stringify({ id: `reply_${this.bodies.length}`, model: MODEL, choices: [{ index: 0, ...choice }], usage });
    response.writeHead(200, { 'content-type': request?.stream ? 'text/event-stream' : 'application/json' });
    if (!request?.stream) return void response.end(json({ message, finish_reason }, USAGE));
    response.write(`data: ${json({ delta: message })}\n\n`);
    if (!isEndless) response.end(`data: ${json({ delta: {}, finish_reason }, USAGE)}\n\ndata: [DONE]\n\n`);
  }
}
