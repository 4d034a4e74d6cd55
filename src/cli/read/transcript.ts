import { markdownOf } from '../../core/markdown.ts';
import { requireLocal } from '../../lifecycle/naming.ts';
import { processCaller } from '../caller.ts';
import { drained, jsonText, print, publicEvent, type JsonOption } from '../output.ts';

/** Written as it is read, so that its size costs no memory. */
export async function run(id: string | undefined, { json }: JsonOption): Promise<void> {
  const bridge = requireLocal(id, processCaller());
  let separator = '';
  if (json) process.stdout.write('[');
  for (const events of bridge.transcript()) {
    for (const event of events) {
      const markdown = markdownOf(event);
      if (markdown === undefined) continue;
      if (json) process.stdout.write(`${separator}${jsonText(publicEvent(event))}`);
      else print(`${markdown}\n`);
      separator = ',\n';
    }
    await drained();
  }
  if (json) process.stdout.write(']\n');
}
