import { denial, MAX_JUDGED_CHARS } from '../../core/consent/decisions.ts';
import type { EventOf, Subject } from '../../core/events.ts';
import type { Call } from '../../qwen/requests/formats.ts';
import type { Passage } from '../../qwen/requests/passages.ts';
import { isSearch, linesOfSearch } from '../../qwen/requests/search.ts';
import { attachedNameOf } from '../../core/mentions.ts';
import { CONTEXT } from '../../wire/policy-names.ts';
import { newEvaluationId } from '../evaluation.ts';
import type { Gate } from '../gate.ts';
import { FileRules, type FileParts } from './files.ts';
import type { Coverage } from './hook-judged.ts';
import { keyOf, type Outcome, type Verdicts } from './verdicts.ts';

/** The parts of a long text overlap by this much, so that a cut hides nothing from a pattern. */
const OVERLAP_CHARS = 10_000;
/** A denied text of qwen's own is halved at most this often, in search of the paragraphs that are meant. */
const MOST_HALVINGS = 7;
const AT_ONCE = 6;

const OWN_CONTEXT: Call = { tool: CONTEXT, input: {} };
const wordsFor = (reason: string) => denial({ by: 'policy', reason }).reason;

export interface JudgeParts extends Omit<FileParts, 'evaluations'> {
  gate: Gate;
  verdicts: Verdicts;
  /** The files whose denial the user has been told of, each with its latest occasion. */
  toldFiles: Map<string, string | undefined>;
  record(verdict: EventOf<'policy_verdict'>): void;
}

/** Runs `work` on a few items at a time. */
export async function forEach<T>(items: T[], work: (item: T) => Promise<unknown>): Promise<void> {
  const left = items.values();
  const worker = async () => {
    for (const item of left) await work(item);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
}

/** Gets the verdicts on the new passages of one request. Each wait lasts until the server answers or `signal` aborts. */
export class Judge {
  private readonly files: FileRules;

  constructor(
    private readonly parts: JudgeParts,
    private readonly signal: AbortSignal,
  ) {
    this.files = new FileRules({ ...parts, evaluations: parts.gate.evaluations });
  }

  /** qwen's own texts are judged as one. A denial costs only the paragraphs that cause it, since qwen needs the rest. */
  async context(texts: string[]): Promise<Outcome[]> {
    const paragraphs = texts.map((text) => text.split('\n\n').map((words) => ({ words, instead: '' })));
    const reason = await this.narrowDown(paragraphs, 0);
    if (reason !== undefined) this.record(OWN_CONTEXT, reason);
    return paragraphs.map((all) => {
      const denied = all.filter(({ instead }) => instead);
      const kept = all.filter(({ instead }, index) => !instead || !all[index - 1]?.instead);
      return denied.length > 0 ? { instead: kept.map(({ words, instead }) => instead || words).join('\n\n') } : {};
    });
  }

  /** Any other passage. A template, which looks like a bare prompt, can hold files and the output of commands. */
  async passage(passage: Passage, coverage: Coverage): Promise<Outcome> {
    const { kind, call, isMedia } = passage;
    const rest = coverage.rest.join('\n');
    const withhold = (words: string | undefined): Outcome =>
      words === undefined
        ? {}
        : { instead: [...coverage.judged, words].join('\n').trim(), withheld: isMedia ? undefined : rest };
    if (kind === 'file' && call) return withhold(await this.file(call, passage));
    if (call) {
      const words = await this.result(call, rest, coverage.judged.length > 0);
      const found = isSearch(call) ? await this.search(call, passage.text, coverage, words) : undefined;
      return found ?? withhold(words);
    }
    if (!rest.trim()) return {};
    const words = (await this.prompt(rest)) ?? (kind === 'bare' ? await this.result(OWN_CONTEXT, rest) : undefined);
    return words === undefined ? {} : { ...withhold(words), isPrompt: true };
  }

  /** Marks the denied paragraphs among `texts`, and resolves to the reason if there are any. */
  private async narrowDown(
    texts: { words: string; instead: string }[][],
    halvings: number,
  ): Promise<string | undefined> {
    const all = texts.flat();
    const reason = await this.refusalOf(OWN_CONTEXT, all.map(({ words }) => words).join('\n\n'));
    if (reason === undefined) return undefined;
    const halves = <T>(list: T[]) => [list.slice(0, list.length >> 1), list.slice(list.length >> 1)];
    const inner =
      texts.length > 1
        ? halves(texts).map((half) => this.narrowDown(half, 0))
        : all.length > 1 && halvings < MOST_HALVINGS
          ? halves(all).map((half) => this.narrowDown([half], halvings + 1))
          : [];
    const isFoundWithin = (await Promise.all(inner)).some((found) => found !== undefined);
    if (!isFoundWithin) for (const paragraph of all) paragraph.instead = wordsFor(reason);
    return reason;
  }

  private async prompt(text: string): Promise<string | undefined> {
    const subject = { phase: 'prompt', tool: 'prompt', input: { text } } as const;
    const decision = await this.parts.gate.decideOutgoing(subject, this.signal);
    return 'reason' in decision ? decision.reason : undefined;
  }

  /** An attachment is judged as a file of that name in the workspace, since its place is only our choice. */
  private async file(given: Call, { text, isMedia, occasion }: Passage): Promise<string | undefined> {
    const path = attachedNameOf(String(given.input.file_path)) ?? String(given.input.file_path);
    const call = { ...given, input: { file_path: path } };
    const reason =
      (await this.files.refusalOf(path, this.signal)) ?? (isMedia ? undefined : await this.refusalOf(call, text));
    if (reason === undefined) return undefined;
    // A picture has a caption too, and qwen words both anew for a compression.
    const { toldFiles } = this.parts;
    if (!toldFiles.has(path) || (occasion && occasion !== toldFiles.get(path))) this.record(call, reason, [path]);
    toldFiles.set(path, occasion ?? toldFiles.get(path));
    return wordsFor(reason);
  }

  /** What qwen adds to a result after its hook is mostly the same few words, which are judged once. */
  private async result(call: Call, text: string, isAddition = false): Promise<string | undefined> {
    const key = isAddition && keyOf({ text, call: { tool: call.tool, input: { isAddition } } });
    if (!text.trim() || (key && this.parts.verdicts.find(key, { kind: 'context' }))) return undefined;
    const reason = await this.refusalOf(call, text);
    if (reason !== undefined || (call.id && !isAddition)) this.record(call, reason);
    if (reason === undefined && key) this.parts.verdicts.keep(key, {}, {});
    return reason === undefined ? undefined : wordsFor(reason);
  }

  /** Undefined if the model may have every file that was found. `words` stand for the lines that no hook has judged. */
  private async search(
    call: Call,
    text: string,
    { whole, judged }: Coverage,
    words?: string,
  ): Promise<Outcome | undefined> {
    const lines = linesOfSearch(whole ?? text, call, this.parts.surroundings().workspace);
    const folder = typeof call.input.path === 'string' ? call.input.path : '.';
    const refused = new Map<string | undefined, string>();
    await forEach([...new Set(lines.flatMap(({ file }) => file ?? []))], async (file) => {
      const reason = await this.files.refusalOfFound(file, folder, this.signal);
      if (reason !== undefined) refused.set(file, reason);
    });
    const files = [...refused.keys()].map(String).sort();
    const reason = refused.get(files[0]);
    if (reason === undefined) return undefined;
    this.record(call, reason, files);
    // A line that qwen has cut short is in neither list, and is left out.
    const allowed = new Set(lines.filter(({ file }) => !refused.has(file)).map(({ line }) => line));
    const kept = (words ? judged : text.split('\n')).filter((line) => allowed.has(line));
    const withheld = lines.filter(({ file }) => refused.has(file)).map(({ line }) => line.replace(/^.*?\d+: ?/, ''));
    const note = `The matches in ${files.length === 1 ? 'one file' : `${files.length} files`} are withheld. ${wordsFor(reason)}`;
    return { instead: [...kept, words ?? [], note].flat().join('\n'), withheld: withheld.join('\n') };
  }

  private async refusalOf({ tool, input }: Call, text: string): Promise<string | undefined> {
    const subject: Subject = { phase: 'tool_result', tool, input };
    for (let at = 0; at === 0 || at + OVERLAP_CHARS < text.length; at += MAX_JUDGED_CHARS - OVERLAP_CHARS) {
      const part = text.slice(at, at + MAX_JUDGED_CHARS);
      const { verdict, reason } = await this.parts.gate.evaluations.quietly(subject, part, this.signal);
      if (verdict !== 'allow') return reason;
    }
    return undefined;
  }

  private record({ id: call_id, tool }: Call, reason: string | undefined, files?: string[]): void {
    const verdict = reason === undefined ? 'allow' : 'deny';
    const about = { check_id: newEvaluationId(), phase: 'tool_result', tool, call_id, files } as const;
    this.parts.record({ type: 'policy_verdict', ...about, verdict, by: 'policy', reason: reason ?? '' });
  }
}
