import { writeFileSync } from 'node:fs';
import { limitsOf } from '../base/limits.ts';
import { required } from '../bridge/bridge.ts';
import type { Ledger } from '../bridge/ledger.ts';
import { Gate } from '../gate/gate.ts';
import { Tripwire } from '../gate/tripwire.ts';
import type { RemoteSession } from '../omnigent/sessions/remote.ts';
import { mayHookAsk } from '../qwen/hooks/others.ts';
import { launchFiles } from '../qwen/launch-files.ts';
import type { Log } from './log.ts';
import type { QwenSide } from './qwen-side.ts';

interface Parts {
  ledger: Ledger;
  remote: RemoteSession;
  qwen: QwenSide;
  log: Log;
}

/** Puts the launch under its policy: the gate that judges its calls, and the tripwire for one that gets past. */
export function governQwen({ ledger, remote, qwen, log }: Parts): Gate {
  const { bridge } = ledger;
  const launch = required(bridge.launch);
  const surroundings = { workspace: required(bridge.session).workspace, env: process.env };

  const endQwen = (message: string) =>
    void qwen.process.stop('ungoverned', message).catch((error: unknown) => log.problem('ending qwen', error));
  const tripwire = launch.tripwire ? new Tripwire(ledger, endQwen) : undefined;

  ledger.on('recorded', (events) => {
    const holdsPrompt = events.some(
      (one) => one.type === 'policy_verdict' && one.phase === 'prompt' && one.verdict === 'ask',
    );
    if (holdsPrompt) writeFileSync(launchFiles(bridge).promptHeld, '');
  });

  return new Gate({
    ledger,
    remote,
    limits: limitsOf(process.env),
    mode: launch.policy,
    dialect: qwen.dialect,
    mayHookAsk: () => mayHookAsk(qwen.dialect, surroundings),
    problem(error, unrecorded) {
      log.problem('journaling a verdict', error);
      for (const event of unrecorded) if (event.type === 'call_cleared') tripwire?.allow(event.call_id);
    },
  });
}
