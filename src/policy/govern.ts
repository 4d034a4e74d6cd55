import type { Surroundings } from '../base/environment.ts';
import { limitsOf } from '../base/limits.ts';
import { required } from '../bridge/bridge.ts';
import type { Ledger } from '../bridge/ledger.ts';
import type { RemoteSession } from '../omnigent/sessions/remote.ts';
import type { Dialect } from '../qwen/dialects/dialect.ts';
import { mayHookAsk } from '../qwen/hooks/others.ts';
import { Gate } from './gate.ts';
import { judgeJoiningPrompts } from './joining-prompts.ts';
import { RequestGate } from './outgoing/request-gate.ts';
import { Tripwire } from './tripwire.ts';

interface Parts {
  ledger: Ledger;
  remote: RemoteSession;
  qwen: {
    dialect: Dialect;
    catchUp(): Promise<void>;
    process: { stop(reason: 'ungoverned', message: string): Promise<void> };
  };
  /** Where qwen works now. */
  surroundings: () => Surroundings;
  log: { problem(doing: string, error: unknown): void };
}

export interface Policy {
  gate: Gate;
  requests: RequestGate;
}

/** Puts the launch under its policy: a gate for its hooks, one for its requests to the model, and the tripwire. */
export function governQwen({ ledger, remote, qwen, surroundings, log }: Parts): Policy {
  const { bridge } = ledger;
  const { policy: mode, tripwire: hasTripwire } = required(bridge.launch);
  const atStart = { ...surroundings(), workspace: required(bridge.session).workspace };
  const problem = (doing: string) => (error: unknown) => log.problem(doing, error);

  const endQwen = (message: string) => void qwen.process.stop('ungoverned', message).catch(problem('ending qwen'));
  const tripwire = hasTripwire ? new Tripwire(ledger, endQwen, () => qwen.catchUp()) : undefined;
  const gate = new Gate({
    ledger,
    remote,
    mode,
    surroundings,
    limits: limitsOf(atStart.env),
    dialect: qwen.dialect,
    mayHookAsk: () => mayHookAsk(qwen.dialect, atStart),
    problem(error, unrecorded) {
      log.problem('journaling a verdict', error);
      for (const event of unrecorded) tripwire?.note(event);
    },
  });
  judgeJoiningPrompts(ledger, gate, problem('judging a message'));
  return {
    gate,
    requests: new RequestGate({ ledger, remote, mode, surroundings, gate, problem: problem('keeping a verdict') }),
  };
}
