// qwen asks for the hooks of an event over an emitter, and gets their merged reply the same way.
import type { EventEmitter } from 'node:events';

export const [REQUEST, RESPONSE] = ['hook-execution-request', 'hook-execution-response'];

/** Either of the two. They share a `correlationId`. */
export interface BusMessage {
  correlationId?: string;
  eventName?: string;
  input?: Record<string, unknown>;
  signal?: AbortSignal;
  output?: object;
}

/** Calls `onBus` with each emitter of this prototype on which qwen listens for such requests. */
export function onHookBus(emitters: EventEmitter, onBus: (bus: EventEmitter) => void): void {
  const buses = new WeakSet<EventEmitter>();
  const apply = (on: EventEmitter['on'], emitter: EventEmitter, args: unknown[]): unknown => {
    if (args[0] === REQUEST && !buses.has(emitter)) {
      buses.add(emitter);
      onBus(emitter);
    }
    return Reflect.apply(on, emitter, args);
  };
  emitters.on = new Proxy(Reflect.get(emitters, 'on'), { apply });
}
