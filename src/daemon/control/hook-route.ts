import { createHash } from 'node:crypto';
import type { Surroundings } from '../../base/environment.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import { opensDialog, PASS, type Decision, type GateRequest } from '../../core/consent/decisions.ts';
import { coverOf, questionOn } from '../../policy/cover.ts';
import { isBetweenSteps, momentOf, readGateRequest } from '../../qwen/hooks/deciding.ts';
import { rewriteNotice } from '../../qwen/hooks/rewritten.ts';
import { contextReply, hookReply } from '../../qwen/hooks/replies.ts';
import type { Route } from '../../bridge/control-socket.ts';
import type { BudgetKeeper } from '../budget-keeper.ts';
import type { TurnFiles } from '../files/turn-files.ts';
import type { UndoNews } from '../files/undo-news.ts';
import type { QwenSide } from '../qwen-side.ts';
import type { Gate } from '../../policy/gate.ts';
import type { RequestGate } from '../../policy/outgoing/request-gate.ts';
import { RESULT_TOOL, servedToolOf } from '../../wire/policy-names.ts';
import type { ServedTools } from '../tools.ts';

const digestOf = (payload: string) => createHash('sha256').update(payload).digest('hex').slice(0, 16);

const UNREADABLE: Decision = {
  action: 'deny',
  reason: 'Denied by policy: omni-qwen cannot read what qwen says of this. `omni-qwen doctor --probe` tells more.',
};

interface Parts {
  ledger: Ledger;
  qwen: QwenSide;
  gate: Gate;
  requests: RequestGate;
  surroundings: () => Surroundings;
  tools: ServedTools;
  /** Whether a policy or a budget is to hold. */
  isGoverned: boolean;
  budget?: BudgetKeeper;
  files: TurnFiles;
  undoNews: UndoNews;
}

/** Where hook.sh sends the hooks that decide. Any failure here makes it fall back to the policy mode. */
export function hookRoute(parts: Parts): Route {
  const { ledger, qwen, gate, requests, surroundings, tools, isGoverned, budget, files, undoNews } = parts;
  const { dialect } = qwen;

  /** Who is calling is judged by the journal, which must first know what qwen did before this hook. */
  async function read(body: string, startedAt: number): Promise<GateRequest | undefined> {
    const readNow = () => readGateRequest(body, ledger.state, Date.now() - startedAt);
    await qwen.catchUp();
    await qwen.untilProved();
    const request = readNow();
    if (!request || request.moment === 'result' || request.subject.agent_id) return request;
    await qwen.catchUpWithTurn();
    return readNow();
  }

  /** The call was counted and given its consent as the model gave it. The policy judges the change, here or at `run`. */
  async function decideRewritten(request: GateRequest): Promise<Decision> {
    if (request.moment === 'run' && !dialect.appliesRewrites) return PASS;
    ledger.record([rewriteNotice(request.subject)]);
    if (request.moment === 'consent' && dialect.firstHook === 'consent') return PASS;
    const decision = await gate.decide(request);
    return decision.action === 'waive' ? PASS : tools.amend(request, decision);
  }

  async function decide(request: GateRequest, body: string): Promise<Decision> {
    const { moment, caller, subject } = request;
    // As in qwen, handing in the result is no call that a budget counts.
    const isFree = servedToolOf(subject.tool) === RESULT_TOOL;
    const refusal = isFree ? undefined : await budget?.admit(request, digestOf(body));
    const cover = moment === 'consent' && caller !== 'background' ? coverOf(subject, surroundings()) : undefined;
    // Where no prompt hook precedes each step, one in mid-turn is for a single message.
    const sparesTurn = dialect.stepHook === 'batch' && caller === 'main' && request.turnAt === undefined;
    const decision =
      refusal ??
      (isBetweenSteps(request) ? PASS : tools.amend(request, await gate.decide({ ...request, cover, sparesTurn })));
    if (moment !== 'consent') qwen.agentDialogs.forget(request);
    if (!opensDialog(moment, decision, dialect.firstHook)) return decision;
    if (subject.agent_id && caller === 'background') qwen.agentDialogs.expect(request);
    if (caller === 'main') await qwen.modeKeys.beforeDialog();
    return decision;
  }

  return async (body, query) => {
    const request = await read(body, Date.now() - Number(query.get('waited')) * 1000);
    if (!request) return isGoverned ? hookReply(momentOf(query.get('event')) ?? 'run', UNREADABLE, dialect) : {};
    const { moment, subject, isRewritten } = request;
    const question = subject.phase === 'tool_call' ? questionOn(subject, surroundings()) : undefined;
    const asked = { ...request, question };
    const decision = await (isRewritten ? decideRewritten(asked) : decide(asked, body));
    requests.noteHook(request, decision);
    if (moment === 'run' && decision.action !== 'deny') await files.beforeCall(request);
    const startsTurn = decision.action === 'pass' && request.turnAt !== undefined;
    const context = startsTurn ? [budget?.recap(request), undoNews.forPrompt()].filter(Boolean).join('\n\n') : '';
    return context ? contextReply(context) : hookReply(moment, decision, dialect);
  };
}
