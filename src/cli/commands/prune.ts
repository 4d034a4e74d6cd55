import { basename } from 'node:path';
import { withLock } from '../../base/lock.ts';
import { Bridge } from '../../bridge/bridge.ts';
import { hasEnded, isDelivered, removeSession } from '../lifecycle.ts';
import { note, print, printJson, type JsonOption } from '../output.ts';

/** Removes only our own folders. The server's transcript and qwen's recording stay, so the session still resumes by its id. */
export async function run({ json, dryRun }: JsonOption & { dryRun?: boolean }): Promise<void> {
  const removed: string[] = [];
  const undelivered: string[] = [];
  for (const bridge of Bridge.list()) {
    await withLock(bridge.dir, () => {
      if (!hasEnded(bridge)) return;
      if (!isDelivered(bridge)) return void undelivered.push(basename(bridge.dir));
      if (!dryRun) removeSession(bridge);
      removed.push(basename(bridge.dir));
    });
  }
  if (json) return printJson({ removed, undelivered });
  for (const id of removed) print(id);
  note(`Ended sessions ${dryRun ? 'to remove' : 'removed'}: ${removed.length}.`);
  if (undelivered.length > 0)
    note(`Kept, because the server lacks some of them: ${undelivered.length}. \`omni-qwen sync\` delivers them.`);
}
