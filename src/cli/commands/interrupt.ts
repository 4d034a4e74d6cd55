import { callDaemon } from '../daemon-call.ts';
import { Deadline, type TimeoutOption } from '../deadline.ts';
import { requireLocal } from '../lookup.ts';
import { note, printJson, type JsonOption } from '../output.ts';
import { viewOf } from '../view.ts';

export async function run(id: string, { json, timeout }: JsonOption & TimeoutOption): Promise<void> {
  const bridge = requireLocal(id);
  const interrupted = await callDaemon(bridge, { type: 'interrupt' }, new Deadline(timeout));
  note(interrupted ? 'Interrupted the turn.' : 'No turn was running.');
  if (json) printJson({ session_id: viewOf(bridge).id, interrupted });
}
