// CHAOS_TURNS sets the length of the run. CHAOS_SEED sets its turns and faults; their timing is the machine's.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { pick, roll, SEED, TURNS } from '../../support/dice.js';
import { MODEL, shell, textOf } from '../../support/model.js';
import { ROOT } from '../../support/paths.js';
import { govern, MARKS } from '../../support/policies.js';
import { startProxy } from '../../support/proxy.js';
import { startOwnServer } from '../../support/servers.js';
import { eventually, until } from '../../support/wait.js';
import { lineOf } from '../../support/web.js';
import { createWorld, readFile } from '../../support/world.js';
import { nextRelease, packageAt } from '../release/support/builds.js';

const RESTARTS = Math.min(5, Math.ceil(TURNS / 15));
const REQUEST_FAULTS = ['lose-reply', 'lose-reply', 'reset', '429', '500', '502', 'html'];
const PERCENT = { faultyRequests: 15, kills: 30, cuts: 20, freezes: 15, starvations: 10 };

function planTurn(number) {
  const kind = pick(`kind ${number}`, ['plain', 'thinking', 'tool', 'tool', 'granted', 'denied']);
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
    // These are sent while the turn's call waits for its approval.
    steers: kind === 'tool' && roll(`steer ${number}`, 3) > 0,
    cancels: kind === 'tool' && roll(`cancel ${number}`, 2) > 0,
    killAt: momentOf('kills'),
    cutAt: momentOf('cuts'),
    freezeAt: momentOf('freezes'),
    starveAt: momentOf('starvations'),
    upgradesAfter: nth < RESTARTS && number % span === roll(`upgrade ${nth}`, Math.ceil(span / 2)),
    // A call that gets no verdict is denied, so a restart waits until the policy has spoken.
    restartAt: restarts && (kind === 'tool' ? 'asking' : 'replying'),
  };
}

function usageOf(name) {
  return { input: 1000 + roll(`in ${name}`, 1000), cached: roll(`hit ${name}`, 900), output: 1 + roll(name, 99) };
}

const runsCall = ({ kind }) => kind === 'tool' || kind === 'granted';
const hasCall = (turn) => runsCall(turn) || turn.kind === 'denied';
/** All granted turns run the same command, so only the first of them asks. */
const effectOf = ({ kind, number }) => `effect-${{ granted: kind, denied: `${MARKS.deny}-${number}` }[kind] ?? number}`;
const commandOf = (turn) => `echo ${effectOf(turn)} | tee -a effects.txt`;

/** A steering message takes the place of the turn's reply. One whose step was lost to a kill follows that reply. */
const hasOwnReply = (turn, model) => !turn.steers || model.asked(turn.prompt).length > 1;

function expectedPrompts(turn, model) {
  const own = turn.steps.slice(0, hasOwnReply(turn, model) ? undefined : -1).map(() => turn.prompt);
  return turn.steers ? [...own, turn.steering] : own;
}

function expectedLines(turn, model) {
  // A busy qwen can miss a command's output, so the result is compared with what the model was told.
  const told = (model.asked(turn.prompt)[1] ?? model.asked(turn.steering)[0])?.messages.findLast(
    ({ role }) => role === 'tool',
  );
  const call = [`assistant: Calling ${turn.number}.`, `call: ${commandOf(turn)}`, `result: ${told && textOf(told)}`];
  return [
    `user: ${turn.prompt}`,
    ...(hasCall(turn) ? call : []),
    ...(turn.kind === 'thinking' ? [`thinking: Thought ${turn.number}.`] : []),
    ...(hasOwnReply(turn, model) ? [`assistant: Reply ${turn.number}, in two parts.`] : []),
    ...(turn.steers ? [`user: ${turn.steering}`, `assistant: Steered ${turn.number}.`] : []),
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

  constructor(parts) {
    Object.assign(this, parts);
    let requests = 0;
    this.proxy.fault = ({ method }) => {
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
    if (turn.freezeAt === moment) soon(() => this.freeze(turn));
    if (turn.starveAt === moment) soon(() => this.starveQwen());
    if (turn.restartAt === moment) this.runBeside(this.restartServer());
  }

  /** A failure is thrown at the end of the turn. */
  runBeside(fault) {
    fault.catch(() => {});
    this.pending.push(fault);
  }

  async killDaemon() {
    const { daemon_pid } = this.session.peek();
    await this.signal('daemon', 'SIGKILL');
    this.count('daemon kill');
    await until(() => this.session.peek().daemon_pid !== daemon_pid);
  }

  /** Returns a function that signals the same process again. A daemon may be gone, after another fault. */
  async signal(whom, name) {
    const { server, session, world } = this;
    const pid = whom === 'daemon' ? session.peek().daemon_pid : session.journal('chat').at(-1).qwen_pid;
    const isOurs = (await world.processes()).includes(pid);
    const send = (word) => {
      try {
        if (whom === 'server') server.signal(word);
        else if (isOurs) process.kill(pid, word);
      } catch (error) {
        if (error.code !== 'ESRCH') throw error;
      }
    };
    send(name);
    return send;
  }

  async freeze({ number }) {
    const whom = pick(`frozen ${number}`, ['daemon', 'qwen', 'server']);
    const send = await this.signal(whom, 'SIGSTOP');
    await sleep(300 + roll(`frost ${number}`, 3000));
    send('SIGCONT');
    this.count(`frozen ${whom}`);
  }

  /** For three seconds, qwen gets a fifth of the time. */
  async starveQwen() {
    const send = await this.signal('qwen', 'SIGSTOP');
    for (let slice = 0; slice < 15; slice++) {
      send('SIGSTOP');
      await sleep(160);
      send('SIGCONT');
      await sleep(40);
    }
    this.count('starved qwen');
  }

  /** The daemon restarts a few seconds later, in some later turn. */
  upgrade() {
    this.installed.remove();
    this.installed.install(this.releases.reverse()[0]);
    this.count('upgrade');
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
    return (hasCall(turn) ? [call, reply] : [reply]).map((step, at) => ({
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

  async steer(turn) {
    const { session, world } = this;
    if (turn.cancels) {
      const { input_id } = await world.json(['send', session.id, `never runs ${turn.number}`]);
      await world.json(['cancel', session.id, input_id]);
      this.count('cancelled message');
    }
    if (!turn.steers) return;
    const step = { say: `Steered ${turn.number}.`, usage: usageOf(`steer ${turn.number}`) };
    turn.steering = `${world.model.script(step)} steers turn ${turn.number}.`;
    await world.json(['send', session.id, turn.steering, '--now']);
    this.count('steering message');
  }

  async approve(turn) {
    const { web, peek, id } = this.session;
    const isOpen = () => peek().pending_approvals.some(({ input }) => input.command === commandOf(turn));
    await until(isOpen);
    this.reach(turn, 'asking');
    await this.steer(turn);
    if (turn.restartAt) await Promise.all(this.pending);
    if (turn.kind === 'granted') await this.world.json(['approve', id, '--always']);
    else if (turn.approver === 'script') await this.world.json(['approve', id]);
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
    if (turn.kind === 'tool' || (runsCall(turn) && session.journal('grant_added').length === 0))
      await this.approve(turn);
    const lastWords = turn.steers ? `Steered ${turn.number}.` : `Reply ${turn.number}, in two parts.`;
    const repliedAt = () => session.journal('assistant_message').find(({ text }) => text === lastWords)?.seq;
    await until(() => session.journal('turn_end').at(-1)?.seq > repliedAt(), { everyMs: 100, timeoutMs: 180_000 });
    this.reach(turn, 'replied');
    await Promise.all(this.pending.splice(0));
    if (turn.upgradesAfter) this.upgrade();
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
  const releases = [ROOT, join(world.root, 'next')];
  const installed = packageAt(join(world.root, 'prefix/omni-qwen'));
  installed.install(ROOT);
  world.command = join(installed.folder, 'bin/omni-qwen.cjs');
  const [session] = await Promise.all([world.start(), nextRelease(releases[1])]);
  await govern(server, session.id);
  const { web } = session;
  const chaos = new Chaos({ server, proxy, world, session, installed, releases });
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
    turns.flatMap((turn) => expectedPrompts(turn, world.model)),
  );
  assert.equal(
    readFile(join(world.workspace, 'effects.txt')) ?? '',
    turns
      .filter(runsCall)
      .map((turn) => `${effectOf(turn)}\n`)
      .join(''),
  );

  // The tripwire was armed and saw each of those calls run, and qwen still lives.
  assert.equal(JSON.parse(readFile(join(session.bridge_dir, 'launch.json'))).tripwire, true);
  assert.equal(session.journal('tool_result').filter(({ ran }) => ran).length, turns.filter(runsCall).length);
  assert.deepEqual(session.journal('session_end'), []);

  const items = await web.items();
  const isOurs = (item) => item.response_id?.startsWith('qwen:');
  const isWithdrawal = ({ code }) => code === 'message_withdrawn';
  const isDenial = ({ code }) => code === 'policy_denied';
  assert.equal(items.filter(isDenial).length, turns.filter(({ kind }) => kind === 'denied').length);
  assert.equal(items.filter(isWithdrawal).length, turns.filter(({ cancels }) => cancels).length);
  assert.deepEqual(
    withoutRepeats(
      items.filter((item) => isOurs(item) && !isWithdrawal(item) && !isDenial(item)).map(fullLineOf),
      chaos.resent,
    ),
    turns.flatMap((turn) => expectedLines(turn, world.model)),
  );
  // The server itself stores a message that finds no runner, with an error.
  const others = items.filter((item) => !isOurs(item)).map(lineOf);
  t.diagnostic(`${items.length} items, of which the server added: ${JSON.stringify(others)}`);
  const copies = others.filter((line) => !line.startsWith('error: '));
  for (const line of copies) assert.ok(chaos.resent.has(line.replace('user: ', '')), line);
  assert.ok(others.length - copies.length <= (chaos.counts['web message sent again'] ?? 0), others.join('\n'));

  const total = (field) =>
    world.model.requests.reduce((sum, { step }) => sum + step.usage[field], world.sideTokens(field, chaos.session));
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
