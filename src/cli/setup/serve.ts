import { openSync } from 'node:fs';
import { BuiltIn } from '../../built-in/files.ts';
import { claimPort } from '../../built-in/launch.ts';
import { userInfo } from 'node:os';
import type { Env } from '../../base/environment.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { withLock } from '../../base/lock.ts';
import { createLifeline } from '../../base/process/supervisor.ts';
import { upgraded } from '../../base/process/upgrade.ts';
import { startServer } from '../../server/server.ts';
import { shownLink } from '../../omnigent/sessions/link.ts';
import { stopBuiltIn } from '../../lifecycle/end/built-in.ts';
import { checkRules } from '../../lifecycle/rules.ts';
import { processCaller } from '../caller.ts';
import { note, print, printJson, type JsonOption } from '../output.ts';

/** Undefined outside an SSH login. */
function forwardCommand(port: string, { SSH_CONNECTION = '' }: Env): string | undefined {
  const [, , address, sshPort] = SSH_CONNECTION.split(' ');
  const target = `${sshPort === '22' ? '' : `-p ${sshPort} `}${userInfo().username}@${address}`;
  return address && `ssh -N -L ${port}:127.0.0.1:${port} ${target}`;
}

export async function run({ json, port, stop }: JsonOption & { port?: number; stop?: boolean }): Promise<void> {
  const caller = processCaller();
  if (stop) {
    const stopped = await stopBuiltIn(caller);
    note(stopped ? 'The built-in server has ended.' : 'The built-in server was not running.');
    return json ? printJson({ stopped }) : undefined;
  }
  const builtIn = new BuiltIn(caller.env);
  // The page is where a person sees what the broken file holds up.
  await checkRules(caller).catch((error: unknown) => note(`${asFailure(error).message} ${asFailure(error).hint}`));
  const started = await withLock(builtIn.makeFolder(), async () => {
    if (builtIn.process.isAlive()) return false;
    await createLifeline(builtIn.process.lifeline, caller.env);
    const listener = await claimPort(builtIn, port);
    openSync(builtIn.process.lifeline, 'r+');
    await startServer(builtIn, listener, { isEnvGiven: true });
    return true;
  });

  const server = builtIn.url ?? '';
  if (port && !server.endsWith(`:${port}`))
    throw new Failure('usage', `The built-in server runs already, at ${server}.`, 'Leave out --port.');
  note(started ? 'The built-in server runs until Ctrl+C.' : 'The built-in server is running already.');
  if (json) printJson({ url: server, started, rules: builtIn.rules });
  else print(await shownLink({ server, built_in: true, env_token_digest: null }, caller));
  const forward = forwardCommand(new URL(server).port, caller.env);
  if (forward) note(`To open it on the machine that you came from, run this there: ${forward}`);
  if (!started) return;
  await upgraded('server');
  note('omni-qwen was upgraded. This server stays as it was until you press Ctrl+C and start it again.');
  await new Promise(() => {});
}
