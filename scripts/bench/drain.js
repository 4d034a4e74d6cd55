import { join } from 'node:path';
import { until } from '../../test/support/wait.js';
import { readFile } from '../../test/support/world.js';
import { replaySession, replayWorld, said } from './replay.js';
import { median, samples, timed } from './report.js';

const TEXT = 'Some words of a message. '.repeat(8);
const roleAt = (index) => (index === 0 ? 'user' : 'assistant');

/** The backlog is journaled while the server is frozen. The time runs from its wake to its last acknowledgement. */
async function drain(world, count) {
  const session = await replaySession(world);
  // One more for the turn's start.
  const last = session.journal().at(-1).seq + count + 1;
  const delivered = () => JSON.parse(readFile(join(session.bridge_dir, 'cursor.json'))).seq;
  world.server.signal('SIGSTOP');
  session.replay(Array.from({ length: count }, (_, index) => said(roleAt(index), TEXT)));
  await until(() => delivered() + session.peek().undelivered >= last).finally(() => world.server.signal('SIGCONT'));
  const ms = await timed(() => until(() => delivered() >= last, { everyMs: 10 }));
  const stored = (await session.web.items()).length;
  if (stored !== count) throw new Error(`The server has ${stored} of ${count} items.`);
  await session.stop();
  return ms;
}

function itemAt(index) {
  const role = roleAt(index);
  const content = [{ type: role === 'user' ? 'input_text' : 'output_text', text: TEXT }];
  const data = {
    item_type: 'message',
    item_data: { role, content, agent: role === 'user' ? undefined : 'qwen-native-ui' },
    source_id: `bare:${index}`,
    response_id: 'bare',
  };
  return { type: 'external_conversation_item', data };
}

async function bareLoop(world, count) {
  const { web, stop } = await replaySession(world);
  const items = Array.from({ length: count }, (_, index) => itemAt(index));
  const ms = await timed(async () => {
    for (let from = 0; from < count; from += 100) await web.call('POST', '/events', items.slice(from, from + 100));
  });
  await stop();
  return ms;
}

export async function measure({ server, scaled }) {
  const world = await replayWorld(server);
  const [few, many] = [scaled(1000), scaled(10_000)];
  const rounds = await samples(scaled(5), async () => [
    await drain(world, few),
    await drain(world, many),
    await bareLoop(world, many),
  ]);
  const [short, long, bare] = [0, 1, 2].map((kind) => median(rounds.map((times) => times[kind])));
  const name = `Draining ${many.toLocaleString('en')} items`;
  return [
    { name, unit: 's', ours: long / 1000, base: bare / 1000, against: 'a bare loop', most: 1.3 },
    {
      name: 'The same, for each item',
      unit: 'ms',
      ours: long / many,
      base: short / few,
      against: `draining ${few.toLocaleString('en')}`,
      most: 1.3,
    },
  ];
}
