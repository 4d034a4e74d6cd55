import { parseArgs } from 'node:util';
import { Failure } from '../base/failure.ts';
import { userConfigFile } from '../config/path.ts';
import { APPROVAL_MODES, type ApprovalMode, isApprovalMode, isWider } from '../core/modes.ts';
import type { Profile } from '../lifecycle/profile.ts';
import { modeIn, withMode } from '../qwen/launch/choices.ts';
import { startingMode } from '../qwen/layers.ts';
import { MODE_LABEL, type Snapshot } from '../wire/api.ts';
import type { HostSetting } from './setting.ts';

type Limits = Pick<HostSetting, 'widest_mode' | 'env'>;

const OPTIONS = {
  model: { type: 'string', short: 'm' },
  'approval-mode': { type: 'string' },
  yolo: { type: 'boolean', short: 'y' },
} as const;

/** Unless the user has said otherwise, the mode that their own qwen starts in. */
function widestMode({ widest_mode, env }: Limits): ApprovalMode {
  return widest_mode ?? startingMode({ workspace: '/', env });
}

/** For a fork or a side chat, which the web starts like any new session. */
export function withinWidestMode(source: Profile, setting: Limits): Profile {
  const { qwen_args, workspace } = source;
  const [mode, widest] = [modeIn(qwen_args) ?? startingMode({ workspace, env: setting.env }), widestMode(setting)];
  return isWider(mode, widest) ? { ...source, qwen_args: withMode(qwen_args, widest) } : source;
}

export const modesOf = (setting: HostSetting) => APPROVAL_MODES.filter((mode) => !isWider(mode, widestMode(setting)));

/** qwen's options for a session that the web starts. The server chooses a model and an approval mode, and nothing else. */
export function launchArgsOf(
  {
    model_override,
    terminal_launch_args: args,
    labels,
  }: Pick<Snapshot, 'model_override' | 'terminal_launch_args' | 'labels'>,
  setting: Limits,
): string[] {
  const { values } = parseArgs({ args, options: OPTIONS, strict: false });
  const model = model_override ?? values.model;
  const modelArgs = typeof model === 'string' && model ? [`--model=${model}`] : [];
  const asked = values.yolo === true ? 'yolo' : values['approval-mode'];
  if (asked === undefined) return modelArgs;

  if (!isApprovalMode(asked))
    throw new Failure('usage', `qwen has no approval mode "${asked}".`, `Choose one of ${APPROVAL_MODES.join(', ')}.`);
  // It may have run elsewhere, and been switched there.
  const latest = labels?.[MODE_LABEL];
  const mode = isApprovalMode(latest) && isWider(asked, latest) ? latest : asked;
  const widest = widestMode(setting);
  if (!isWider(mode, widest)) return [...modelArgs, `--approval-mode=${mode}`];
  const hint = `Choose a narrower one, or set host.widest_mode in ${userConfigFile(setting.env)}`;
  throw new Failure(
    'usage',
    `This host starts no session in a mode wider than ${widest}, and ${mode} was asked for.`,
    hint,
  );
}
