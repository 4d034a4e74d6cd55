// From a profile and a request to what qwen is started with. Only what the caller names can make that wider.
import { Failure } from '../../base/failure.ts';
import { excerpt } from '../../base/text.ts';
import { isApprovalMode, isWider } from '../../core/modes.ts';
import { optionsOf, storableArgs, withoutOption } from '../../qwen/launch/args.ts';
import { modeIn, withMode } from '../../qwen/launch/choices.ts';
import { changedAddresses } from '../../qwen/launch/provider.ts';
import { startingMode, usualModels } from '../../qwen/layers.ts';
import { MODE_LABEL, type Snapshot } from '../../wire/api.ts';
import { notify, type Caller } from '../caller.ts';
import type { Profile } from '../profile.ts';
import { policyFor, type LaunchRequest } from '../start/request.ts';

const ADDRESS = 'openai-base-url';
/** These say which model gets the history, so other options do not replace them. */
const OF_THE_MODEL = ['model', 'auth-type', ADDRESS];

const has = (args: string[], name: string) => withoutOption(name, args).value !== undefined;

/** `args` are for this launch, and the two lists are to be stored. The caller's workspace must be the session's. */
export async function inherit(
  profile: Profile | undefined,
  snapshot: Snapshot,
  request: LaunchRequest,
  caller: Caller,
) {
  const given = storableArgs(request.args);
  const isMoving = profile !== undefined && (await movesProvider(profile, request, caller));
  const earlier = profile ? argsHere(profile, caller) : modeOnServer(snapshot, caller);
  const repeated = repeatedOf(earlier, request.args, isMoving, caller);
  const missing = profile?.withheld_args.filter((name) => !given.withheld.includes(name)) ?? [];
  const policy = request.policy ?? profile?.policy ?? (await policyFor(request, caller));

  const words = [
    ...unusualIn(repeated, caller),
    ...(!request.policy && profile && policy !== 'enforce' ? [`--policy=${policy}`] : []),
  ];
  if (words.length > 0)
    notify(caller, 'options_repeated', `qwen gets its earlier options again: ${excerpt(words.join(' '), 200)}`);
  if (missing.length > 0)
    notify(caller, 'options_withheld', `Not repeated, because secrets are not stored: ${missing.join(', ')}.`);
  return {
    policy,
    args: [...repeated, ...request.args],
    qwen_args: [...repeated, ...given.kept],
    withheld_args: [...missing.filter((name) => !(isMoving && name === `--${ADDRESS}`)), ...given.withheld],
  };
}

/** A wide mode was given for the session's own folder, and does not follow it to another. */
function argsHere({ qwen_args, workspace }: Profile, caller: Caller): string[] {
  const mode = modeIn(qwen_args);
  const isTooWide = mode && workspace !== caller.workspace && isWider(mode, startingMode(caller));
  return isTooWide ? withMode(qwen_args, undefined) : qwen_args;
}

/** A mode and a model that qwen would start with anyway need no mention. */
function unusualIn(args: string[], caller: Caller): string[] {
  const { value: model, rest } = withoutOption('model', args);
  const words = usualModels(caller).includes(model) ? rest : args;
  return modeIn(words) === startingMode(caller) ? withMode(words, undefined) : words;
}

/** Of a session that this machine does not know, the server's word is taken only where it narrows the mode. */
function modeOnServer({ labels }: Snapshot, caller: Caller): string[] {
  const mode = labels?.[MODE_LABEL];
  return isApprovalMode(mode) && isWider(startingMode(caller), mode) ? withMode([], mode) : [];
}

/** New options replace the earlier ones, but not the model or a narrow mode. A secret or a first prompt is not new. */
function repeatedOf(earlier: string[], requested: string[], isMoving: boolean, caller: Caller): string[] {
  const isReplaced = storableArgs(requested).kept.length > 0;
  const stays = (name = '') => (OF_THE_MODEL.includes(name) ? !isMoving && !has(requested, name) : !isReplaced);
  const repeated = optionsOf(earlier).flatMap(({ names }, index, all) => (stays(names[0]) && all[index]?.words) || []);
  const mode = modeIn(earlier);
  const keepsMode = mode && !modeIn(requested) && !(isReplaced && isWider(mode, startingMode(caller)));
  return withMode(repeated, keepsMode ? mode : undefined);
}

/** Whether the history is to go to another provider than before. Rejects unless the caller wants that. */
async function movesProvider(profile: Profile, request: LaunchRequest, caller: Caller): Promise<boolean> {
  const { provider, qwen_args, withheld_args } = profile;
  if (request.isProviderNew) return true;
  if (has(request.args, ADDRESS) || has(qwen_args, ADDRESS)) return false;
  const changed = [
    ...withheld_args.filter((name) => name === `--${ADDRESS}`),
    ...(provider ? changedAddresses(provider, qwen_args, caller) : []),
  ].join(', ');
  if (!changed) return false;
  const message = `The session ran with another ${changed}, so its history would go to another provider.`;
  if (await caller.confirm?.(`${message} Go on?`)) return true;
  throw new Failure('cannot_resume', message, 'Set it as it was, or resume with --new-provider.');
}
