import * as z from 'zod';
import { parseJson } from '../../base/files.ts';
import { ErrorBody, REFUSALS } from '../../wire/api.ts';
import type { RunnerEvent } from '../../wire/runner-events.ts';
import { Refusal } from '../refusal.ts';
import type { RunnerReply } from '../tunnels/runners.ts';
import type { Session } from './session.ts';

const Done = z.object({ text: z.string().optional(), note: z.string().optional() });

export const offline = ({ id }: Session, cause: string) =>
  new Refusal(502, 'runner_offline', `${cause} At a terminal, resume it with: omni-qwen --resume ${id}`);

/** Resolves to what the session's runner has to say, and rejects if it refuses. */
export const forward = async (session: Session, event: RunnerEvent) =>
  outcomeOf(session, await session.tellRunner(event));

export function outcomeOf(session: Session, reply: RunnerReply | undefined): object {
  if (!reply) throw offline(session, 'qwen is not connected.');
  if (reply.status >= 300)
    throw new Refusal(
      [409, 410].includes(reply.status) ? 409 : 502,
      reply.status === 410 ? REFUSALS.notSent : 'runner_refused',
      parseJson(ErrorBody, reply.body.toString()) ?? 'qwen refused it.',
    );
  return parseJson(Done, reply.body.toString()) ?? {};
}
