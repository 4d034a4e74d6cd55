import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { Failure, hasCode, isFailureCode } from '../base/failure.ts';
import { assertOwnFolder, parseJson } from '../base/files.ts';
import { required, type Bridge } from '../bridge/bridge.ts';
import { controlSocketIn } from '../bridge/sockets.ts';
import { CommandResult, type Command } from '../session/commands.ts';
import type { Deadline } from './deadline.ts';
import { requireLive } from './view.ts';

const Refused = z.object({ error: z.object({ code: z.string(), message: z.string(), hint: z.string() }) });

/** Has the session's daemon perform a command. A daemon that is restarting is waited for. */
export async function callDaemon(bridge: Bridge, command: Command, deadline: Deadline): Promise<boolean> {
  const attempt = async () => {
    requireLive(bridge);
    const reply = await deadline.race(post(required(bridge.launch).socket_dir, command), "the session's daemon");
    const refused = parseJson(Refused, reply)?.error;
    if (refused)
      throw new Failure(isFailureCode(refused.code) ? refused.code : 'internal', refused.message, refused.hint);
    return parseJson(CommandResult, reply);
  };
  return (await deadline.until(attempt, () => "the session's daemon")).done;
}

async function post(socketDir: string, command: Command): Promise<string | undefined> {
  try {
    assertOwnFolder(socketDir);
    const sent = request({ socketPath: controlSocketIn(socketDir), path: '/command', method: 'POST' }).end(
      JSON.stringify(command),
    );
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    return await text(response);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE', 'EAGAIN')) return undefined;
    throw error;
  }
}
