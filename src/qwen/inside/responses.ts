// qwen records what most of its model calls cost, but not those for a suggestion, a title or a side question.
import type { MeteredResponse } from './contract.ts';
import { quietly } from './files.ts';

/** So that the end of a response is seen also if qwen stops reading at its last event. */
const CHUNKS_AHEAD = 16;

/** How each provider says that the model ran out of output tokens. Within a JSON string, the quotes would be escaped. */
const CUT_OFF =
  /"(finish_reason|stop_reason|finishReason|reason)": ?"(length|max_tokens|MAX_TOKENS|max_output_tokens)"/;

type Usage = Record<string, unknown>;

/** A whole response, or one event of its stream. Anthropic and OpenAI's responses put theirs one level down. */
interface Piece {
  id?: string;
  responseId?: string;
  model?: string;
  modelVersion?: string;
  usage?: Usage;
  usageMetadata?: Usage;
  message?: Piece;
  response?: Piece;
}

/** Collects what a response says of its cost, from its bytes. */
class Reading {
  readonly metered: MeteredResponse = { usage: {} };
  private readonly decoder = new TextDecoder();
  private unfinished = '';
  /** The lines that are no events. */
  private plain = '';

  add(bytes: Uint8Array): void {
    const lines = this.decoder.decode(bytes, { stream: true }).split('\n');
    lines[0] = this.unfinished + lines[0];
    this.unfinished = lines.pop() ?? '';
    for (const line of lines) this.takeLine(line);
  }

  finish(): void {
    this.takeLine(this.unfinished);
    this.take(this.plain);
  }

  private takeLine(line: string): void {
    if (line.startsWith('data:')) this.take(line.slice('data:'.length));
    else this.plain += line;
  }

  private take(json: string): void {
    if (CUT_OFF.test(json)) this.metered.isCutOff = true;
    if (!json.includes('"usage')) return;
    quietly(() => {
      const whole = JSON.parse(json) as Piece;
      const { id, responseId, model, modelVersion, usage, usageMetadata } = whole.message ?? whole.response ?? whole;
      const { metered } = this;
      metered.id ||= id ?? responseId;
      metered.model ||= model ?? modelVersion;
      // A later event may leave out a count, or give it as 0.
      for (const [name, value] of Object.entries(usage ?? usageMetadata ?? {}))
        if (value || !(name in metered.usage)) metered.usage[name] = value;
    });
  }
}

/** The same response, which tells `onEnd` of its cost once it has ended, broken or been given up. */
export function metered(response: Response, onEnd: (metered: MeteredResponse) => void): Response {
  if (!response.ok || !response.body) return response;
  const reader = (response.body as ReadableStream<Uint8Array>).getReader();
  let reading: Reading | undefined = new Reading();
  function end(): void {
    const ended = reading;
    reading = undefined;
    if (ended) quietly(() => (ended.finish(), onEnd(ended.metered)));
  }
  const source = {
    async pull(stream: ReadableStreamDefaultController<Uint8Array>) {
      const { value } = await reader.read().catch((error: unknown) => {
        end();
        throw error;
      });
      if (!value) return (end(), stream.close());
      reading?.add(value);
      stream.enqueue(value);
    },
    cancel: (reason: unknown) => (end(), reader.cancel(reason)),
  };
  const body = new ReadableStream(source, { highWaterMark: CHUNKS_AHEAD });
  const copy = new (response.constructor as typeof Response)(body, response);
  return Object.defineProperty(copy, 'url', { value: response.url });
}
