// Finds the texts in a request to a model: OpenAI's chat or responses, Anthropic's or Gemini's.
import * as z from 'zod';
import { parseJson } from '../../base/files.ts';
import type { ToolInput } from '../../core/values.ts';
import type { RequestEdit, RequestRuling, Settled } from '../inside/contract.ts';
import { unwrapped } from '../wrapped-call.ts';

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
  /** Lets it leave, with what has been written to its slots. */
  ruling(): RequestRuling;
}

/** Any other text counts, so that a field which a provider adds is not overlooked. */
const STRUCTURE = /^(role|type|id|name|status|model|cache_control|(tool_)?(call|use)_id)$/;
const MEDIA_TYPE = /^(input_)?(image|audio|video|file|document)(_url)?$/;

const isJson = (value: unknown): value is Json => typeof value === 'object' && value !== null;
const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);
const JsonObject = z.custom<Json>((value) => isJson(value) && !Array.isArray(value));

/** The part that has `text` in the place of this one, if this one is no text. */
function inPlaceOfMedia(part: Json, text: string): Json | undefined {
  if (part.inlineData ?? part.fileData) return { text };
  const type = textOf(part.type) ?? '';
  if (!MEDIA_TYPE.test(type)) return undefined;
  return { type: type.startsWith('input_') && type !== 'input_audio' ? 'input_text' : 'text', text };
}

/** An object or a list in the request, with the way to it. */
class Place {
  constructor(
    readonly value: Json,
    /** Shared by all places of one request. A slot that is written again keeps only its last edit. */
    readonly edits = new Map<Slot, RequestEdit>(),
    private readonly path: string[] = [],
  ) {}

  at(key: string): Place | undefined {
    const value = this.value[key];
    return isJson(value) ? new Place(value, this.edits, [...this.path, key]) : undefined;
  }

  /** The objects in the list under `key`. */
  listAt(key: string): Place[] {
    const list = Array.isArray(this.value[key]) ? this.at(key) : undefined;
    return list ? Object.keys(list.value).flatMap((index) => list.at(index) ?? []) : [];
  }

  /** The slots in and below its value under `key`. */
  slotsAt(key: string): Slot[] {
    const value = this.value[key];
    if (typeof value === 'string') return [this.slot(key, { text: value }, (text) => text)];
    if (!isJson(value) || !inPlaceOfMedia(value, '')) return this.at(key)?.slots() ?? [];
    return [this.slot(key, { text: JSON.stringify(value), isMedia: true }, (text) => inPlaceOfMedia(value, text))];
  }

  slots(): Slot[] {
    return Object.keys(this.value).flatMap((key) => (STRUCTURE.test(key) ? [] : this.slotsAt(key)));
  }

  descriptions(): Slot[] {
    return Object.keys(this.value).flatMap(
      (key) => this.at(key)?.descriptions() ?? (key === 'description' ? this.slotsAt(key) : []),
    );
  }

  private slot(key: string, content: Omit<Slot, 'write'>, valueFor: (text: string) => unknown): Slot {
    const write = (text: string) => void this.edits.set(slot, { path: [...this.path, key], value: valueFor(text) });
    const slot: Slot = { ...content, write };
    return slot;
  }
}

const isModels = (item: unknown) =>
  isJson(item) &&
  (/^(assistant|model)$/.test(String(item.role)) || /^(function_call|reasoning)$/.test(String(item.type)));

/** The messages before the model's latest words. Undefined if `text` does not have them as JSON.stringify writes them. */
function settledIn(text: string, list: string, items: unknown): Settled | undefined {
  if (!Array.isArray(items)) return undefined;
  const latest = items.findLastIndex((item, index) => isModels(item) && !isModels(items[index - 1]));
  if (latest < 2) return undefined;
  const opening = `"${list}":[${JSON.stringify(items[0])},`;
  const run = `${JSON.stringify(items.slice(1, latest)).slice(1, -1)},`;
  const from = text.indexOf(`"${list}":[`) + opening.length;
  const to = from + run.length;
  return text.slice(from - opening.length, to) === opening + run ? { list, count: latest - 1, from, to } : undefined;
}

/** Reads a history in order, and gives each result the call that it answers. */
class History {
  readonly messages: Message[] = [];
  private open: { id?: string; name: string; given: unknown }[] = [];

  add(item: Place): void {
    const { role, type } = item.value;
    const partsKey = 'parts' in item.value ? 'parts' : 'content';
    if (isModels(item.value)) {
      for (const part of [item, ...item.listAt(partsKey), ...item.listAt('tool_calls')]) this.noteCall(part.value);
      this.messages.push({ role: 'model', said: item.value });
    } else if (role === 'tool' || type === 'function_call_output') {
      this.addResult(item);
    } else if (role === 'system' || role === 'developer') {
      this.messages.push({ role: 'setup', slots: item.slots() });
    } else {
      const parts = item.at(partsKey);
      const slots = parts ? this.slotsBesideResults(parts) : item.slots();
      this.messages.push({ role: 'user', slots });
    }
  }

  /** Anthropic and Gemini put results among a user's parts. */
  private slotsBesideResults(parts: Place): Slot[] {
    return Object.keys(parts.value).flatMap((index) => {
      const part = parts.at(index);
      const result = part?.value.type === 'tool_result' ? part : part?.at('functionResponse');
      if (!result) return parts.slotsAt(index);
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

  private addResult(place: Place): void {
    const result = place.value;
    const id = textOf(result.tool_call_id ?? result.tool_use_id ?? result.call_id ?? result.id);
    const asked = this.open.find((call) => (id ? call.id === id : call.name === result.name));
    this.open = this.open.filter((call) => call !== asked);
    const { name = textOf(result.name) ?? 'unknown', given } = asked ?? {};
    const input = (typeof given === 'string' ? parseJson(JsonObject, given) : JsonObject.safeParse(given).data) ?? {};
    const call = { id, ...unwrapped(name, input) };
    this.messages.push({ role: 'tool', slots: place.slots(), call });
  }
}

/** In a request of no known shape, every text counts as `setup`. Undefined if the body is no JSON object. */
export function readRequest(text: string): ModelRequest | undefined {
  const json = parseJson(JsonObject, text);
  if (!json) return undefined;
  const body = new Place(json);
  const list = ['messages', 'input'].find((key) => key in json) ?? 'contents';
  const items = body.listAt(list);
  const history = new History();
  for (const item of items) history.add(item);
  const system = ['system', 'instructions', 'systemInstruction'].flatMap((key) => body.slotsAt(key));
  const tools = body.listAt('tools');
  return {
    messages: [
      { role: 'setup', slots: items.length > 0 ? system : body.slots() },
      ...history.messages,
      { role: 'setup', slots: items.length > 0 ? tools.flatMap((tool) => tool.descriptions()) : [] },
    ],
    hasTools: tools.flatMap(({ value }) => value.functionDeclarations ?? value).length > 1,
    ruling: () => ({ edits: [...body.edits.values()], settled: settledIn(text, list, json[list]) }),
  };
}
