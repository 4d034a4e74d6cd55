import { commitWork } from '../../lifecycle/finish/finish.ts';
import { requireLatest } from '../../lifecycle/naming.ts';
import { processCaller } from '../caller.ts';
import { print, printJson, table, type JsonOption } from '../output.ts';

export async function run(id: string | undefined, { json, message }: JsonOption & { message?: string }): Promise<void> {
  const caller = processCaller();
  const made = await commitWork(requireLatest(id, caller), { message }, caller);
  if (json) return printJson(made);
  print(`Committed ${made.commit.slice(0, 8)} on ${made.branch ?? 'no branch'}: ${made.message.split('\n')[0]}`);
  if (made.files.length > 0) print(table(made.files.map(({ status, path }) => ['', status, path])));
}
