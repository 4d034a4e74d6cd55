import type { Ledger } from '../../bridge/ledger.ts';
import { hookReply, readGateRequest } from '../../qwen/gate-hooks.ts';
import type { Route } from '../control.ts';
import type { QwenSide } from '../qwen-side.ts';
import type { Gate } from './gate.ts';

/** Where hook.sh sends the hooks that decide. Any failure here makes it fall back to the policy mode. */
export function hookRoute(ledger: Ledger, qwen: QwenSide, gate: Gate): Route {
  return async (body, query) => {
    // Who is calling is judged by the journal, which must first know what qwen did before this hook.
    await qwen.catchUp();
    const request = readGateRequest(body, ledger.state, Number(query.get('waited')) * 1000);
    if (!request) throw new Error('A hook sent a payload that omni-qwen cannot read');
    const decision = await gate.decide(request);
    qwen.agentDialogs.hookAnswered(request, decision);
    return hookReply(request.moment, decision);
  };
}
