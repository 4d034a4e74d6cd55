import { Failure } from '../../base/failure.ts';
import { required } from '../../bridge/bridge.ts';
import { checkQwenArgs, strayWord } from '../../qwen/args.ts';
import type { PolicyMode } from '../../session/gate.ts';
import { MAX_TITLE_LENGTH } from '../../wire/api.ts';
import { Deadline, type TimeoutOption } from '../deadline.ts';
import { attach } from '../launch/attach.ts';
import { awaitReady } from '../launch/boot.ts';
import { launchNew } from '../launch/create.ts';
import { runOneTurn } from '../launch/one-turn.ts';
import type { Launched, LaunchRequest } from '../launch/request.ts';
import { shownLink } from '../link.ts';
import { parseReference } from '../lookup.ts';
import { composeMessage, readPiped } from '../message.ts';
import { note, print, printJson, type JsonOption } from '../output.ts';
import { reportTurn, sendMessage } from '../turn.ts';
import { viewOf } from '../view.ts';
import type { OnApprovalOption } from '../waiting.ts';

export interface StartOptions extends JsonOption, TimeoutOption, OnApprovalOption {
  prompt?: string;
  server?: string;
  resume?: string | true;
  continue?: boolean;
  detach?: boolean;
  title?: string;
  policy: PolicyMode;
}

export async function run(options: StartOptions, passed: string[], afterSeparator: string[]): Promise<void> {
  const args = [...passed, ...afterSeparator];
  checkQwenArgs(args);
  checkUsage(options, args);

  const deadline = new Deadline(options.timeout).catchSignals();
  const text = options.prompt === undefined ? undefined : composeMessage(await readPiped(deadline), options.prompt);
  const launched = await launch(options, {
    server: options.server,
    title: options.title,
    policy: options.policy,
    args,
    deadline,
  });
  if (text !== undefined && !options.detach)
    return reportTurn(await runOneTurn(launched, text, options, deadline), options.json);
  if (!options.detach) {
    const session = await attach(launched, deadline);
    if (options.json) printJson(session);
    return;
  }
  await awaitReady(launched, deadline);
  if (text !== undefined) await sendMessage(launched.bridge, text, deadline);
  const session = viewOf(launched.bridge);
  if (session.waiting_on)
    note(`qwen is waiting for ${session.waiting_on}. Attach with: omni-qwen --resume ${session.id}`);
  if (options.json) return printJson(session);
  print(session.id);
  if (process.stderr.isTTY) note(await shownLink(required(launched.bridge.session), session.id));
}

function checkUsage({ detach, prompt, title }: StartOptions, args: string[]): void {
  const stray = strayWord(args);
  if (stray !== undefined) {
    throw new Failure(
      'usage',
      `"${stray}" is not an option's value.`,
      'Put a command first, or give a prompt with -p or -i.',
    );
  }
  if (title !== undefined && [...title].length > MAX_TITLE_LENGTH) {
    throw new Failure('usage', `A title can have ${MAX_TITLE_LENGTH} characters.`, 'Shorten it.');
  }
  if (!detach && prompt === undefined && !process.stdin.isTTY) {
    throw new Failure(
      'usage',
      'There is no terminal to attach.',
      'Use -p for one turn, or --detach to start without one.',
    );
  }
}

async function launch(options: StartOptions, request: LaunchRequest): Promise<Launched> {
  if (options.resume === undefined && !options.continue) return launchNew(request);
  const { resume } = await import('../launch/resume.ts');
  if (typeof options.resume === 'string') return resume(parseReference(options.resume), request);
  const { latestHere, pickSession } = await import('../launch/pick.ts');
  return resume(await (options.continue ? latestHere : pickSession)(options.server), request);
}
