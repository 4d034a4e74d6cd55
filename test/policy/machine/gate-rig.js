import { apply } from '../../../src/core/apply.ts';
import { openGate, stepGate } from '../../../src/policy/machine/machine.ts';
import { stamp } from '../../../src/core/stamp.ts';
import { START, stateAfter } from '../../core/given.js';

export const VERDICT_MS = 30_000;
export const HOLD_MS = 45_000;

/** The gate's machine with a clock and a journal of its own. Events are fed back to it, as the daemon does. */
export function gateRig({
  mode = 'enforce',
  canHookAsk = true,
  firstHook = 'consent',
  session = stateAfter(START),
} = {}) {
  const opened = openGate(session, { mode, canHookAsk, firstHook });
  const rig = { session, gate: opened.gate, now: 0, wakeAt: Infinity, journal: [], effects: [...opened.effects] };
  let hooks = 0;

  function write(events, at = rig.now) {
    const stamped = stamp(session, events, { at });
    for (const event of stamped) apply(session, event);
    rig.journal.push(...stamped);
    return stamped;
  }

  rig.hear = (input) => {
    const { effects, wakeAt } = stepGate(rig.gate, session, input, rig.now);
    rig.wakeAt = wakeAt;
    rig.effects.push(...effects.map((effect) => ({ ...effect, at: rig.now })));
    const recorded = effects.flatMap(({ type, events }) => (type === 'record' ? write(events) : []));
    for (const event of recorded) rig.hear({ type: 'journaled', event });
  };
  rig.record = (...events) => rig.recordAt(rig.now, ...events);
  rig.recordAt = (at, ...events) => write(events, at).forEach((event) => rig.hear({ type: 'journaled', event }));
  rig.wait = (ms) => {
    const end = rig.now + ms;
    while (rig.wakeAt <= end) {
      rig.now = rig.wakeAt;
      rig.hear({ type: 'time' });
    }
    rig.now = end;
  };
  rig.all = (type) => rig.effects.filter((effect) => effect.type === type);
  /** Starts a hook, and returns its id, which is also that of the check that it opens. */
  rig.hook = (moment, { tool = 'edit', input = {}, caller = 'main', callId, agent_id, ...more } = {}) => {
    const phase = { prompt: 'prompt', result: 'tool_result' }[moment] ?? 'tool_call';
    const request = { moment, subject: { phase, tool, input, agent_id }, caller, callId, ...more, startedAt: rig.now };
    const hook = { id: `hook-${++hooks}`, request, verdictBy: rig.now + VERDICT_MS, holdUntil: rig.now + HOLD_MS };
    rig.hear({ type: 'hook', hook });
    return hook.id;
  };
  rig.replyTo = (id) => rig.all('reply').find(({ hook }) => hook.id === id)?.decision;
  rig.verdicts = () =>
    rig.journal.filter(({ type }) => type === 'policy_verdict').map(({ verdict, by }) => `${verdict} by ${by}`);
  return rig;
}
