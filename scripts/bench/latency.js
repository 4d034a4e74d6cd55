import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { shell } from '../../test/support/model.js';
import { until } from '../../test/support/wait.js';
import { closeWorlds, OURS, THEIRS, warmSession } from './contenders.js';
import { median, samples } from './report.js';

/** qwen's model call is not instant, and qwen draws the prompt meanwhile. */
const THINK_MS = 300;
/** Time for qwen and its wrapper to come to rest after a turn. */
const REST_MS = 1000;
const QWEN_POLL_MS = 500;

async function timesOf(server, name, scaled) {
  const { world, web } = await warmSession(server, name);
  const arrivals = [];
  const live = await web.listen((event) => arrivals.push({ at: performance.now(), event }));
  const arrival = async (fits) => (await until(() => arrivals.find(({ event }) => fits(event)))).at;
  const has = (word) => (event) => JSON.stringify(event).includes(word);
  const stored = (word) => (event) => event.item && has(word)(event);

  /** One turn from the web, sent at a given phase of qwen's poll. Returns when each part of it happened. */
  async function turn(phase, { more = [], calls }) {
    await sleep(REST_MS + phase * QWEN_POLL_MS);
    arrivals.length = 0;
    const { model } = world;
    const at = {};
    const speak = async () => (await sleep(THINK_MS), (at.spoken = performance.now()));
    // The server holds back live text that repeats the start of a recent reply.
    const [first, last] = [randomUUID(), randomUUID()];
    const word = model.script({ say: calls ? [speak] : [speak, first, ...more], calls }, { say: last });
    at.sent = performance.now();
    await web.send(word);
    at.shown = await arrival(calls ? ({ type }) => /elicitation.*request/.test(type) : has(first));
    if (calls) await web.answer((await web.awaitCards())[0], 'accept');
    at.stored = await arrival(stored(calls ? last : first));
    return { ...at, asked: model.asked(word)[0].at };
  }
  const turns = (count, step) => samples(scaled(count), (index) => turn(index / scaled(count), step));
  const between = (list, from, to) => median(list.map((at) => at[to] - at[from]));

  const slowWords = Array.from({ length: 30 }, () => [() => sleep(100), ' word']).flat();
  const short = await turns(40, {});
  const long = await turns(5, { more: slowWords });
  const asking = await turns(15, { calls: [shell('touch file')] });
  live.close();
  await closeWorlds();
  return {
    firstWord: between(long, 'spoken', 'shown'),
    shortReply: between(short, 'spoken', 'shown'),
    storedReply: between(short, 'spoken', 'stored'),
    card: between(asking, 'spoken', 'shown'),
    message: between(short, 'sent', 'asked'),
  };
}

export async function measure({ server, scaled }) {
  const theirs = await timesOf(server, THEIRS, scaled);
  const ours = await timesOf(server, OURS, scaled);
  const row = (key, name, most) => ({ name, unit: 'ms', ours: ours[key], base: theirs[key], against: THEIRS, most });
  return [
    row('firstWord', 'First word of a 3 s reply, model to web', 1 / 30),
    row('shortReply', 'Short reply, model to web', 1 / 2),
    row('storedReply', 'The same, until it is stored', 0.6),
    row('card', 'Tool call, model to approval card', 0.5),
    row('message', 'Web message to the model', 0.6),
  ];
}
