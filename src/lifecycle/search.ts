import { Bridge } from '../bridge/bridge.ts';
import type { JournalEvent } from '../core/events.ts';
import type { SessionView } from './view.ts';

function wordsOf(event: JournalEvent): unknown[] {
  const step = event.type === 'agent_step' ? event.step : event;
  return [
    'text' in step && step.text,
    'output' in step && step.output,
    ...(step.type === 'tool_call' ? Object.values(step.input) : []),
  ];
}

/** Whether each word is somewhere in the session's title, folder, branch or transcript, in any case. */
export function hasWords({ title, workspace, branch, bridge_dir }: SessionView, words: string): boolean {
  let missing = words.toLowerCase().split(/\s+/).filter(Boolean);
  const isCompletedBy = (texts: unknown[]) => {
    const found = texts
      .filter((text) => typeof text === 'string')
      .join('\n')
      .toLowerCase();
    missing = missing.filter((word) => !found.includes(word));
    return missing.length === 0;
  };
  if (isCompletedBy([title, workspace, branch])) return true;
  for (const events of new Bridge(bridge_dir).transcript()) if (isCompletedBy(events.flatMap(wordsOf))) return true;
  return false;
}
