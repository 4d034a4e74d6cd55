import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../base/failure.ts';
import type { Caller } from '../../lifecycle/caller.ts';
import { adoptChat, resumeFork } from '../../lifecycle/resume/adopt.ts';
import { resumeSession } from '../../lifecycle/resume/resume.ts';
import type { Launched, LaunchRequest } from '../../lifecycle/start/request.ts';
import { withoutOption } from '../../qwen/launch/args.ts';
import { confirm, isChat, latestChoice, namedChoice, pickedChoice } from './pick.ts';
import type { StartOptions } from './options.ts';

/** As in qwen, `--worktree NAME` beside a resume says where to look. */
function lookingIn(worktree: string | undefined, caller: Caller): Caller {
  if (worktree === undefined) return caller;
  const workspace = join(caller.workspace, '.qwen/worktrees', worktree);
  if (worktree && existsSync(workspace)) return { ...caller, workspace };
  throw new Failure(
    'usage',
    'A session goes on in its own folder, and cannot move to a new worktree.',
    'Leave out --worktree, or start a new session with it.',
  );
}

export async function resume(
  { resume: named, forkSession }: StartOptions,
  given: LaunchRequest,
  asker: Caller,
): Promise<Launched> {
  const { value: worktree, rest: args } = withoutOption('worktree', given.args);
  const request = { ...given, args };
  const { server, isUnattended: isScript = false } = request;
  const caller = { ...lookingIn(worktree, asker), confirm: isScript ? undefined : confirm };
  const choice =
    typeof named === 'string'
      ? namedChoice(named, caller)
      : await (named ? pickedChoice(server, caller) : latestChoice({ server, isScript }, caller));
  if (isChat(choice)) return adoptChat(choice, { ...request, isFork: forkSession }, caller);
  return (forkSession ? resumeFork : resumeSession)(choice, request, caller);
}
