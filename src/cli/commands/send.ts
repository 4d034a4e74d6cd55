import { Failure } from '../../base/failure.ts';
import { Deadline, type TimeoutOption } from '../deadline.ts';
import { requireLocal } from '../lookup.ts';
import { composeMessage, readMessageFile, readStdin } from '../message.ts';
import { note, printJson, type JsonOption } from '../output.ts';
import { reportTurn, runTurn, sendMessage } from '../turn.ts';
import { requireLive, viewOf } from '../view.ts';
import type { OnApprovalOption } from '../waiting.ts';

interface SendOptions extends JsonOption, TimeoutOption, OnApprovalOption {
  file?: string;
  wait?: boolean;
}

export async function run(id: string, words: string | undefined, options: SendOptions): Promise<void> {
  const bridge = requireLocal(id);
  requireLive(bridge);
  const deadline = new Deadline(options.timeout).catchSignals('The message, if it was queued, still runs.');
  const hasNoText = words === undefined && options.file === undefined;
  if (hasNoText && process.stdin.isTTY) throw new Failure('usage', 'There is no message.', 'Give TEXT, "-" or --file.');
  const text = composeMessage(
    options.file === undefined ? undefined : await readMessageFile(options.file, deadline),
    hasNoText || words === '-' ? await readStdin(deadline) : words,
  );

  if (options.wait) return reportTurn(await runTurn(bridge, text, options.onApproval, deadline), options.json);
  const input_id = await sendMessage(bridge, text, deadline);
  const { id: session_id, waiting_on, queued } = viewOf(bridge);
  if (waiting_on) note(`The message is queued. The session waits for ${waiting_on}.`);
  if (options.json) printJson({ session_id, input_id, queued });
}
