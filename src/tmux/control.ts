import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Writable } from 'node:stream';
import type { Tmux } from './tmux.ts';

/**
 * tmux 3.3 never lets go of a control client whose last answer could not be written, and then
 * never exits. The second cat takes that answer if we were killed before it came.
 */
const CLIENT = 'tmux "$@" | { cat; exec cat >/dev/null; }';

/** In octal, a byte cannot be anything but itself. */
function quote(word: string | Buffer): string {
  const escape = (char: string) => `\\${char.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `"${Buffer.from(word)
    .toString('latin1')
    .replaceAll(/[^\w ,:=-]/g, escape)}"`;
}

/**
 * A client that runs commands without a process for each, and ends when this process does.
 * It takes no pane output, so it cannot hold a pane up, and its size counts only while no terminal is attached.
 */
export class ControlClient {
  private readonly input: Writable;
  private readonly waiting: { resolve(lines: string[]): void; reject(error: Error): void }[] = [];
  private answer: { stamp: string; lines: string[] } | undefined;
  private hasEnded = false;

  constructor(tmux: Tmux, target: string) {
    const args = tmux.argsFor([['attach-session', '-f', 'ignore-size,no-output', '-t', target]]);
    // Not execa, which would keep all of the output.
    const child = spawn('/bin/sh', ['-c', CLIENT, 'omni-qwen-viewer', '-N', '-C', ...args], {
      stdio: ['pipe', 'pipe', 'ignore'],
      env: { ...process.env, TMUX: undefined },
    });
    child.on('error', () => this.close());
    this.input = child.stdin.on('error', () => this.close());
    createInterface({ input: child.stdout })
      .on('line', (line) => this.read(line))
      .on('close', () => this.close());
  }

  /** Commands run in the order of their calls. */
  run(...words: (string | Buffer)[]): Promise<string[]> {
    if (this.hasEnded) return Promise.reject(new Error('The tmux client has ended.'));
    this.input.write(`${words.map(quote).join(' ')}\n`);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  close(): void {
    this.hasEnded = true;
    this.input.end();
    for (const command of this.waiting.splice(0)) command.reject(new Error('The tmux client has ended.'));
  }

  private read(line: string): void {
    const { answer } = this;
    if (!answer) {
      // The last field is 1 for the answer to a command of ours.
      if (/^%begin .* 1$/.test(line)) this.answer = { stamp: line.slice('%begin '.length), lines: [] };
      return;
    }
    if (line === `%end ${answer.stamp}`) this.waiting.shift()?.resolve(answer.lines);
    else if (line === `%error ${answer.stamp}`) this.waiting.shift()?.reject(new Error(answer.lines.join(' ')));
    else return void answer.lines.push(line);
    this.answer = undefined;
  }
}
