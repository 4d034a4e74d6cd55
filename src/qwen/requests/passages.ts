// Cuts a request's texts into passages that each have one source, by the words that qwen puts around them.
import { createHash } from 'node:crypto';
import type { Call, Message, ModelRequest, Slot } from './formats.ts';

/**
 * `said` is a person's or a peer's, `result` a tool's, and `file` what qwen has read without a call. `context` is
 * what qwen has written or gathered itself. `bare` bears no mark: in the conversation it is a prompt or a template.
 */
export type PassageKind = 'said' | 'bare' | 'result' | 'file' | 'context';

export interface Passage {
  kind: PassageKind;
  /** Without the blanks around it, which qwen does not always keep. */
  text: string;
  isMedia?: true;
  /** For a result or a file. */
  call?: Call;
  /** Set for one that follows the model's latest words. It is the same in each request that has it there. */
  occasion?: string;
  /** It is the prompt on which qwen looks up memories, before or while the conversation's own request is made. */
  isQuery?: boolean;
  replace(text: string): void;
}

type Source = Pick<Passage, 'kind' | 'call' | 'isQuery'>;
type Found = Partial<Record<string, string>>;

const CONTEXT: Source = { kind: 'context' };
const fileAt = (file_path: string): Source => ({ kind: 'file', call: { tool: 'read_file', input: { file_path } } });
const resultOf = (tool: string, input = {}): Source => ({ kind: 'result', call: { tool, input } });
const tagged = (name: string) => String.raw`<${name}\b[^]*?(?:</${name}>|$)`;

/** An `@` in QWEN.md. */
const IMPORTED_FILE = String.raw`<!-- Imported from: (?<imported>.+?) -->[^]*?<!-- End of import from: \k<imported> -->`;
/** These stand between what qwen has read for an `@`. */
const HEADING = String.raw`(?<![^\n])(?:Content from (?<file>.+):|--- Content from MCP resource (?<resource>.+) \[.+\] ---)(?![^\n])`;
const START_OF_FILES = '--- Content from referenced files ---';
const END_OF_FILES = '--- End of (?:content|MCP resource .+) ---';

const IN_SETUP = new RegExp(IMPORTED_FILE, 'g');
const AMONG_FILES = new RegExp(`${HEADING}|(?<end>${END_OF_FILES})`, 'g');
const ONLY_HEADING = new RegExp(`^\\s*(?:${HEADING}|${END_OF_FILES})\\s*$`);
const IN_MESSAGE = new RegExp(
  [
    `(?<peer>${tagged('cross_session_message')}|${tagged('teammate_message')})`,
    `(?<notification>${tagged('task-notification')})`,
    `(?<reminder>${tagged('system-reminder')}|${tagged('qwen:user-prompt-submit-context')})`,
    String.raw`Recently accessed file \(.*\):\n\n## (?<restored>.+)\n\n(?<fence>\x60{3,})\n[^]*?\n\k<fence>`,
    String.raw`I ran the following shell command:\n\x60{3}sh\n(?<command>[^]*?)\n\x60{3}\n\nThis produced [^]*\x60{3}`,
    String.raw`(?<steering>\[User message received .*?\]: )`,
    `${tagged('fork-boilerplate')}(?:\n\nDirective: )?|User launched a background fork via /fork: `,
    String.raw`(?<query>^Query: )|\n\nAvailable memories:\n[^]*`,
    `(?<files>${START_OF_FILES})`,
    String.raw`--- Content from MCP resource (?<resource>.+) \[.+\] ---`,
  ].join('|'),
  'g',
);

/** What qwen itself says in the user's place, within the conversation or in a request that carries it. */
const QWENS_OWN = new RegExp(
  [
    String.raw`^\[SUGGESTION MODE:`,
    '^You are the component that summarizes',
    '\n\nResume the prior task using the summary',
    '^The following files were recently accessed',
    '^Recent visual snapshots preserved',
    String.raw`^\(attached media from previous tool call\)`,
    String.raw`^(Output token limit hit|The connection dropped mid-response)\. `,
    String.raw`^Please continue\.$`,
  ].join('|'),
);

function sourceOfBlock({ peer, notification, imported, restored, command }: Found): Source {
  const path = imported ?? restored;
  if (path !== undefined) return fileAt(path);
  if (command !== undefined) return resultOf('run_shell_command', { command });
  if (notification) return resultOf(/<kind>(shell|monitor)</.test(notification) ? 'run_shell_command' : 'agent');
  return peer ? { kind: 'said' } : CONTEXT;
}

/** Reads the slots of one message in order, since a mark in one can name the source of the next. */
class Cutter {
  /** That of the text which comes next. */
  private source: Source;
  private isAmongFiles = false;
  /** While each file has parts of its own, nothing in a file is taken for a mark. */
  private hasOwnParts = false;

  constructor(private readonly message: Exclude<Message, { role: 'model' }>) {
    const { role } = message;
    this.source =
      role === 'tool' ? { kind: 'result', call: message.call } : role === 'user' ? { kind: 'bare' } : CONTEXT;
  }

  passagesIn(slot: Slot): Passage[] {
    if (slot.isMedia) return [{ ...this.source, text: slot.text, isMedia: true, replace: (text) => slot.write(text) }];
    const pieces = this.cut(slot.text);
    if (!this.isAmongFiles && this.source.kind === 'said' && pieces.at(-1)?.text) this.source = { kind: 'bare' };
    return pieces.flatMap((piece) => {
      const text = piece.text.trim();
      const replace = (instead: string) => {
        piece.text = piece.text.replace(text, () => instead);
        slot.write(pieces.map((one) => one.text).join(''));
      };
      const source = piece.source.kind === 'bare' && QWENS_OWN.test(text) ? CONTEXT : piece.source;
      return text ? [{ ...source, text, replace }] : [];
    });
  }

  private cut(text: string): { text: string; source: Source }[] {
    const isMark = ONLY_HEADING.test(text);
    if (this.message.role === 'tool' || (this.isAmongFiles && this.hasOwnParts && !isMark))
      return [{ text, source: this.source }];
    this.hasOwnParts = isMark || text.trim() === START_OF_FILES;
    const pieces = [];
    for (let from = 0; ;) {
      const marks = this.message.role === 'setup' ? IN_SETUP : this.isAmongFiles ? AMONG_FILES : IN_MESSAGE;
      marks.lastIndex = from;
      const mark = marks.exec(text);
      pieces.push({ text: text.slice(from, mark?.index), source: this.source });
      if (!mark) return pieces;
      pieces.push({ text: mark[0], source: sourceOfBlock(mark.groups ?? {}) });
      this.follow(mark.groups ?? {});
      from = mark.index + mark[0].length;
    }
  }

  private follow({ files, file, resource, end, steering, reminder, query }: Found): void {
    this.isAmongFiles = !end && Boolean(files ?? file ?? resource);
    if (files) this.source = resultOf('read_file');
    else if (file) this.source = fileAt(file);
    else if (resource) this.source = resultOf('read_mcp_resource', { uri: resource });
    else if (steering || reminder?.includes('This is a side question from the user')) this.source = { kind: 'said' };
    else if (query) this.source = { kind: 'bare', isQuery: true };
    else if (end) this.source = { kind: 'bare' };
  }
}

/** All texts of a request but the model's own. */
export function passagesOf({ messages }: ModelRequest): Passage[] {
  const latest = messages.findLastIndex(({ role }) => role === 'model');
  const words = JSON.stringify(messages[latest] ?? '', (key, value: unknown) =>
    key === 'cache_control' ? undefined : value,
  );
  const occasion = createHash('sha256').update(words).digest('base64url').slice(0, 12);
  return messages.flatMap((message, index) => {
    if (message.role === 'model') return [];
    const cutter = new Cutter(message);
    const passages = message.slots.flatMap((slot) => cutter.passagesIn(slot));
    const isQuery = passages.some((passage) => passage.isQuery);
    if (index > latest && message.role !== 'setup')
      for (const one of passages) Object.assign(one, { occasion, isQuery });
    return passages;
  });
}

/** The start of a request's system prompt, which tells the conversation from a sub-agent or one of qwen's helpers. */
export const speakerOf = ([first]: Passage[]) => first?.text.slice(0, 100) ?? '';
/** qwen asks for a step's label, from the start of its results, while the conversation's request with them is made. */
export const labelsStep = (speaker: string) => speaker.startsWith('Write a short summary label');
export const isStockSpeaker = (speaker: string) => speaker.startsWith('You are Qwen Code');
export const namesAgents = ({ call }: Passage) => /^(agent|list_agents|send_message|task_stop)$/.test(call?.tool ?? '');
