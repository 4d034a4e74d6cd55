import type { Ledger } from '../../bridge/ledger.ts';
import type { Adapter } from '../adapter.ts';
import { QwenProcess } from '../process.ts';
import { withoutFiles } from '../prompt-words.ts';
import { pasteLostDraft } from './lost-draft.ts';

export function oldAdapter(ledger: Ledger): Adapter {
  const { state } = ledger;
  let stoppedTurn: number | undefined;
  ledger.on('recorded', (events) => {
    if (events.some(({ type }) => type === 'interrupt')) stoppedTurn = state.turn?.id;
  });
  return {
    afterStopKeys: (before) => pasteLostDraft(new QwenProcess(ledger.bridge).tmux, before),
    // qwen 0.15.10 never tells the submitted words, and 0.21.2 only some. Within a turn, a prompt is steering.
    amendHook(hook) {
      const { submitted_prompt, prompt } = hook.payload;
      if (submitted_prompt || !prompt || state.turn) return hook;
      return { ...hook, payload: { ...hook.payload, submitted_prompt: withoutFiles(prompt) } };
    },
    // They record a call that was cut short as a response without tokens, like any of a provider that counts none.
    amend(seen) {
      const isEmpty = seen.kind === 'fact' && seen.event.type === 'usage' && seen.event.input_tokens === 0;
      const isCutShort = isEmpty && (state.usage.input_tokens > 0 || state.turn?.id === stoppedTurn);
      return isCutShort ? undefined : seen;
    },
  };
}
