import type { Caller } from '../caller.ts';
import { notifyIfUndelivered } from '../end/delivery.ts';
import { newInputId, runTurn, type Turn, type TurnRequest } from '../steer/send.ts';
import { awaitReady } from './ready.ts';
import type { Launched } from './request.ts';
import { undoLaunch } from './undo.ts';

export type Listeners = Pick<TurnRequest, 'onEvent'> & { onReady?: () => void };

/** Runs one prompt in a session that was just launched. Whatever happens, it then lets go of the session. */
export async function runOneTurn(
  launched: Launched,
  { onReady, ...request }: TurnRequest & Listeners,
  caller: Caller,
): Promise<Turn> {
  await awaitReady(launched, caller);
  const inputId = newInputId();
  try {
    onReady?.();
    return await runTurn(launched.bridge, { ...request, inputId, gathersChildren: true }, caller);
  } finally {
    const ended = await undoLaunch(launched, caller, inputId);
    if (ended) notifyIfUndelivered(ended, caller);
  }
}
