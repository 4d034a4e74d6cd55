import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { sizeOf } from '../../base/files.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import { readLines } from '../../bridge/lines.ts';
import { inFlight } from '../../core/queue/queue.ts';
import type { Tui } from '../tui/tui.ts';
import { translateRecord } from '../read/recording.ts';

const TAIL_BYTES = 1024 * 1024;
/** By then our own recording would have the prompt, if it were ours. */
const RECORDED_WITHIN_MS = 1500;

const opening = (text: string) => text.replaceAll(/\s/g, '').slice(0, 200);

function promptsIn(recording: string): { at: number; text: string }[] {
  return [...readLines(recording, Math.max(0, sizeOf(recording) - TAIL_BYTES))].flatMap(({ text }) => {
    const { at = 0, seen } = translateRecord(text) ?? {};
    return seen?.kind === 'recorded_prompt' && seen.how === 'plain' ? [{ at, text: opening(seen.text) }] : [];
  });
}

/**
 * Follows qwen into another chat, as after /clear, which only a hook would announce. Other qwens record in
 * the same folder, so the sign is a prompt on our screen that another recording has and ours has not.
 */
export class ChatFinder {
  private readonly judged = new Map<string, number>();

  constructor(
    private readonly ledger: Ledger,
    private readonly tui: Tui,
  ) {}

  async follow(): Promise<void> {
    const { state } = this.ledger;
    const ours = state.chat.recording;
    if (!ours || !existsSync(dirname(ours))) return;
    const since = Math.max(state.readyAt, statSync(ours, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    for (const name of readdirSync(dirname(ours)).filter((name) => name.endsWith('.jsonl'))) {
      const recording = join(dirname(ours), name);
      const changedAt = statSync(recording, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (changedAt <= Math.max(since, this.judged.get(name) ?? 0)) continue;
      const prompts = promptsIn(recording).filter(({ at }) => at > since);
      const [first, last] = [prompts[0], prompts.at(-1)];
      if (first && Date.now() - first.at < RECORDED_WITHIN_MS) continue;
      this.judged.set(name, changedAt);
      if (!first || !last || !(await this.isOnOurScreen(last.text, ours)) || state.turn) continue;
      const cause = statSync(recording).birthtimeMs < since ? 'resume' : 'clear';
      const chat = { type: 'chat', cause, chat_id: basename(name, '.jsonl'), recording, qwen_pid: 0 } as const;
      return this.ledger.record([chat], { at: first.at });
    }
  }

  private async isOnOurScreen(prompt: string, ours: string): Promise<boolean> {
    const shown = opening(await this.tui.sinceLastPrompt());
    const isNew = promptsIn(ours).at(-1)?.text !== prompt || inFlight(this.ledger.state) !== undefined;
    return isNew && shown.startsWith(prompt);
  }
}
