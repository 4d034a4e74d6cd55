import { pollFor } from '../../base/timing.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import type { Caller } from '../caller.ts';
import { takeStep } from '../life.ts';
import { hasEnded, viewOf, type SessionView } from '../view.ts';
import { isCutOff } from './delivery.ts';

/** How long the caller is kept waiting for a server that does answer. */
const DELIVERY_WAIT_MS = 5000;

/** Ends qwen, then resolves as `finishSession` does. Stopping a session that has ended changes nothing. */
export const stopSession = (bridge: Bridge, caller: Caller) => endBy('stop', bridge, caller);

/** For a session whose qwen has left. Resolves once its end is journaled, and delivered unless the server is away. */
export const finishSession = (bridge: Bridge, caller: Caller) => endBy('settle', bridge, caller);

async function endBy(step: 'stop' | 'settle', bridge: Bridge, caller: Caller): Promise<SessionView> {
  const ended = await takeStep<typeof step, SessionView>(bridge, step, { none: () => viewOf(bridge) }, caller);
  // Another command may start or delete the session meanwhile.
  const isPast = () => !hasEnded(bridge) || !bridge.daemon.isAlive() || isCutOff(bridge);
  await pollFor(isPast, { timeoutMs: DELIVERY_WAIT_MS });
  return hasEnded(bridge) ? viewOf(bridge) : ended;
}
