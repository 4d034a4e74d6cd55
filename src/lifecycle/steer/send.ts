import { randomUUID } from 'node:crypto';
import { sizeOf } from '../../base/files.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import { readJournal } from '../../bridge/journal.ts';
import { TurnWatch, type TurnReport } from '../../core/turn/turn-watch.ts';
import type { Delivery } from '../../core/values.ts';
import type { Caller } from '../caller.ts';
import { isOver, requireLive, viewOf, type SessionView } from '../view.ts';
import { until } from '../waits.ts';
import { callDaemon } from './daemon-call.ts';
import { HoldUps, type OnApproval } from './hold-ups.ts';
import type { AgentStep, JournalEvent } from '../../core/events.ts';

export interface Turn extends TurnReport {
  session_id: string;
  pending_approvals: SessionView['pending_approvals'];
  /** Its calls and their results, also those of its sub-agents. */
  steps: CallStep[];
  /** Its id in the journal, and those of the turns that took in its children's answers. */
  turnIds: number[];
}
export type CallStep = Extract<AgentStep, { call_id: string }>;

export interface Message {
  text: string;
  delivery?: Delivery;
  inputId?: string;
}

export const newInputId = () => `script_${randomUUID()}`;

export interface TurnRequest extends Message {
  onApproval: OnApproval;
  /** Wait also for the children that the turn sets to work, and for what it makes of their answers. */
  gathersChildren?: boolean;
  /** Gets each event of the turn as it is read. */
  onEvent?: (event: JournalEvent) => void;
}

/** Resolves to the message's id once the daemon has queued it. */
export async function sendMessage(bridge: Bridge, message: Message, caller: Caller): Promise<string> {
  const { text, delivery, inputId: input_id = newInputId() } = message;
  await callDaemon(bridge, { type: 'send', input_id, text, delivery }, caller);
  return input_id;
}

/** Sends a message, and resolves to its own turn once that has ended or needs a person who is not waited for. */
export async function runTurn(
  bridge: Bridge,
  { onApproval, onEvent, gathersChildren, ...message }: TurnRequest,
  caller: Caller,
): Promise<Turn> {
  let offset = sizeOf(bridge.journal);
  const steps: CallStep[] = [];
  const turnIds = new Set<number>();
  const watch = new TurnWatch(
    await sendMessage(bridge, message, caller),
    (event) => {
      const step = event.type === 'agent_step' ? event.step : event;
      if (step.type === 'tool_call' || step.type === 'tool_result') steps.push(step);
      if (event.turn !== undefined) turnIds.add(event.turn);
      onEvent?.(event);
    },
    gathersChildren,
  );
  const holdUps = new HoldUps(bridge, onApproval, caller);
  const readOn = () => {
    for (const { events, end } of readJournal(bridge.journal, offset)) {
      for (const event of events) watch.see(event);
      offset = end;
    }
  };
  return until(caller, holdUps.awaited, async () => {
    // The status is read between two reads of the journal: it is then neither older than our turn nor newer than its end.
    readOn();
    const wasRunning = watch.isRunning;
    const session = viewOf(bridge);
    readOn();
    const report = (outcome: Turn['outcome']) => ({
      session_id: session.id,
      ...watch.result(outcome),
      pending_approvals: [],
      steps,
      turnIds: [...turnIds],
    });
    if (watch.outcome) return report(watch.outcome);
    if (isOver(session.status)) requireLive(bridge);
    const stuck = (await holdUps.handle(session, wasRunning))
      ? session
      : await holdUps.handleChildren([...watch.owing.values()]);
    return (
      stuck && {
        ...report('needs_approval'),
        error: `${stuck === session ? 'It' : `Its child ${stuck.id}`} waits for ${stuck.waiting_on}.`,
        pending_approvals: stuck.pending_approvals,
      }
    );
  });
}
