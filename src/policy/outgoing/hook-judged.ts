import type { Decision, GateRequest } from '../../core/consent/decisions.ts';
import { withPlainPastes } from '../../qwen/read/prompt-words.ts';
import type { Passage } from '../../qwen/requests/passages.ts';

const KEPT = { prompts: 20, results: 200 };

interface JudgedResult {
  callId?: string;
  tool: string;
  text: string;
}

/** The lines of a passage that a hook has had judged, and the others. `whole` is all that the hook saw of a result. */
export interface Coverage {
  judged: string[];
  rest: string[];
  whole?: string;
}

/** qwen rewrites a prompt's @paths, and the blanks around them. */
const gist = (line: string) => line.replaceAll(/@\S+/g, '@').replaceAll(/\s/g, '');
const trimmed = (line: string) => line.trim();

/** What our hooks have let pass and the model has yet to get. qwen cuts and adds to it, so it is known by its lines. */
export class HookJudged {
  private prompts: string[] = [];
  private results: JudgedResult[] = [];

  notePrompt(text: string): void {
    this.prompts = [...this.prompts, text].slice(-KEPT.prompts);
  }

  /** A denial's reason is what the model will get as the call's result. */
  note({ moment, subject: { tool, input }, callId, result }: GateRequest, decision: Decision): void {
    const isJudged = 'reason' in decision || !decision.isUnjudged;
    if (moment === 'prompt')
      return isJudged && decision.action === 'pass' ? this.notePrompt(String(input.text)) : undefined;
    const text = decision.action === 'deny' ? decision.reason : moment === 'result' && isJudged ? result : undefined;
    if (text !== undefined) this.results = [...this.results, { callId, tool, text }].slice(-KEPT.results);
  }

  coverageOf({ kind, text, call }: Passage): Coverage {
    const isPrompt = kind === 'said' || kind === 'bare';
    const judged = isPrompt ? this.prompts : this.resultsFor({ kind, call }).map((result) => result.text);
    const formOf = isPrompt ? gist : trimmed;
    const known = new Set(judged.flatMap((one) => one.split('\n').map(formOf)));
    const lines = (isPrompt ? withPlainPastes(text) : text).split('\n');
    if (!lines.some((line) => line.trim() && known.has(formOf(line)))) return { judged: [], rest: lines };
    known.add('');
    return {
      judged: lines.filter((line) => known.has(formOf(line))),
      rest: lines.filter((line) => !known.has(formOf(line))),
      whole: isPrompt ? undefined : judged.join('\n'),
    };
  }

  /** Call once these have their verdicts. A provider may give a later call the same id. */
  forget(passages: Passage[]): void {
    const used = passages.flatMap((passage) => this.resultsFor(passage).filter(({ callId }) => callId));
    this.results = this.results.filter((result) => !used.includes(result));
  }

  /** qwen adds to an id that a provider repeats. Not every hook or format has one. */
  private resultsFor({ kind, call }: Pick<Passage, 'kind' | 'call'>): JudgedResult[] {
    if (kind !== 'result' || !call) return [];
    const { id, tool } = call;
    const isIts = ({ callId }: JudgedResult) => !id || !callId || id === callId || id.startsWith(`${callId}__`);
    return this.results.filter((result) => result.tool === tool && isIts(result));
  }
}
