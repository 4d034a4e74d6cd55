import { openSync } from 'node:fs';
import { BuiltIn } from '../../base/built-in.ts';
import { claimPort } from '../../base/built-in-launch.ts';
import { Failure } from '../../base/failure.ts';
import { withLock } from '../../base/lock.ts';
import { createLifeline } from '../../base/supervisor.ts';
import { loadRules } from '../../server/rules.ts';
import { startServer } from '../../server/server.ts';
import { shownLink } from '../link.ts';
import { note, print, printJson, type JsonOption } from '../output.ts';

export async function run({ json, port }: JsonOption & { port?: number }): Promise<void> {
  const builtIn = new BuiltIn();
  loadRules(builtIn.rules);
  const started = await withLock(builtIn.makeFolder(), async () => {
    if (builtIn.process.isAlive()) return false;
    await createLifeline(builtIn.process.lifeline);
    await startServer(builtIn, await claimPort(builtIn, port));
    openSync(builtIn.process.lifeline, 'r+');
    return true;
  });

  const server = builtIn.url ?? '';
  if (port && !server.endsWith(`:${port}`))
    throw new Failure('usage', `The built-in server runs already, at ${server}.`, 'Leave out --port.');
  note(started ? 'The built-in server runs until Ctrl+C.' : 'The built-in server is running already.');
  if (json) printJson({ url: server, started, rules: builtIn.rules });
  else print(await shownLink({ server, built_in: true, env_token_digest: null }));
  if (started) await new Promise(() => {});
}
