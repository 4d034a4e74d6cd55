import { pollFor } from '../base/timing.ts';
import { formOf, type FormQuestion } from '../session/questions.ts';
import type { OpenApproval, SessionState } from '../session/state.ts';
import type { Tmux } from '../tmux/tmux.ts';

const REDRAW_WITHIN_MS = 5000;

const squeezed = (text: string) => text.replaceAll(/[\s█│]/g, '');

/** qwen's question dialog as it stands: the question's text, the option under the cursor, and the ticked ones. */
function readForm(lines: string[]) {
  const cursorAt = lines.findLastIndex((line) => /^\s*❯ (\[.\] )?\d\. /.test(line));
  if (cursorAt < 0 || lines.slice(cursorAt).some((line) => line.startsWith('─'))) return undefined;
  const firstAt = lines.slice(0, cursorAt + 1).findLastIndex((line) => /^\s*(❯ )?(\[.\] )?1\. /.test(line));
  const options = lines.slice(firstAt).join('\n');
  return {
    above: squeezed(lines.slice(0, firstAt).join('')),
    options: squeezed(options),
    cursor: Number(/\d/.exec(lines[cursorAt] ?? '')?.[0]),
    ticked: [...options.matchAll(/\[✓\] (\d)\. /g)].map(([, digit]) => Number(digit)),
  };
}
type Form = NonNullable<ReturnType<typeof readForm>>;

const shows =
  ({ question, options }: FormQuestion) =>
  (form: Form) =>
    form.above.endsWith(squeezed(question).slice(-200)) &&
    options.every(({ label }) => form.options.includes(squeezed(label)));

/**
 * Enters answers into qwen's question dialog, which takes them by keys alone. Each key goes only to
 * a screen that shows the question that it is meant for.
 */
export class FormFiller {
  terminalWait: string | null = null;
  private readonly tried = new Set<string>();

  constructor(
    private readonly state: SessionState,
    private readonly tmux: Tmux,
  ) {}

  async fill(): Promise<undefined> {
    // qwen shows its dialogs in the order in which it raised them.
    const [approval] = this.state.approvals;
    const form = approval?.answer?.allowed && formOf(approval);
    if (!form) return void (this.terminalWait = null);
    if (this.tried.has(approval.approval_id)) return;
    this.tried.add(approval.approval_id);
    const isDone = await this.enter(approval, form).then(
      () => true,
      () => false,
    );
    this.terminalWait =
      isDone || !this.state.approvals.includes(approval)
        ? null
        : 'the terminal, where the question still has to be answered';
  }

  private async enter(approval: OpenApproval, form: FormQuestion[]): Promise<void> {
    const see = async (expected: (form: Form) => boolean): Promise<Form> => {
      const look = async () => {
        const shown = readForm((await this.tmux.capture()).lines);
        if (this.state.approvals[0] !== approval) throw new Error('The question is over.');
        return shown && expected(shown) && shown;
      };
      const shown = await pollFor(look, { timeoutMs: REDRAW_WITHIN_MS, everyMs: 40 });
      if (!shown) throw new Error('The screen shows something else.');
      return shown;
    };
    for (const [index, question] of form.entries()) {
      const choices = approval.answer?.choices?.[index] ?? [];
      await this.answer(question, choices, (also) => see((shown) => shows(question)(shown) && also(shown)));
      const next = form[index + 1];
      if (!next || choices.every((choice) => question.options.some(({ label }) => label === choice))) continue;
      // qwen 0.24.4 takes Enter in the text field twice, and so skips the next question.
      const skipped = await see((shown) => !shows(question)(shown) && !shows(next)(shown)).catch(() => undefined);
      if (skipped) await this.tmux.press('Left');
    }
    if (form.length === 1) return;
    await see((shown) => shown.cursor === 1 && !form.some((question) => shows(question)(shown)));
    await this.tmux.press('Enter');
  }

  private async answer(
    question: FormQuestion,
    choices: string[],
    see: (also: (form: Form) => boolean) => Promise<Form>,
  ): Promise<void> {
    const labels = question.options.map(({ label }) => label);
    const picked = choices.map((choice) => labels.indexOf(choice) + 1).filter(Boolean);
    const typed = choices
      .filter((choice) => !labels.includes(choice))
      .join(', ')
      .replaceAll(/\p{Cc}+/gu, ' ');
    const moveTo = async (option: number) => {
      await this.tmux.press(String(option));
      await see(({ cursor }) => cursor === option);
    };
    if (choices.length === 0) throw new Error('There is no answer.');
    // On the last option, digits are typed into its text field. Somebody is using the dialog then.
    const { ticked } = await see(({ cursor }) => cursor <= labels.length);
    if (!question.multiSelect && !typed) return this.tmux.press(String(picked[0]));

    for (let option = 1; question.multiSelect && option <= labels.length; option++) {
      if (picked.includes(option) === ticked.includes(option)) continue;
      await moveTo(option);
      await this.tmux.press('Space');
      await see((form) => form.ticked.includes(option) === picked.includes(option));
    }
    if (typed) {
      await moveTo(labels.length + 1);
      const { options: before } = await see(() => true);
      await this.tmux.press('-l', '--', typed);
      await see(({ options }) => options !== before && options.includes(squeezed(typed).slice(-8)));
    }
    await this.tmux.press('Enter');
  }
}
