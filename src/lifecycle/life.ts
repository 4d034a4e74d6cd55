// The one owner of a session's life. The command line, the host and the daemons all take their steps here.
import { withLock } from '../base/lock.ts';
import type { Bridge } from '../bridge/bridge.ts';
import { MOVES, type LastMoveOf, type Phase, type Step } from '../core/life.ts';
import { QwenProcess } from '../qwen/launch/process.ts';
import type { Caller } from './caller.ts';
import { awaitEnd, ensureDaemon } from './daemon.ts';
import { hasEnded } from './view.ts';
import { until } from './waits.ts';

async function phaseOf(bridge: Bridge, { env }: Caller): Promise<Phase> {
  if (!bridge.launch.read()) return 'absent';
  if (hasEnded(bridge)) return 'ended';
  const qwen = new QwenProcess(bridge, env);
  return (await qwen.isRunning()) && !qwen.stopRequest() ? 'running' : 'ending';
}

async function finish(bridge: Bridge, caller: Caller): Promise<void> {
  const qwen = new QwenProcess(bridge, caller.env);
  // Whoever asked for the stop may have been killed before qwen was told.
  if (await qwen.isRunning()) await qwen.close();
  await ensureDaemon(bridge, caller);
  await awaitEnd(bridge, caller);
}

/** Takes a step once no other is under way in any process, and resolves as its last move does. */
export function takeStep<S extends Step, T>(
  bridge: Bridge,
  step: S,
  moves: Record<LastMoveOf<S>, () => T | Promise<T>>,
  caller: Caller,
): Promise<T> {
  const work = async () => {
    for (;;) {
      const move = MOVES[step][await phaseOf(bridge, caller)];
      if (move === 'end') await new QwenProcess(bridge, caller.env).stop(step === 'delete' ? 'deleted' : 'stopped');
      else if (move === 'finish') await finish(bridge, caller);
      else return moves[move as LastMoveOf<S>]();
    }
  };
  // A step can take long, as when it probes a new qwen, so only the caller limits the wait.
  return withLock(bridge.dir, work, (attempt) => until(caller, 'another command on this session', attempt));
}
