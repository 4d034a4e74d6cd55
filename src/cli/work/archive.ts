import { archiveSession } from '../../lifecycle/finish/archive.ts';
import { requireLatest } from '../../lifecycle/naming.ts';
import { archivedWords } from '../../wire/finish.ts';
import { processCaller, type TimeoutOption } from '../caller.ts';
import { note, printJson, type JsonOption } from '../output.ts';

export async function run(
  id: string | undefined,
  options: JsonOption & TimeoutOption & { force?: boolean },
): Promise<void> {
  const caller = processCaller(options);
  const archived = await archiveSession(requireLatest(id, caller), { force: options.force }, caller);
  if (options.json) printJson(archived);
  else note(`${archivedWords(archived)} Resume it with: omni-qwen --resume ${archived.session_id}`);
}
