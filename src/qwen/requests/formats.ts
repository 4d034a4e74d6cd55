// Finds the texts in a request to a model: OpenAI's chat or responses, Anthropic's or Gemini's.
import * as z from 'zod';
import { parseJson } from '../../base/files.ts';
import { ToolInput } from '../../core/values.ts';

type Json = Record<string, unknown>;

/** A place in the request that holds a text, or a picture or the like. Writing to either leaves a text there. */
export interface Slot {
  text: string;
  isMedia?: true;
  write(text: string): void;
}

export interface Call {
  id?: string;
  tool: string;
  input: ToolInput;
}

/** `setup` is the system prompt or the tools' descriptions. `model` has what the model itself said. */
export type Message =
  | { role: 'setup' | 'user'; slots: Slot[] }
  | { role: 'tool'; slots: Slot[]; call: Call }
  | { role: 'model'; said: unknown };

export interface ModelRequest {
  messages: Message[];
  /** Whether the model can choose among tools, which it cannot in a query of qwen's own. */
  hasTools: boolean;
  /** The body, with what has been written to its slots. */
  serialize(): string;
}

/** Any other text counts, so that a field which a provider adds is not overlooked. */
const STRUCTURE = /^(role|type|id|name|status|model|cache_control|(tool_)?(call|use)_id)$/;
const MEDIA_TYPE = /^(input_)?(image|audio|video|file|document)(_url)?$/;
/** qwen calls MCP and other deferred tools through this one. */
const WRAPPER_TOOL = 'tool_call';

const isJson = (value: unknown): value is Json => typeof value === 'object' && value !== null;
const listOf = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isJson) : []);
const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);
const Body = z.record(z.string(), z.unknown());
const WrappedCall = z.object({ name: z.string(), arguments: ToolInput.catch({}) });

/** The part that has `text` in the place of this one, if this one is no text. */
function inPlaceOfMedia(part: Json, text: string): Json | undefined {
  if (part.inlineData ?? part.fileData) return { text };
  const type = textOf(part.type) ?? '';
  if (!MEDIA_TYPE.test(type)) return undefined;
  return { type: type.startsWith('input_') && type !== 'input_audio' ? 'input_text' : 'text', text };
}

/** The slots in and below `owner[key]`. */
function slotsAt(owner: Json, key: string): Slot[] {
  const value = owner[key];
  if (typeof value === 'string') return [{ text: value, write: (text) => (owner[key] = text) }];
  if (!isJson(value)) return [];
  if (!inPlaceOfMedia(value, '')) return slotsIn(value);
  return [{ text: JSON.stringify(value), isMedia: true, write: (text) => (owner[key] = inPlaceOfMedia(value, text)) }];
}

const slotsIn = (owner: Json) => Object.keys(owner).flatMap((key) => (STRUCTURE.test(key) ? [] : slotsAt(owner, key)));

function descriptionsIn(owner: Json): Slot[] {
  return Object.entries(owner).flatMap(([key, value]) =>
    isJson(value) ? descriptionsIn(value) : key === 'description' ? slotsAt(owner, key) : [],
  );
}

/** Reads a history in order, and gives each result the call that it answers. */
class History {
  readonly messages: Message[] = [];
  private open: { id?: string; name: string; given: unknown }[] = [];

  add(item: Json): void {
    const { role, type } = item;
    const partsKey = 'parts' in item ? 'parts' : 'content';
    const parts = listOf(item[partsKey]);
    if (role === 'assistant' || role === 'model' || type === 'function_call' || type === 'reasoning') {
      for (const part of [item, ...parts, ...listOf(item.tool_calls)]) this.noteCall(part);
      this.messages.push({ role: 'model', said: item });
    } else if (role === 'tool' || type === 'function_call_output') {
      this.addResult(item);
    } else if (role === 'system' || role === 'developer') {
      this.messages.push({ role: 'setup', slots: slotsIn(item) });
    } else {
      const slots = Array.isArray(item[partsKey])
        ? this.slotsBesideResults(item[partsKey] as unknown as Json)
        : slotsIn(item);
      this.messages.push({ role: 'user', slots });
    }
  }

  /** Anthropic and Gemini put results among a user's parts. */
  private slotsBesideResults(parts: Json): Slot[] {
    return Object.entries(parts).flatMap(([index, part]) => {
      const result = isJson(part) && (part.type === 'tool_result' ? part : part.functionResponse);
      if (!isJson(result)) return slotsAt(parts, index);
      this.addResult(result);
      return [];
    });
  }

  private noteCall(part: Json): void {
    const call = [part.function, part.functionCall].find(isJson) ?? part;
    const [id, name] = [textOf(part.call_id ?? part.id ?? call.id), textOf(call.name)];
    const given = call.arguments ?? call.args ?? call.input;
    if (name && (call !== part || given !== undefined)) this.open.push({ id, name, given });
  }

  private addResult(result: Json): void {
    const id = textOf(result.tool_call_id ?? result.tool_use_id ?? result.call_id ?? result.id);
    const asked = this.open.find((call) => (id ? call.id === id : call.name === result.name));
    this.open = this.open.filter((call) => call !== asked);
    const { name = textOf(result.name) ?? 'unknown', given } = asked ?? {};
    const input = (typeof given === 'string' ? parseJson(ToolInput, given) : ToolInput.safeParse(given).data) ?? {};
    const wrapped = name === WRAPPER_TOOL ? WrappedCall.safeParse(input).data : undefined;
    const call = { id, tool: wrapped?.name ?? name, input: wrapped?.arguments ?? input };
    this.messages.push({ role: 'tool', slots: slotsIn(result), call });
  }
}

/** In a request of no known shape, every text counts as `setup`. Undefined if the body is no JSON object. */
export function readRequest(text: string): ModelRequest | undefined {
  const body = parseJson(Body, text);
  if (!body) return undefined;
  const items = listOf(body.messages ?? body.input ?? body.contents);
  const history = new History();
  for (const item of items) history.add(item);
  const system = ['system', 'instructions', 'systemInstruction'].flatMap((key) => slotsAt(body, key));
  const tools = listOf(body.tools);
  return {
    messages: [
      { role: 'setup', slots: items.length > 0 ? system : slotsIn(body) },
      ...history.messages,
      { role: 'setup', slots: items.length > 0 ? tools.flatMap(descriptionsIn) : [] },
    ],
    hasTools: tools.flatMap((tool) => tool.functionDeclarations ?? tool).length > 1,
    serialize: () => JSON.stringify(body),
  };
}
