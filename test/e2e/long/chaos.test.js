// CHAOS_TURNS sets the length of the run. CHAOS_SEED sets its turns and faults; their timing is the machine's.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { MODEL, shell, textOf } from '../../support/model.js';
import { startProxy } from '../../support/proxy.js';
import { startOwnServer } from '../../support/servers.js';
import { eventually, until } from '../../support/wait.js';
import { lineOf } from '../../support/web.js';
import { createWorld, readFile } from '../../support/world.js';

const TURNS = Number(process.env.CHAOS_TURNS ?? 15);
const SEED = process.env.CHAOS_SEED ?? '1';
const RESTARTS = Math.min(5, Math.ceil(TURNS / 15));
const REQUEST_FAULTS = ['lose-reply', 'lose-reply', 'reset', '429', '500', '502', 'html'];
const PERCENT = { faultyRequests: 15, kills: 30, cuts: 20 };

/** Each roll depends on the seed and its name alone, so one more retry does not change the turns. */
const roll = (name, sides) => createHash('sha256').update(`${SEED} ${name}`).digest().readUInt32BE() % sides;
const pick = (name, choices) => choices[roll(name, choices.length)];

function planTurn(number) {
  const kind = pick(`kind ${number}`, ['plain', 'thinking', 'tool']);
  const moments = ['sent', 'replying', 'replied', ...(kind === 'tool' ? ['calling', 'asking', 'approved'] : [])];
  const momentOf = (fault) =>
    roll(`${fault} ${number}`, 100) < PERCENT[fault] && pick(`${fault} at ${number}`, moments);
  const span = Math.floor(TURNS / RESTARTS);
  const nth = Math.floor(number / span);
  const restarts = nth < RESTARTS && number % span === roll(`restart ${nth}`, span);
  return {
    number,
    kind,
    sender: pick(`sender ${number}`, ['web', 'script']),
    approver: pick(`approver ${number}`, ['web', 'script']),
    killAt: momentOf('kills'),
    cutAt: momentOf('cuts'),
    // A call that gets no verdict is denied, so a restart waits until the policy has spoken.
    restartAt: restarts && (kind === 'tool' ? 'asking' : 'replying'),
  };
}

function usageOf(name) {
  return { input: 1000 + roll(`in ${name}`, 1000), cached: roll(`hit ${name}`, 900), output: 1 + roll(name, 99) };
}

const commandOf = ({ number }) => `echo effect-${number} | tee -a effects.txt`;

function expectedLines(turn, model) {
  // A busy qwen can miss a command's output, so the result is compared with what the model was told.
  const told = model.asked(turn.prompt)[1]?.messages.findLast(({ role }) => role === 'tool');
  const call = [`assistant: Calling ${turn.number}.`, `call: ${commandOf(turn)}`, `result: ${told && textOf(told)}`];
  return [
    `user: ${turn.prompt}`,
    ...(turn.kind === 'tool' ? call : []),
    ...(turn.kind === 'thinking' ? [`thinking: Thought ${turn.number}.`] : []),
    `assistant: Reply ${turn.number}, in two parts.`,
  ];
}

function fullLineOf(item) {
  if (item.type === 'function_call') return `call: ${JSON.parse(item.arguments).command}`;
  if (item.type === 'function_call_output') return `result: ${item.output}`;
  return lineOf(item);
}

/** A message may show once more for each time that its sender sent it again. */
function withoutRepeats(lines, resent) {
  const spare = new Map([...resent].map(([prompt, times]) => [`user: ${prompt}`, times]));
  return lines.filter((line, at) => {
    const isRepeat = spare.get(line) > 0 && lines.indexOf(line) < at;
    if (isRepeat) spare.set(line, spare.get(line) - 1);
    return !isRepeat;
  });
}

class Chaos {
  counts = {};
  /** How often each prompt had to be sent again from the web. */
  resent = new Map();
  pending = [];

  constructor(server, proxy, world, session) {
    Object.assign(this, { server, proxy, world, session });
    let requests = 0;
    proxy.fault = ({ method }) => {
      if (roll(`request ${++requests}`, 100) >= PERCENT.faultyRequests) return undefined;
      return this.count(method === 'UPGRADE' ? 'refused tunnel' : pick(`fault ${requests}`, REQUEST_FAULTS));
    };
  }

  count(name) {
    this.counts[name] = (this.counts[name] ?? 0) + 1;
    return name;
  }

  /** Lets loose the turn's faults for this moment. They run beside the turn. */
  reach(turn, moment) {
    const soon = (fault) => this.runBeside(sleep(roll(`delay ${turn.number}`, 400)).then(fault));
    if (turn.killAt === moment) soon(() => this.killDaemon());
    if (turn.cutAt === moment) soon(() => (this.count('cut'), this.proxy.cut()));
    if (turn.restartAt === moment) this.runBeside(this.restartServer());
  }

  /** A failure is thrown at the end of the turn. */
  runBeside(fault) {
    fault.catch(() => {});
    this.pending.push(fault);
  }

  async killDaemon() {
    const { daemon_pid } = this.session.peek();
    process.kill(daemon_pid, 'SIGKILL');
    this.count('daemon kill');
    await until(() => this.session.peek().daemon_pid !== daemon_pid);
  }

  async restartServer() {
    await this.server.stop();
    await this.server.start();
    this.count('server restart');
  }

  stepsOf(turn) {
    const { number, kind } = turn;
    const at = (moment) => () => this.reach(turn, moment);
    const call = { say: [`Calling ${number}.`, at('calling')], calls: [shell(commandOf(turn))] };
    const reply = {
      think: kind === 'thinking' && `Thought ${number}.`,
      say: [`Reply ${number}, `, at('replying'), () => sleep(roll(`pause ${number}`, 300)), 'in two parts.'],
    };
    return (kind === 'tool' ? [call, reply] : [reply]).map((step, at) => ({
      ...step,
      usage: usageOf(`${number} ${at}`),
    }));
  }

  /** As a person would: the same message again, for as long as the page shows an error. */
  async sendFromWeb({ prompt }) {
    const { web, journal } = this.session;
    const stableId = randomBytes(16).toString('hex');
    await until(
      async () => {
        const reply = await web.send(prompt, stableId).catch(() => undefined);
        if (reply && journal('input_queued').some(({ text }) => text === prompt)) return true;
        this.resent.set(prompt, (this.resent.get(prompt) ?? 0) + 1);
        this.count('web message sent again');
      },
      { everyMs: 1000 },
    );
  }

  async approve(turn) {
    const { web, peek, id } = this.session;
    const isOpen = () => peek().pending_approvals.some(({ input }) => input.command === commandOf(turn));
    await until(isOpen);
    this.reach(turn, 'asking');
    if (turn.restartAt) await Promise.all(this.pending);
    if (turn.approver === 'script') await this.world.json(['approve', id]);
    else
      await until(
        async () => {
          const card = (await web.cards()).find(({ content_preview }) => content_preview.includes(commandOf(turn)));
          if (card) await web.answer(card, 'accept');
          return !isOpen();
        },
        { everyMs: 250 },
      );
    this.reach(turn, 'approved');
  }

  /** The server may be behind when this returns, so that the next turn meets a backlog. */
  async play(turn) {
    const { session, world } = this;
    turn.steps = this.stepsOf(turn);
    turn.prompt = `${world.model.script(...turn.steps)} is turn ${turn.number}.`;
    if (turn.sender === 'web') await until(() => session.peek().connection === 'connected');
    this.reach(turn, 'sent');
    await (turn.sender === 'web' ? this.sendFromWeb(turn) : world.json(['send', session.id, turn.prompt]));
    if (turn.kind === 'tool') await this.approve(turn);
    await until(() => session.journal('turn_end').length > turn.number, { everyMs: 100, timeoutMs: 180_000 });
    this.reach(turn, 'replied');
    await Promise.all(this.pending.splice(0));
  }
}

test(`${TURNS} turns reach the server once and in order, whatever fails (seed ${SEED})`, async (t) => {
  const server = await startOwnServer();
  const proxy = await startProxy(server);
  const world = await createWorld({ server: proxy });
  t.after(async () => {
    await world.close();
    proxy.close();
    await server.close();
  });
  const session = await world.start();
  const { web } = session;
  const chaos = new Chaos(server, proxy, world, session);
  const turns = Array.from({ length: TURNS }, (_, number) => planTurn(number));
  try {
    for (const turn of turns) await chaos.play(turn);
  } finally {
    t.diagnostic(`${session.journal('turn_end').length} turns ended. Faults: ${JSON.stringify(chaos.counts)}`);
  }
  assert.equal((await world.json(['wait', session.id])).status, 'idle');
  await until(() => session.peek().undelivered === 0);

  assert.deepEqual(
    world.model.requests.map(({ prompt }) => prompt),
    turns.flatMap(({ prompt, steps }) => steps.map(() => prompt)),
  );
  assert.equal(
    readFile(join(world.workspace, 'effects.txt')) ?? '',
    turns.flatMap(({ kind, number }) => (kind === 'tool' ? `effect-${number}\n` : [])).join(''),
  );

  const items = await web.items();
  const isOurs = (item) => item.response_id?.startsWith('qwen:');
  assert.deepEqual(
    withoutRepeats(items.filter(isOurs).map(fullLineOf), chaos.resent),
    turns.flatMap((turn) => expectedLines(turn, world.model)),
  );
  // The server itself stores a message that finds no runner, with an error.
  const others = items.filter((item) => !isOurs(item)).map(lineOf);
  t.diagnostic(`${items.length} items, of which the server added: ${JSON.stringify(others)}`);
  const copies = others.filter((line) => !line.startsWith('error: '));
  for (const line of copies) assert.ok(chaos.resent.has(line.replace('user: ', '')), line);
  assert.ok(others.length - copies.length <= (chaos.counts['web message sent again'] ?? 0), others.join('\n'));

  const total = (field) => turns.flatMap(({ steps }) => steps).reduce((sum, { usage }) => sum + usage[field], 0);
  await eventually(async () => {
    const { usage_by_model, status, pending_elicitations } = await web.snapshot();
    const { input_tokens, cache_read_input_tokens, output_tokens } = usage_by_model[MODEL];
    assert.deepEqual(
      [input_tokens + cache_read_input_tokens, cache_read_input_tokens, output_tokens],
      [total('input'), total('cached'), total('output')],
    );
    assert.deepEqual([status, pending_elicitations], ['idle', []]);
  });
});
