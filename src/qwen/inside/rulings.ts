import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RequestRuling } from './contract.ts';
import { askDaemon } from './control.ts';
import { Histories } from './histories.ts';

const RETRY_MS = 200;
const TELL_AFTER_TRIES = 10;
/** qwen's limit on a request is longer than this, and most of its other timers are shorter. */
const SHORTEST_LIMIT_MS = 1000;

/** Gets the daemon's ruling on a request, however long that takes. */
export class Rulings {
  private newestLimit: NodeJS.Timeout | undefined;
  private readonly histories = new Histories();

  constructor(private readonly socket: string) {}

  /** Wraps `setTimeout`. A client sets its limit on a request just before its `fetch`. */
  wrap(original: typeof setTimeout): typeof setTimeout {
    const apply = (set: typeof setTimeout, self: unknown, args: unknown[]): unknown => {
      const timer = Reflect.apply(set, self, args) as NodeJS.Timeout;
      if (!(Number(args[1]) >= SHORTEST_LIMIT_MS)) return timer;
      this.newestLimit = timer;
      process.nextTick(() => (this.newestLimit = undefined));
      return timer;
    };
    return new Proxy(original, { apply });
  }

  /** That limit is for the model, so it starts anew until the request leaves. Rejects only if `signal` aborts. */
  readonly rule = async (body: string, signal: AbortSignal | undefined): Promise<RequestRuling> => {
    const limit = this.newestLimit;
    const postponing = setInterval(() => limit?.refresh(), SHORTEST_LIMIT_MS / 2);
    try {
      return await this.histories.rule(body, (shown) => this.ask(shown, signal));
    } finally {
      clearInterval(postponing);
    }
  };

  private async ask(body: string, signal: AbortSignal | undefined): Promise<RequestRuling> {
    let tries = 0;
    try {
      for (; ; await sleep(RETRY_MS)) {
        signal?.throwIfAborted();
        const reply = await askDaemon(this.socket, '/request', body, signal).catch(() => undefined);
        if (reply !== undefined) return JSON.parse(reply) as RequestRuling;
        if (++tries === TELL_AFTER_TRIES) showAbsence("qwen waits for omni-qwen's daemon · ");
      }
    } finally {
      if (tries >= TELL_AFTER_TRIES) showAbsence('');
    }
  }
}

/** The status line is otherwise the daemon's to write. */
function showAbsence(words: string): void {
  spawn('tmux', ['set', '-g', '@absence', words], { stdio: 'ignore', cwd: '/' }).on('error', () => {});
}
