// The ways in which a session is steered from afar. It runs without any that fails.
import { readLines } from '../../bridge/lines.ts';
import { APPROVAL_MODES } from '../../core/modes.ts';
import { isBetweenSteps } from '../hooks/deciding.ts';
import { endOfTurn } from '../hooks/replies.ts';
import { translateRecord } from '../read/recording.ts';
import { modeOn } from '../tui/mode-watch.ts';
import { composerOf, idleComposerOf } from '../tui/screen/screen.ts';
import type { Rig } from './rig.ts';
import { press, touching, type Trial } from './trial.ts';

const [DRAFT, HALF, JOINING, CHOICE] = ['draft', 'Half a reply', 'A change of plan.', 'an answer of my own'];
const UNDONE_WITHIN_MS = 500;
const RECORDED_WITHIN_MS = 2000;

/** It comes before any dialog, after which some builds keep more of a draft. */
export const STOP: Trial = {
  name: 'a Stop',
  abilities: ['stop'],
  async run(rig) {
    const { dialect, model } = rig;
    const asked = model.asked.length;
    const showsDraft = (restMs?: number) => rig.until((screen) => composerOf(screen)?.draft === DRAFT, restMs);
    let hasStreamed = false;
    const events = await rig.turn('Talk.', [{ say: HALF, isEndless: true }], async () => {
      await rig.until(() => model.asked.length > asked);
      hasStreamed = Boolean(await rig.until(() => rig.streamed.includes(HALF)));
      await press(rig, '-l', DRAFT);
      await showsDraft();
      await press(rig, 'C-c');
    });
    if (idleComposerOf(await rig.tui.look())?.draft === DRAFT) dialect.draftAtStop = 'kept';
    else if (await press(rig, 'C-z').then(() => showsDraft(UNDONE_WITHIN_MS))) dialect.draftAtStop = 'undoable';
    await press(rig, 'C-u');
    await rig.until((screen) => composerOf(screen)?.hasDraft === false);
    const isRecorded = () =>
      [...readLines(rig.state.chat.recording ?? '', 0)].some(
        ({ text }) => text?.includes(HALF) && translateRecord(text)?.seen?.kind === 'reply',
      );
    dialect.recordsStoppedReply = Boolean(await rig.until(isRecorded, RECORDED_WITHIN_MS));
    dialect.billsStoppedCall = rig.events.some((event) => event.type === 'usage' && event.input_tokens === 0);
    return {
      streaming: !hasStreamed && 'The stream had no text.',
      stop: !events && 'Ctrl+C did not end the turn.',
      draft: dialect.draftAtStop === 'lost' && 'A draft is discarded, and typed again as the composer showed it.',
    };
  },
};

/** Runs a turn of one call, with `onStep` as the PostToolBatch hook. Resolves to the requests that the model got. */
async function oneStep(rig: Rig, onStep: Rig['onStep']): Promise<string[]> {
  const from = rig.model.asked.length;
  rig.onStep = onStep;
  await rig.turn('Take a step.', [touching('step')]);
  rig.onStep = undefined;
  return rig.model.asked.slice(from);
}

export const STEPS: Trial = {
  name: 'steering',
  abilities: ['steering', 'step_limit'],
  async run(rig) {
    const { dialect } = rig;
    const requests = await oneStep(rig, () => Promise.resolve(endOfTurn('Enough.')));
    dialect.stepHook = rig.judge.requests.some(isBetweenSteps) ? 'prompt' : 'batch';
    const ends = dialect.stepHook === 'prompt' || requests.length === 1;
    const [, next] = await oneStep(rig, async () => {
      await rig.send(JOINING);
      await rig.until((screen) => composerOf(screen)?.hasQueued, 2000);
      return {};
    });
    dialect.joinsTurn = dialect.input === 'file' && next?.includes(JOINING) === true;
    // A message that did not join has a turn of its own.
    if (!dialect.joinsTurn) await rig.until(({ busy }) => busy || rig.state.turn, 1000);
    await rig.until(({ busy }) => !busy && !rig.state.turn);
    return {
      steering: !dialect.joinsTurn && 'A message between two steps does not join the turn.',
      step_limit: !ends && 'No hook ends the turn there, so only its tool calls are refused.',
    };
  },
};

export const FORM: Trial = {
  name: 'a form',
  abilities: ['form'],
  async run(rig) {
    const options = ['One', 'Two'].map((label) => ({ label, description: label }));
    const questions = [{ question: 'Which?', header: 'Which', multiSelect: false, options }];
    await rig.turn('Ask.', [{ calls: [{ name: 'ask_user_question', args: { questions } }] }], async (isOver) => {
      await rig.until(({ kind }) => isOver() || kind === 'approval');
      const [dialog] = (await rig.tui.look()).dialogs;
      if (dialog) rig.tui.answer({ dialog: dialog.id, allowed: true, answers: [CHOICE] });
      else if (!isOver()) await press(rig, 'Escape');
    });
    return { form: !rig.model.hasSeen(CHOICE) && 'The answer did not reach the model.' };
  },
};

export const MODES: Trial = {
  name: 'the approval modes',
  abilities: ['modes'],
  async run(rig) {
    const start = APPROVAL_MODES.indexOf('default') + 1;
    for (const mode of [...APPROVAL_MODES.slice(start), ...APPROVAL_MODES.slice(0, start)]) {
      const before = modeOn(await rig.tui.look());
      await press(rig, 'BTab');
      const shown = await rig.until((screen) => modeOn(screen) !== before && modeOn(screen));
      if (shown !== mode) return { modes: `Shift+Tab did not lead to ${mode}.` };
    }
    rig.dialect.switchesMode = true;
    return {};
  },
};
