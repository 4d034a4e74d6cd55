// Whether a session can be followed at all, and sent messages safely.
import { bareComposerOf, composerOf, type Screen } from '../tui/screen/screen.ts';
import { guardReport } from '../launch/guard-report.ts';
import type { Rig } from './rig.ts';
import { NEVER_ENDED, press, type Trial } from './trial.ts';

const [HELLO, REPLY] = ['Hello from the probe.', 'Hello from the model.'];
/** Four of qwen's polls of its input file. */
const READ_WITHIN_MS = 2000;

async function isTaken(rig: Rig): Promise<boolean> {
  return Boolean(await rig.until(({ busy }) => busy || rig.model.hasSeen(HELLO), READ_WITHIN_MS));
}

export const MESSAGE: Trial = {
  name: 'a message',
  abilities: ['message', 'turn_end'],
  async run(rig) {
    const { dialect, judge, model } = rig;
    const wasByFile = dialect.input === 'file';
    const events = await rig.turn(HELLO, [{ say: REPLY }], async () => {
      if (!wasByFile || (await isTaken(rig))) return;
      dialect.input = 'paste';
      await rig.send(HELLO, { say: REPLY });
    });
    const has = (type: string, text: string) =>
      rig.events.some((one) => one.type === type && 'text' in one && one.text === text);
    const announced = events?.some((event) => event.type === 'turn_ending' && event.outcome === 'completed');
    const { patches = [] } = guardReport(rig.ledger.bridge) ?? {};
    dialect.namesPrompt = judge.hasNamedPrompt;
    return {
      message: !model.hasSeen(HELLO)
        ? 'Neither the input file nor a paste brought it to the model.'
        : !(has('user_message', HELLO) && has('assistant_message', REPLY)) && "qwen's recording cannot be read.",
      turn_end: !events ? NEVER_ENDED : !announced && 'The Stop hook did not run.',
      guard: !patches.includes('hooks') && 'It does not see the hooks start.',
      usage: rig.state.usage.input_tokens === 0 && 'The recording had none.',
    };
  },
};

export const COMPOSER: Trial = {
  name: 'the composer',
  abilities: ['composer'],
  async run(rig) {
    const shows = async (keys: string[], test: (screen: Screen) => unknown) => {
      await press(rig, ...keys);
      return Boolean(await rig.until(test));
    };
    if (
      !(await shows(['x'], (screen) => composerOf(screen)?.draft === 'x')) ||
      !(await shows(['BSpace'], bareComposerOf))
    )
      return { composer: 'A draft is not seen.' };
    if (!(await shows(['!'], ({ kind }) => kind === 'shell')) || !(await shows(['Escape'], bareComposerOf)))
      return { composer: 'Shell mode is not seen.' };
    await rig.send('/theme');
    if (!(await rig.until(({ kind }) => kind === 'dialog'))) return { composer: 'A dialog is not seen.' };
    return { composer: !(await shows(['Escape'], bareComposerOf)) && 'The end of a dialog is not seen.' };
  },
};
