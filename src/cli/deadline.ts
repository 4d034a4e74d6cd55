import { Failure } from '../base/failure.ts';
import { pollFor } from '../base/timing.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

export interface TimeoutOption {
  timeout?: number;
}

/** Ends a command's waits when its --timeout is over or, once asked to, at a signal. */
export class Deadline {
  private readonly at: number;
  private readonly signalled = new AbortController();

  constructor(private readonly seconds?: number) {
    this.at = seconds === undefined ? Infinity : Date.now() + seconds * 1000;
  }

  /** For a command that must clean up, or say what it leaves behind. */
  catchSignals(aftermath = 'Nothing that this command started is left running.'): this {
    const interrupted = new Failure('interrupted', 'Interrupted.', aftermath);
    for (const signal of SIGNALS) process.on(signal, () => this.signalled.abort(interrupted));
    return this;
  }

  releaseSignals(): void {
    for (const signal of SIGNALS) process.removeAllListeners(signal);
  }

  get isSignalled(): boolean {
    return this.signalled.signal.aborted;
  }

  /** Throws if a signal has come. */
  check(): void {
    this.signalled.signal.throwIfAborted();
  }

  /** Stops waiting for `work` early. For work that leaves nothing behind. */
  async race<T>(work: Promise<T>, awaited: string): Promise<T> {
    let isSettled = false;
    const settled = work.finally(() => (isSettled = true));
    await Promise.race([
      settled,
      this.until(
        () => isSettled,
        () => awaited,
      ),
    ]);
    return work;
  }

  /** The first truthy value of `probe`. `awaited` names what was waited for if time runs out. */
  async until<T>(probe: () => T | Promise<T>, awaited: () => string): Promise<NonNullable<Exclude<T, false>>> {
    const value = await pollFor(probe, { timeoutMs: this.at - Date.now(), signal: this.signalled.signal });
    if (value) return value as NonNullable<Exclude<T, false>>;
    throw new Failure(
      'timeout',
      `Gave up after ${this.seconds} s of waiting for ${awaited()}.`,
      'Allow more time with --timeout, or look with `omni-qwen status ID`.',
    );
  }
}
