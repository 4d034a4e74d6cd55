import { rmSync, writeFileSync } from 'node:fs';
import { pollFor } from '../../base/timing.ts';
import type { Route } from '../../bridge/control-socket.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import { explainDeclines } from '../../core/consent/objections.ts';
import { mayJoin, waitingToJoin } from '../../core/queue/joining.ts';
import { batchReply, readBatch } from '../../qwen/hooks/batch.ts';
import { endOfTurn } from '../../qwen/hooks/replies.ts';
import { launchFiles } from '../../qwen/launch-files.ts';
import type { QwenSide } from '../qwen-side.ts';
import type { BudgetKeeper } from '../budget-keeper.ts';

/** A message whose verdict takes longer joins at a later step. */
const VERDICT_WITHIN_MS = 3000;

/** hook.sh calls between two steps only while this file is there, so that other steps do not wait for us. */
function markWhileWanted(ledger: Ledger, isBudgeted: () => boolean): void {
  const { state, bridge } = ledger;
  const { stepWanted } = launchFiles(bridge);
  let isMarked: boolean | undefined;
  const mark = () => {
    const isWanted = isBudgeted() || state.objections.length > 0 || waitingToJoin(state).length > 0;
    if (isWanted === isMarked) return;
    if (isWanted) writeFileSync(stepWanted, '');
    else rmSync(stepWanted, { force: true });
    isMarked = isWanted;
  };
  ledger.on('recorded', mark);
  mark();
}

/** Where hook.sh reports the end of a step. Messages join the turn here, and the model hears why calls were declined. */
export function stepRoute(ledger: Ledger, qwen: QwenSide, budget?: BudgetKeeper): Route {
  const { state } = ledger;
  const stepBudget = () => (qwen.dialect.stepHook === 'batch' ? budget : undefined);
  markWhileWanted(ledger, () => stepBudget() !== undefined);
  return async (body) => {
    await qwen.catchUp();
    const batch = readBatch(body, state);
    if (!batch) return {};
    const explanation = explainDeclines(state, batch);
    const goesOn = explanation !== undefined || batch.calls.some(({ isCancelled }) => !isCancelled);
    const refusal = goesOn ? await stepBudget()?.admitStep(batch.agent_id) : undefined;
    if (refusal && 'reason' in refusal) return endOfTurn(refusal.reason);
    if (goesOn && !batch.agent_id) {
      await pollFor(() => waitingToJoin(state).every(mayJoin) || state.asks.length > 0, {
        timeoutMs: VERDICT_WITHIN_MS,
      });
      if (qwen.dialect.joinsTurn) await qwen.joiner.join();
    }
    return batchReply(explanation);
  };
}
