import { wrapOnce } from './services.ts';

interface Dispatcher {
  dispatch: (options: { origin?: string | URL }, handler: unknown) => unknown;
}

export interface Undici {
  Agent: new () => Dispatcher;
  EnvHttpProxyAgent?: { prototype: Dispatcher };
}

/** With a proxy in its environment, qwen sends all there that NO_PROXY does not name. Our tools are on this machine. */
export function reachDirectly(undici: Undici, origin: string): void {
  let direct: Dispatcher | undefined;
  wrapOnce(undici.EnvHttpProxyAgent?.prototype, 'dispatch', (args, call) => {
    const [options, handler] = args as Parameters<Dispatcher['dispatch']>;
    const isOurs = String(options.origin).replace(/\/$/, '') === origin;
    return isOurs ? (direct ??= new undici.Agent()).dispatch(options, handler) : call(args);
  });
}
