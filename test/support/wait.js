import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export const PATIENCE_MS = Number(process.env.TEST_PATIENCE_MS ?? 120_000);

/** The first truthy value of `probe`. A probe that throws has not succeeded yet; its last error is reported. */
export async function until(probe, { timeoutMs = PATIENCE_MS, everyMs = 50 } = {}) {
  const timedOut = new Error(`Timed out waiting for: ${probe}`);
  const deadline = Date.now() + timeoutMs;
  do {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      timedOut.cause = error;
    }
    await sleep(everyMs);
  } while (Date.now() < deadline);
  throw timedOut;
}

/** Retries a block of assertions until it passes. */
export function eventually(assertions, options) {
  const passes = async () => (await assertions(), true);
  return until(passes, options).catch((error) => Promise.reject(error.cause));
}

/** A promise that the test resolves itself, to hold the model or a tool at a known point. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return Object.assign(opened, { open });
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
