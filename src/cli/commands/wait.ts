import { Deadline, type TimeoutOption } from '../deadline.ts';
import { requireLocal } from '../lookup.ts';
import { print, printJson, type JsonOption } from '../output.ts';
import { NEEDS_APPROVAL_EXIT_CODE } from '../turn.ts';
import { isOver, viewOf } from '../view.ts';
import { HoldUps, type OnApprovalOption } from '../waiting.ts';

export async function run(
  id: string,
  { json, timeout, onApproval }: JsonOption & TimeoutOption & OnApprovalOption,
): Promise<void> {
  const bridge = requireLocal(id);
  const deadline = new Deadline(timeout).catchSignals('The session goes on.');
  const holdUps = new HoldUps(bridge, onApproval, deadline);
  const session = await deadline.until(async () => {
    const now = viewOf(bridge);
    return (now.status === 'idle' || isOver(now.status) || (await holdUps.handle(now, true))) && now;
  }, holdUps.awaited);

  if (json) printJson(session);
  else print(session.status);
  if (session.status === 'crashed') process.exitCode = 1;
  if (session.status === 'needs_input') process.exitCode = NEEDS_APPROVAL_EXIT_CODE;
}
