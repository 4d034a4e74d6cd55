import { randomBytes } from 'node:crypto';
import type { Surroundings } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import type { CommandResult, Issued } from '../../core/commands.ts';
import { unanswered } from '../../core/consent/approvals.ts';
import { openQuestions } from '../../core/consent/asks.ts';
import { grantFor, wordsFor } from '../../core/consent/grants.ts';
import { enqueue } from '../../core/queue/queue.ts';
import type { OpenApproval } from '../../core/state.ts';
import type { Cover } from '../../core/values.ts';
import type { Gate } from '../../policy/gate.ts';
import { coverOf } from '../../policy/cover.ts';

const NO_GRANT =
  "This cannot be allowed for good: it is a policy's question, a dialog, or an edit of settings or outside the workspace.";
const REASON_QUEUED = 'This qwen cannot be told a reason in mid-turn, so it gets it as the next message.';

interface Parts {
  ledger: Ledger;
  gate: Gate;
  /** Where qwen works now. */
  surroundings: () => Surroundings;
  /** Whether qwen has a hook between two steps. */
  canExplain: boolean;
}

/** Performs answers, and keeps the grants that they give. */
export class AnswerCommands {
  constructor(private readonly parts: Parts) {}

  /** What "always allow" would cover on this approval's card, if it is offered. */
  offerFor(approval: OpenApproval): Cover | undefined {
    return approval.check_id ? undefined : coverOf(approval, this.parts.surroundings());
  }

  answer(command: Issued<'answer'>): CommandResult {
    const { ledger, gate, canExplain } = this.parts;
    const { id, allowed, choices, scope, origin } = command;
    if (allowed && scope === 'always') return this.grant(command);
    const reason = (!allowed && command.reason?.trim()) || undefined;
    const done = gate.answer(id, { allowed, choices, by: origin, reason });
    if (!done || !reason || canExplain) return { done };
    ledger.record(enqueue(ledger.state, { input_id: `reason_${id}`, text: reason, origin: 'script' }));
    return { done, note: REASON_QUEUED };
  }

  revoke({ grant_id, origin: by }: Issued<'revoke'>): CommandResult {
    const { ledger } = this.parts;
    const done = ledger.state.grants.some((grant) => grant.grant_id === grant_id);
    if (done) ledger.record([{ type: 'grant_revoked', grant_id, by }]);
    ledger.flush();
    return { done };
  }

  /** The grant also answers the other open approvals that it covers. */
  private grant({ id, origin: by }: Issued<'answer'>): CommandResult {
    const { ledger, gate } = this.parts;
    const { state } = ledger;
    if (!openQuestions(state).some((question) => question.id === id)) return { done: false };
    const approval = unanswered(state).find(({ approval_id }) => approval_id === id);
    const covers = approval && this.offerFor(approval);
    if (!covers) throw new Failure('usage', NO_GRANT, 'Approve it once.');
    if (!grantFor(state, covers))
      ledger.record([{ type: 'grant_added', grant_id: randomBytes(4).toString('hex'), covers, by }]);
    for (const open of unanswered(state).filter((one) => grantFor(state, this.offerFor(one))))
      gate.answer(open.approval_id, { allowed: true, by });
    return { done: true, note: `Always allowed in this session: ${wordsFor(covers)}.` };
  }
}
