import { pollFor } from '../../base/timing.ts';
import type { Route } from '../../bridge/control-socket.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import type { RequestGate } from '../../policy/outgoing/request-gate.ts';
import type { RunningBuild } from '../../qwen/probe/running-build.ts';
import type { QwenSide } from '../qwen-side.ts';

/** Where the guard sends each request for the model. It asks again after a failure here, and sends nothing meanwhile. */
export function requestRoute({ state }: Ledger, qwen: QwenSide, build: RunningBuild, requests: RequestGate): Route {
  return async (body, _query, signal) => {
    // A qwen with a first prompt asks the model unbidden, whether or not it runs our hooks.
    await pollFor(() => state.ready && !build.isUnproved && !state.end, { signal });
    await qwen.catchUp();
    return requests.rule(body, signal);
  };
}
