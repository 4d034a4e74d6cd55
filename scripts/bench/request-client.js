// Usage: node request-client.js INPUT_FILE < BODIES
// Stands in for the qwen of a running session: it loads that session's guard, and sends the bodies, a line each, to a server of its
// own, in turn through the guard and around it. It prints how many milliseconds longer the first way took each time.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { samples, timed } from './report.js';

/** As a model takes its time, the daemon has journaled one response before the next request comes. */
const PAUSE_MS = 250;

const [inputFile] = process.argv.slice(2);
const bodies = (await text(process.stdin)).split('\n');
createRequire(import.meta.url)(join(dirname(inputFile), 'guard.cjs'));

const reply = `data: ${JSON.stringify({ id: 'reply', usage: { prompt_tokens: 1, completion_tokens: 1 } })}\n\n`;
const server = createServer((request, response) => buffer(request).then(() => response.end(reply)));
await once(server.listen(0, '127.0.0.1'), 'listening');
const send = (path, body) =>
  timed(async () => (await fetch(`http://127.0.0.1:${server.address().port}${path}`, { method: 'POST', body })).text());

const added = await samples(bodies.length, async (index) => {
  const body = bodies[index];
  await sleep(PAUSE_MS);
  const around = await send('/elsewhere', body);
  await sleep(PAUSE_MS);
  return (await send('/chat/completions', body)) - around;
});
process.stdout.write(JSON.stringify(added), () => process.exit());
