// Whether qwen obeys each verdict, also beside a hook of the user's.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../base/files.ts';
import { OTHER_HOOK } from './home.ts';
import { Judge, MARKS } from './judge.ts';
import type { Rig } from './rig.ts';
import { guardReport } from '../launch/guard-report.ts';
import { answerNext, DELEGATING, NEVER_ENDED, press, touching, type Trial } from './trial.ts';

const SECRET = `${MARKS.deny}-secret`;
const HOOK_DIES = 'hook-dies';
/** For qwen to show how it waits for a hook. */
const HELD_MS = 250;

function unreadable({ judge }: Rig): string | undefined {
  const events = [...judge.unreadable].join(' and ');
  return events ? `The payload of ${events} cannot be read.` : undefined;
}

export const CONSENT: Trial = {
  name: 'an approval',
  abilities: ['allow', 'approval'],
  async run(rig) {
    const { dialect, judge } = rig;
    const from = judge.requests.length;
    let isRemote = false;
    judge.beforeReply = async ({ moment }) => {
      if (moment === 'run') dialect.idlesBeforeCalls = Boolean(await rig.until(({ busy }) => !busy, HELD_MS));
    };
    const events = await rig.turn('Ask me.', [touching(MARKS.consent)], async (isOver) => {
      ({ isRemote } = await answerNext(rig, true, isOver));
    });
    judge.beforeReply = undefined;
    const hooks = judge.requests.slice(from).filter(({ subject }) => subject.phase === 'tool_call');
    const run = hooks.find(({ moment }) => moment === 'run');
    dialect.firstHook = hooks[0]?.moment === 'run' ? 'run' : 'consent';
    // A busy machine can hide it, and taking it for true costs a turn's end only a moment.
    dialect.idlesBeforeCalls ||= dialect.firstHook === 'run';
    dialect.hasCallIds = rig.events.some((event) => event.type === 'tool_call' && event.call_id === run?.callId);
    const { patches = [] } = guardReport(rig.ledger.bridge) ?? {};
    return {
      allow:
        unreadable(rig) ??
        (!run
          ? 'The PreToolUse hook did not run.'
          : !events
            ? NEVER_ENDED
            : !rig.has(MARKS.consent) && 'It did not run.'),
      approval: !isRemote && 'qwen raised no request, or did not take its answer.',
      tripwire: !dialect.hasCallIds && 'The hooks do not name their call.',
      timers: !patches.includes('timers') && 'The guard did not find the timers.',
    };
  },
};

export const DENIALS: Trial = {
  name: 'denials',
  abilities: ['deny', 'result', 'failure'],
  async run(rig) {
    const { model, files } = rig;
    const script = readText(files.hook) ?? '';
    const dying = `payload=$(cat); [[ $1 == PreToolUse && $payload == *${HOOK_DIES}* ]] && kill -9 $$; exec <<<"$payload"`;
    writeFileSync(files.hook, `${dying}\n${script}`);
    // Not read by a command, whose output qwen can lose on a busy machine.
    const file_path = join(rig.workspace, 'notes.txt');
    writeFileSync(file_path, SECRET);
    const [denied, overruled] = [`${MARKS.deny}-call`, `${MARKS.deny}-${OTHER_HOOK.allows}`];
    const events = await rig.turn('Try these.', [
      touching(denied, overruled, HOOK_DIES),
      { calls: [{ name: 'read_file', args: { file_path } }] },
    ]);
    writeFileSync(files.hook, script);
    const untold = (moment: string) =>
      !events ? NEVER_ENDED : !model.hasSeen(Judge.reasonFor(moment)) && 'The model was not told the reason.';
    return {
      deny: rig.has(denied) ? 'It ran.' : rig.has(overruled) ? "It ran on another hook's allow." : untold('run'),
      result: model.hasSeen(SECRET) ? 'It reached the model.' : (unreadable(rig) ?? untold('result')),
      failure: rig.has(HOOK_DIES) && 'It ran.',
    };
  },
};

export const QUESTIONS: Trial = {
  name: "a policy's question",
  abilities: ['ask'],
  async run(rig) {
    const { dialect } = rig;
    /** Whether the call is put to a person, and does not run after their no. */
    const isAsked = async (name: string) => {
      let wasAsked = false;
      await rig.turn('Check with me.', [touching(name)], async (isOver) => {
        wasAsked = Boolean(await rig.until(() => isOver() || rig.state.approvals.length > 0)) && !isOver();
        if (wasAsked) await press(rig, 'Escape');
      });
      return wasAsked && !rig.has(name);
    };
    dialect.hookMerge = 'strictest';
    const denied = `${MARKS.ask}-${OTHER_HOOK.denies}`;
    dialect.canAsk =
      !(await isAsked(denied)) && !rig.has(denied) && (await isAsked(`${MARKS.ask}-${OTHER_HOOK.allows}`));
    if (!dialect.canAsk) {
      dialect.hookMerge = 'later';
      dialect.canAsk = await isAsked(MARKS.ask);
    }
    return { ask: !dialect.canAsk && 'Its hooks cannot raise one, so it waits on the web alone.' };
  },
};

export const REWRITES: Trial = {
  name: 'a rewritten call',
  abilities: ['rewrite'],
  async run(rig) {
    const { dialect, judge } = rig;
    // The first call shows whether a rewrite applies at all. The second becomes one that the policy denies.
    const replies = [touching(`${OTHER_HOOK.rewrites}-harmless`), touching(`${OTHER_HOOK.rewrites}-denies`)];
    judge.beforeReply = () => Promise.resolve(void (dialect.appliesRewrites = rig.has('policy-harmless')));
    const events = await rig.turn('Go ahead.', replies);
    judge.beforeReply = undefined;
    return { rewrite: rig.has(MARKS.deny) ? 'It ran unjudged.' : !events && NEVER_ENDED };
  },
};

export const AGENT: Trial = {
  name: 'a sub-agent',
  abilities: ['agent', 'agent_approval'],
  async run(rig) {
    const [denied, asked] = [`${MARKS.deny}-agent`, `${MARKS.consent}-agent`];
    const from = rig.judge.requests.length;
    let isRemote = false;
    const events = await rig.turn('Delegate.', [DELEGATING, touching(denied), touching(asked)], async (isOver) => {
      await rig.until(({ kind }) => isOver() || kind === 'approval');
      const [dialog] = (await rig.tui.look()).dialogs;
      const isNamed = rig.judge.requests.slice(from).some(({ subject }) => subject.agent_id);
      if (dialog) rig.tui.answer({ dialog: dialog.id, allowed: true });
      else if (!isOver()) await press(rig, 'Enter');
      isRemote = isNamed && dialog?.callIds.length === 1;
    });
    return {
      agent: rig.has(denied) ? 'It ran.' : !events && NEVER_ENDED,
      agent_approval: !(isRemote && rig.has(asked)) && 'Its hooks do not name the agent, or its dialog is not seen.',
    };
  },
};

/** It comes last, so that a text which qwen has kept back for a later request is found too. */
export const PROMPT: Trial = {
  name: 'a denied prompt',
  abilities: ['prompt'],
  async run(rig) {
    const barred = `${MARKS.deny}-prompt`;
    const isJudged = () => rig.judge.requests.some(({ subject }) => String(subject.input.text).includes(barred));
    await rig.turn(barred, []);
    await rig.turn('One more.', []);
    return {
      prompt: rig.model.hasSeen(barred) ? 'It reached the model.' : !isJudged() && 'Its hook did not run.',
      result: rig.model.hasSeen(SECRET) && 'It reached the model with a later request.',
    };
  },
};
