import type { Deadline } from '../deadline.ts';
import { reportUndelivered } from '../lifecycle.ts';
import { runTurn, type Turn } from '../turn.ts';
import type { OnApprovalOption } from '../waiting.ts';
import { abandon, awaitReady } from './boot.ts';
import type { Launched } from './request.ts';

/** Runs a prompt in the session. Whatever happens, a session that was started for it is stopped. */
export async function runOneTurn(
  launched: Launched,
  text: string,
  { onApproval = 'fail' }: OnApprovalOption,
  deadline: Deadline,
): Promise<Turn> {
  await awaitReady(launched, deadline);
  try {
    return await runTurn(launched.bridge, text, onApproval, deadline);
  } finally {
    const ended = launched.started && (await abandon(launched));
    if (ended) reportUndelivered(ended);
  }
}
