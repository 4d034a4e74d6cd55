// qwen tells a sub-agent's work from its own by Node's async context, and React renders in the context of whoever
// last changed its state. A message that starts in a render that an agent caused would count as that agent's:
// its hooks and tokens would bear the agent's name, and qwen would refuse it a background agent.
import { AsyncResource } from 'node:async_hooks';

/** Every render follows from a microtask that calls this function of React's. */
const RENDER_START = 'processRootScheduleInMicrotask';

/** Wraps `queueMicrotask`, so that each render has the context of the first, which no agent caused. */
export function renderOutsideAgents(original: typeof queueMicrotask, onHold: () => void): typeof queueMicrotask {
  let firstRender: AsyncResource | undefined;
  const apply = (queue: typeof queueMicrotask, self: unknown, args: unknown[]): unknown => {
    const enqueue = (): unknown => Reflect.apply(queue, self, args);
    if (!String(args[0]).includes(RENDER_START)) return enqueue();
    if (!firstRender) onHold();
    firstRender ??= new AsyncResource('render');
    return firstRender.runInAsyncScope(enqueue);
  };
  return new Proxy(original, { apply });
}
