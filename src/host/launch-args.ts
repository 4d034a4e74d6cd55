import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as z from 'zod';
import { Failure } from '../base/failure.ts';
import { APPROVAL_MODES, type ApprovalMode, isApprovalMode, isWider } from '../core/modes.ts';
import { userConfigFile } from '../config/path.ts';
import { qwenHome } from '../qwen/history/folders.ts';
import { readSettings } from '../qwen/settings.ts';
import type { Snapshot } from '../wire/api.ts';
import type { HostSetting } from './setting.ts';

const QWENS_DEFAULT = 'auto';
const OwnMode = z.object({ tools: z.object({ approvalMode: z.enum(APPROVAL_MODES) }) });
const OPTIONS = {
  model: { type: 'string', short: 'm' },
  'approval-mode': { type: 'string' },
  yolo: { type: 'boolean', short: 'y' },
} as const;

/** Unless the user has said otherwise, the mode that their own qwen starts in. */
function widestMode({ widest_mode, env }: Pick<HostSetting, 'widest_mode' | 'env'>): ApprovalMode {
  const settings = readSettings(join(qwenHome('/', env), 'settings.json'));
  return widest_mode ?? OwnMode.safeParse(settings).data?.tools.approvalMode ?? QWENS_DEFAULT;
}

export const modesOf = (setting: HostSetting) => APPROVAL_MODES.filter((mode) => !isWider(mode, widestMode(setting)));

/** qwen's options for a session that the web starts. The server chooses a model and an approval mode, and nothing else. */
export function launchArgsOf(
  { model_override, terminal_launch_args: args }: Pick<Snapshot, 'model_override' | 'terminal_launch_args'>,
  setting: Pick<HostSetting, 'widest_mode' | 'env'>,
): string[] {
  const { values } = parseArgs({ args, options: OPTIONS, strict: false });
  const model = model_override ?? values.model;
  const modelArgs = typeof model === 'string' && model ? [`--model=${model}`] : [];
  const asked = values.yolo === true ? 'yolo' : values['approval-mode'];
  if (asked === undefined) return modelArgs;

  if (!isApprovalMode(asked))
    throw new Failure('usage', `qwen has no approval mode "${asked}".`, `Choose one of ${APPROVAL_MODES.join(', ')}.`);
  const widest = widestMode(setting);
  if (!isWider(asked, widest)) return [...modelArgs, `--approval-mode=${asked}`];
  const hint = `Choose a narrower one, or set host.widest_mode in ${userConfigFile(setting.env)}`;
  throw new Failure(
    'usage',
    `This host starts no session in a mode wider than ${widest}, and ${asked} was asked for.`,
    hint,
  );
}
