// Node loads this file into a qwen that is being probed. That qwen reaches no other machine, and ends with its prober.
import { Socket } from 'node:net';
import { PAST_THE_GUARD } from './contract.ts';

const LOOK_EVERY_MS = 1000;

interface Target {
  host?: string;
  path?: string | null;
}

function isLocal([first, second]: unknown[]): boolean {
  // Node passes its own calls on as one list.
  if (Array.isArray(first)) return isLocal(first);
  const { host, path } = typeof first === 'object' ? (first as Target) : { host: second, path: undefined };
  return Boolean(path) || typeof host !== 'string' || ['127.0.0.1', 'localhost', '::1'].includes(host);
}

Socket.prototype.connect = new Proxy(Reflect.get(Socket.prototype, 'connect'), {
  apply(connect, socket: Socket, args: unknown[]): unknown {
    if (isLocal(args)) return Reflect.apply(connect, socket, args);
    process.nextTick(() => socket.destroy(new Error('A qwen that is being probed has no network')));
    return socket;
  },
});

// A request that the guard cannot read stands for one that takes a way of which it does not know.
process.on('SIGUSR2', () => {
  const request = new Request(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: 'POST',
    body: PAST_THE_GUARD,
  });
  fetch(request).catch(() => {});
});

setInterval(() => {
  try {
    process.kill(Number(process.env.OMNI_QWEN_PROBER), 0);
  } catch {
    process.exit(1);
  }
}, LOOK_EVERY_MS).unref();
