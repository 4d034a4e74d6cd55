import { Deadline, type TimeoutOption } from '../deadline.ts';
import { reportUndelivered, stopSession } from '../lifecycle.ts';
import { requireLocal } from '../lookup.ts';
import { note, printJson, type JsonOption } from '../output.ts';

export async function run(id: string, { json, timeout }: JsonOption & TimeoutOption): Promise<void> {
  const session = await stopSession(requireLocal(id), new Deadline(timeout));
  if (json) printJson(session);
  else note(`The session has ended. Resume it with: omni-qwen --resume ${session.id}`);
  reportUndelivered(session);
}
