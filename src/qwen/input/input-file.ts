import { appendFileSync, existsSync, rmSync, truncateSync } from 'node:fs';
import * as z from 'zod';
import { parseJson, replaceFile, sizeOf } from '../../base/files.ts';
import { readLines } from '../../bridge/lines.ts';
import type { QueuedInput } from '../../core/state.ts';

const Written = z.object({ key: z.string() });

type InputLine =
  { type: 'submit'; text: string } | { type: 'confirmation_response'; request_id: string; allowed: boolean };

/** qwen's --input-file. Each line carries a key of ours, so that a restarted daemon repeats none. */
export class InputFile {
  private readonly written = new Set<string | undefined>();
  private torn = false;

  /** In `handed` the guard looks for the messages in flight, which must not run as `!` commands. */
  constructor(private readonly files: Record<'input' | 'handed' | 'returned', string>) {
    for (const { text } of readLines(files.input, 0)) this.written.add(parseJson(Written, text)?.key);
  }

  has(key: string): boolean {
    return this.written.has(key);
  }

  /** Call only when qwen has acted on every line. It starts over by itself on a file that has shrunk. */
  trim(maxBytes: number): void {
    if (sizeOf(this.files.input) <= maxBytes) return;
    truncateSync(this.files.input);
    this.written.clear();
  }

  /** qwen overlooks a line that comes while it reads the file, until the file changes again. It skips an empty line. */
  nudge(): void {
    appendFileSync(this.files.input, '\n');
  }

  /** Writes those of the messages in flight that are not written yet. */
  submit(inputs: QueuedInput[]): void {
    if (inputs.some(({ submitted }) => !this.has(`submit-${submitted?.seq}`))) this.announce(inputs);
    for (const { submitted, text } of inputs) this.writeOnce(`submit-${submitted?.seq}`, { type: 'submit', text });
  }

  /** Tells the guard which messages are in flight. */
  announce(inputs: QueuedInput[]): void {
    if (inputs.length === 0) rmSync(this.files.handed, { force: true });
    else replaceFile(this.files.handed, JSON.stringify(inputs.map(({ text }) => text)));
  }

  /** Calls `onReturn` if the guard has kept qwen from running the messages in flight as a command. */
  takeReturned(onReturn: () => void): void {
    if (!existsSync(this.files.returned)) return;
    onReturn();
    rmSync(this.files.returned);
  }

  writeOnce(key: string, line: InputLine): void {
    if (this.has(key)) return;
    // A write that fails half-way must not run into the next line.
    const lead = this.torn ? '\n' : '';
    this.torn = true;
    // qwen reads with Node's readline, which in newer versions also breaks lines at these two.
    const json = JSON.stringify({ ...line, key })
      .replaceAll('\u2028', '\\u2028')
      .replaceAll('\u2029', '\\u2029');
    appendFileSync(this.files.input, `${lead}${json}\n`);
    this.torn = false;
    this.written.add(key);
  }
}
