// Nobody sits at the terminal of a session that the web started, so its transcript says what went wrong there.
import type { Env } from '../base/environment.ts';
import { asFailure } from '../base/failure.ts';
import { pollFor } from '../base/timing.ts';
import type { Bridge } from '../bridge/bridge.ts';
import type { Profile } from '../lifecycle/profile.ts';
import { currentStatus } from '../lifecycle/view.ts';
import type { RemoteSession } from '../omnigent/sessions/remote.ts';
import { modeIn } from '../qwen/launch/choices.ts';
import { QwenProcess } from '../qwen/launch/process.ts';
import { takePulse } from '../qwen/tui/pulse.ts';
import { Tui } from '../qwen/tui/tui.ts';
import { InsideView } from '../qwen/tui/view.ts';

/** Some builds run their start hook before they ask. */
const ASKS_WITHIN_MS = 3000;
const SIGN_IN_ADVICE =
  'If qwen is signed out here, put its key in ~/.qwen/.env, or start the session from a shell that has it.';

async function tell(
  remote: RemoteSession,
  code: string,
  title: string,
  paragraphs: string[],
  level?: 'info',
): Promise<void> {
  const item_data = { source: 'harness', level, code, title, message: paragraphs.join('\n\n') };
  const data = { item_type: 'error', item_data, response_id: `host:${Date.now()}` };
  // With the server away, the session's status still says what it waits for.
  await remote.post({ type: 'external_conversation_item', data }).catch(() => {});
}

/** Quotes the dialog at which qwen's start has stopped, if it has: a sign-in, or the question of trust in the folder. */
export async function explainStall(remote: RemoteSession, bridge: Bridge, said: string[], env: Env): Promise<void> {
  const isStalled = () => currentStatus(bridge)?.status === 'needs_input';
  if (!(await pollFor(isStalled, { timeoutMs: ASKS_WITHIN_MS, everyMs: 200 }))) return;
  const { tmux } = new QwenProcess(bridge, env);
  const tui = new Tui(tmux, () => takePulse(tmux, 0), new InsideView(bridge.qwenDir));
  const { kind, output } = await tui.lookAfter('');
  if (kind !== 'dialog') return;
  const advice = "Answer it in this session's terminal view. Your messages are kept until then.";
  await tell(remote, 'start_blocked', 'qwen has a question before it can start', [
    output,
    advice,
    SIGN_IN_ADVICE,
    ...said,
  ]);
}

export function tellFailure(remote: RemoteSession, error: unknown, said: string[]): Promise<void> {
  const { message, hint } = asFailure(error);
  return tell(remote, 'start_failed', 'qwen did not start', [...said, `${message} ${hint}`, SIGN_IN_ADVICE]);
}

export function tellOfLostShell(remote: RemoteSession): Promise<void> {
  const text = `It has its own provider, and otherwise the variables of a new terminal. To give it others, stop it and run this in their shell: omni-qwen --resume ${remote.id}`;
  return tell(remote, 'shell_gone', "qwen started without its shell's variables", [text], 'info');
}

export function tellOfNarrowedMode(remote: RemoteSession, { qwen_args }: Profile): Promise<void> {
  const text = "Its source's mode is wider than host.widest_mode lets the web start a session in.";
  return tell(remote, 'mode_narrowed', `This session starts in the mode ${modeIn(qwen_args)}`, [text], 'info');
}

export function tellOfRebuiltHistory(remote: RemoteSession): Promise<void> {
  const text =
    'qwen has no recording of all of it here. The model lacks earlier attachments, and has turns that were rewound.';
  return tell(remote, 'history_rebuilt', 'The history was rebuilt from this transcript', [text], 'info');
}
