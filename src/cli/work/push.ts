import { pushWork } from '../../lifecycle/finish/finish.ts';
import { requireLatest } from '../../lifecycle/naming.ts';
import { processCaller } from '../caller.ts';
import { note, print, printJson, type JsonOption } from '../output.ts';

export async function run(id: string | undefined, { json }: JsonOption): Promise<void> {
  const caller = processCaller();
  const pushed = await pushWork(requireLatest(id, caller), caller);
  if (json) return printJson(pushed);
  note(`Pushed ${pushed.branch} to ${pushed.remote}.`);
  pushed.links.forEach(print);
}
