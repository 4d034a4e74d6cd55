// A run of one turn is a guest of its session. A qwen that was started for guests ends when the last has its answer.
import { closeSync, openSync } from 'node:fs';
import { createLifeline } from '../../base/process/supervisor.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import type { Caller } from '../caller.ts';
import type { Launched, LaunchRequest } from './request.ts';

/** Call within the step that started or joined the session, so that it cannot end in between. */
export async function entered(
  bridge: Bridge,
  how: Launched['how'],
  { isOneTurn }: LaunchRequest,
  { env }: Caller,
): Promise<Launched> {
  if (!isOneTurn || !bridge.launch.read()?.for_guests) return { bridge, how };
  await createLifeline(bridge.guests, env);
  let seat: number | undefined = openSync(bridge.guests, 'r+');
  function giveUpSeat() {
    if (seat !== undefined) closeSync(seat);
    seat = undefined;
  }
  return { bridge, how, giveUpSeat };
}
