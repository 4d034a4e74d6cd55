import { randomUUID } from 'node:crypto';
import { sizeOf } from '../base/files.ts';
import type { Bridge } from '../bridge/bridge.ts';
import { readJournal } from '../bridge/journal.ts';
import { TurnWatch, type TurnReport } from '../session/turn-watch.ts';
import { callDaemon } from './daemon-call.ts';
import type { Deadline } from './deadline.ts';
import { note, print, printJson } from './output.ts';
import { isOver, requireLive, viewOf, type SessionView } from './view.ts';
import { HoldUps, type OnApprovalOption } from './waiting.ts';

export type Turn = TurnReport & { session_id: string; pending_approvals: SessionView['pending_approvals'] };

export const NEEDS_APPROVAL_EXIT_CODE = 5;

const ENDINGS: Record<Turn['outcome'], { exitCode: number; words?: string }> = {
  completed: { exitCode: 0 },
  failed: { exitCode: 1, words: 'The turn failed.' },
  denied: { exitCode: NEEDS_APPROVAL_EXIT_CODE, words: 'The turn was denied.' },
  needs_approval: {
    exitCode: NEEDS_APPROVAL_EXIT_CODE,
    words: 'The turn needs a person. `--on-approval wait` waits for one.',
  },
  interrupted: { exitCode: 130, words: 'The turn was interrupted.' },
};

/** Queues a message, and returns its id. */
export async function sendMessage(bridge: Bridge, text: string, deadline: Deadline): Promise<string> {
  const input_id = `script_${randomUUID()}`;
  await callDaemon(bridge, { type: 'send', input_id, text }, deadline);
  return input_id;
}

/** Sends a message and follows its own turn to the end. */
export async function runTurn(
  bridge: Bridge,
  text: string,
  onApproval: OnApprovalOption['onApproval'],
  deadline: Deadline,
): Promise<Turn> {
  let offset = sizeOf(bridge.journal);
  const watch = new TurnWatch(await sendMessage(bridge, text, deadline));
  const holdUps = new HoldUps(bridge, onApproval, deadline);
  const readOn = () => {
    for (const { events, end } of readJournal(bridge.journal, offset)) {
      for (const event of events) watch.see(event);
      offset = end;
    }
  };
  return deadline.until(async () => {
    // The status is read between two reads of the journal: it is then neither older than our turn nor newer than its end.
    readOn();
    const wasRunning = watch.isRunning;
    const session = viewOf(bridge);
    readOn();
    const report = (outcome: Turn['outcome']) => ({
      session_id: session.id,
      ...watch.result(outcome),
      pending_approvals: [],
    });
    if (watch.outcome) return report(watch.outcome);
    if (isOver(session.status)) requireLive(bridge);
    if (!(await holdUps.handle(session, wasRunning))) return undefined;
    return {
      ...report('needs_approval'),
      error: `It waits for ${session.waiting_on}.`,
      pending_approvals: session.pending_approvals,
    };
  }, holdUps.awaited);
}

export function reportTurn(turn: Turn, asJson = false): void {
  const { exitCode, words } = ENDINGS[turn.outcome];
  process.exitCode = exitCode;
  if (asJson) printJson(turn);
  else if (turn.text) print(turn.text);
  for (const { tool, reason } of turn.denials) note(`Denied by policy (${tool}): ${reason}`);
  const isNews = turn.outcome !== 'needs_approval' && !turn.denials.some(({ reason }) => reason === turn.error);
  if (words) note(`omni-qwen: ${words}${turn.error && isNews ? ` ${turn.error}` : ''}`);
}
