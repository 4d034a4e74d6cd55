import type { Ability } from '../dialects/abilities.ts';
import { SHELL_TOOL, type Call, type Reply } from './model.ts';
import type { Rig } from './rig.ts';

/** What happened in the place of each ability that a trial found lacking. */
export type Faults = Partial<Record<Ability, string | false | undefined>>;

/** One experiment on the rig's qwen. It also writes what it learns into the rig's dialect. */
export interface Trial {
  /** Shown as progress. */
  name: string;
  /** Those that count as failed if the trial cannot be finished. */
  abilities: Ability[];
  run(rig: Rig): Promise<Faults>;
}

export const NEVER_ENDED = 'The turn did not end.';

export const shell = (command: string): Call => ({ name: SHELL_TOOL, args: { command, is_background: false } });

/** A reply with one call for each name, which makes that file. */
export const touching = (...names: string[]): Reply => ({ calls: names.map((name) => shell(`touch ${name}`)) });

export const press = (rig: Rig, ...keys: string[]) => rig.tui.withKeyboard((keyboard) => keyboard.press(...keys));

/** A reply that has a sub-agent take the next replies, in the foreground. */
export const DELEGATING: Reply = {
  calls: [
    {
      name: 'agent',
      args: { description: 'Errand', prompt: 'Go on.', subagent_type: 'general-purpose', run_in_background: false },
    },
  ],
};

/** Answers the question that qwen raises next, by the first way that it takes. Resolves to what it showed. */
export async function answerNext(rig: Rig, allowed: boolean, isOver: () => boolean) {
  await rig.until(() => isOver() || rig.state.approvals.length > 0);
  const [approval] = rig.state.approvals;
  if (!approval) return { wasAsked: false, isRemote: false };
  const isSettled = () => rig.until(() => !rig.state.approvals.includes(approval));
  const dialog = await rig.until(({ dialogs }) => rig.dialect.input === 'file' || dialogs[0]);
  if (dialog === true) rig.confirm(approval.approval_id, allowed);
  else if (dialog) rig.tui.answer({ dialog: dialog.id, allowed });
  const isRemote = Boolean(await isSettled());
  if (!isRemote) await press(rig, allowed ? 'Enter' : 'Escape');
  return { wasAsked: true, isRemote };
}
