// A qwen that calls itself idle while a step's PreToolUse hooks run takes no key that would stop the turn then.
import type { EventEmitter } from 'node:events';
import { REQUEST, RESPONSE, type BusMessage } from './bus.ts';
import { followLines } from './files.ts';

/** Cancels calls that are still in their hooks, through the signal that qwen's own Stop would use. */
export class Cancels {
  private readonly controllers = new WeakMap<AbortSignal, AbortController>();
  private readonly waiting = new Map<string | undefined, BusMessage>();
  private linesRead = 0;

  /** A signal does not lead to its controller, so each is noted as qwen takes it. */
  constructor(prototype: AbortController) {
    const { controllers } = this;
    const original = Object.getOwnPropertyDescriptor(prototype, 'signal');
    Object.defineProperty(prototype, 'signal', {
      get(this: AbortController) {
        const signal = original?.get?.call(this) as AbortSignal;
        controllers.set(signal, this);
        return signal;
      },
    });
  }

  /** Wraps `AbortSignal.any`, with which qwen joins further signals to the turn's. That one comes first. */
  wrapAny(original: typeof AbortSignal.any): typeof AbortSignal.any {
    return (signals) => {
      const joined = original.call(AbortSignal, signals);
      const controller = signals[0] && this.controllers.get(signals[0]);
      if (controller) this.controllers.set(joined, controller);
      return joined;
    };
  }

  watch(bus: EventEmitter): void {
    bus.on(REQUEST, (request: BusMessage) => {
      if (request.eventName === 'PreToolUse') this.waiting.set(request.correlationId, request);
    });
    bus.on(RESPONSE, ({ correlationId }: BusMessage) => this.waiting.delete(correlationId));
  }

  /** Each line of `file` has the ids of the calls to cancel. It counts once, since a provider may repeat an id. */
  follow(file: string): void {
    followLines<unknown[]>(file, (lines) => {
      const callIds = lines.slice(this.linesRead).flat();
      this.linesRead = lines.length;
      for (const { input, signal } of this.waiting.values())
        if (signal && callIds.includes(input?.tool_call_id)) this.controllers.get(signal)?.abort();
    });
  }
}
