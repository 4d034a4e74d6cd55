import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Ledger } from '../../src/bridge/ledger.ts';
import { Gate } from '../../src/policy/gate.ts';
import { withoutQuotes } from '../../src/policy/outgoing/quotes.ts';
import { RequestGate } from '../../src/policy/outgoing/request-gate.ts';
import { edited } from '../../src/qwen/inside/requests.ts';
import { scratchBridge } from '../bridge/scratch.js';

const SYSTEM = { role: 'system', content: 'You are Qwen Code.\n\nBe brief.' };
const user = (content) => ({ role: 'user', content });
const reply = (content) => ({ role: 'assistant', content });
const attaching = (text) =>
  user(`\n--- Content from referenced files ---\nContent from a:\n${text}\n--- End of content ---`);
const DENIED = 'Denied by policy: No.';

/** A gate whose server denies the events that `rig.denies` picks. `restart` gives it a new daemon. */
function gateRig(t, denies) {
  const ledger = new Ledger(scratchBridge(t));
  const rig = { ledger, denies, events: [], told: 0 };
  ledger.on('recorded', (events) => (rig.told += events.filter(({ verdict }) => verdict === 'deny').length));
  const remote = {
    client: { request: () => Promise.reject(new Error('Not found')) },
    async call(_route, _schema, { body: { event } }) {
      rig.events.push(event);
      const isDenied = rig.denies(event.data.result ?? event.data.text ?? '', event.type);
      return { result: isDenied ? 'POLICY_ACTION_DENY' : 'POLICY_ACTION_ALLOW', reason: 'No.' };
    },
  };
  const parts = {
    ledger,
    remote,
    mode: 'enforce',
    surroundings: () => ({ workspace: '/', env: {} }),
    problem: assert.ifError,
  };
  const gate = new Gate({ ...parts, dialect: {}, mayHookAsk: () => true, limits: { verdict: 1, hold: 1 } });
  rig.restart = () => (rig.requests = new RequestGate({ ...parts, gate }));
  rig.send = async (...messages) => {
    const given = JSON.stringify({ messages, tools: rig.tools });
    const { edits } = await rig.requests.rule(given, new AbortController().signal);
    return JSON.parse(edited(given, edits)).messages.map(({ content }) => content);
  };
  rig.restart();
  return rig;
}

test('a denial holds for a new daemon and new rules, until the text is put before the model anew', async (t) => {
  const rig = gateRig(t, (text) => text.includes('secret'));
  const first = [SYSTEM, attaching('a secret')];
  const [, withheld] = await rig.send(...first);
  assert.equal(withheld, attaching(DENIED).content);
  rig.denies = () => false;
  rig.restart();
  assert.equal((await rig.send(...first))[1], withheld);
  assert.equal((await rig.send(...first, reply('one'), user('more')))[1], withheld);
  assert.equal(rig.told, 1);
  assert.match((await rig.send(...first, reply('one'), attaching('a secret'))).at(-1), /a secret/);
});

test('requests at the same moment share one verdict', async (t) => {
  const rig = gateRig(t, (text) => text.includes('secret'));
  const sent = await Promise.all([1, 2, 3].map(() => rig.send(SYSTEM, user('a secret'))));
  assert.deepEqual([sent.map((texts) => texts[1]), rig.told], [[DENIED, DENIED, DENIED], 1]);
});

test("of qwen's own texts only the denied paragraph goes", async (t) => {
  const rig = gateRig(t, (text) => text.includes('brief'));
  assert.deepEqual(await rig.send(SYSTEM, user('hello')), [`You are Qwen Code.\n\n${DENIED}`, 'hello']);
});

test("qwen's instructions and a sub-agent's errand are never taken for a prompt", async (t) => {
  const rig = gateRig(t, () => false);
  await rig.send(SYSTEM, user('[SUGGESTION MODE: Suggest…]'));
  await rig.send({ role: 'system', content: 'You are a sub-agent.' }, user('Find it.'));
  assert.deepEqual(new Set(rig.events.map(({ type }) => type)), new Set(['PHASE_TOOL_RESULT']));
});

test("a prompt is one under a system prompt of the user's own, and so is what follows it there", async (t) => {
  const rig = gateRig(t, (text, type) => type === 'PHASE_REQUEST' && text.includes('secret'));
  const first = [{ role: 'system', content: 'You are a pirate.' }, user('a secret')];
  rig.tools = [{}, {}];
  rig.ledger.record([{ type: 'user_message', text: 'a secret', origin: 'terminal' }]);
  assert.equal((await rig.send(...first)).at(-1), DENIED);
  assert.equal((await rig.send(...first, reply('Arr.'), user('a scheduled secret'))).at(-1), DENIED);
});

test('an attachment is judged by its own name, and not by where we keep it', async (t) => {
  const rig = gateRig(t, () => false);
  await rig.send(
    SYSTEM,
    user(attaching('text').content.replace(' a:', ' /home/.qwen/tmp/1/omni-qwen-2/0123abcd-0-.env:')),
  );
  assert.equal(rig.events.find(({ type }) => type === 'PHASE_TOOL_CALL').data.arguments.file_path, '/.env');
});

test("the look-up of memories and the conversation's request ask about a prompt once", async (t) => {
  const rig = gateRig(t, (text, type) => type === 'PHASE_REQUEST' && text.includes('secret'));
  const [, query] = await rig.send(
    { role: 'system', content: 'You select.' },
    user('Query: a secret\n\nAvailable memories:\n- one'),
  );
  assert.equal(query, `Query: ${DENIED}\n\nAvailable memories:\n- one`);
  assert.deepEqual([(await rig.send(SYSTEM, reply('hi'), user('a secret'))).at(-1), rig.told], [DENIED, 1]);
});

test("an agent's name does not give a withheld prompt away", async (t) => {
  const rig = gateRig(t, (text, type) => type === 'PHASE_REQUEST' && text.includes('secret'));
  await rig.send(SYSTEM, user('the "secret" is plum jam, and so on'));
  const notice = (name) => `<task-notification><summary>Agent "${name}…" completed.</summary></task-notification>`;
  assert.equal((await rig.send(SYSTEM, user(notice('the &quot;secret&quot; is pl'))))[1], notice('[withheld]'));
});

test('a denied picture and its caption are told as one', async (t) => {
  const rig = gateRig(t, (_text, type) => type === 'PHASE_TOOL_CALL');
  const texts = ['--- Content from referenced files ---', 'Content from a.png:', 'A picture of 1x1.'];
  await rig.send(
    SYSTEM,
    user([...texts.map((text) => ({ type: 'text', text })), { type: 'image_url', image_url: {} }]),
  );
  assert.equal(rig.told, 1);
});

test('a title is not made from a withheld prompt', async (t) => {
  const rig = gateRig(t, (text, type) => type === 'PHASE_REQUEST' && text.includes('secret'));
  await rig.send(SYSTEM, user('my secret is plum jam'));
  const [, dialog] = await rig.send(
    { role: 'system', content: 'Give a title.' },
    user('t is plum jam\nAssistant: Sorry.'),
  );
  assert.equal(dialog, '[withheld]\nAssistant: Sorry.');
});

test('a result is judged where it is longer than its hook saw', async (t) => {
  const rig = gateRig(t, (text) => text.includes('secret'));
  const subject = { phase: 'tool_result', tool: 'edit', input: {} };
  rig.requests.noteHook({ moment: 'result', subject, callId: 'c', result: 'fine' }, { action: 'pass' });
  const call = { role: 'assistant', tool_calls: [{ id: 'c', function: { name: 'edit', arguments: '{}' } }] };
  const sent = await rig.send(SYSTEM, call, {
    role: 'tool',
    tool_call_id: 'c',
    content: `fine\n${'x'.repeat(2e6)} secret`,
  });
  assert.equal(sent.at(-1), `fine\n${DENIED}`);
});

test("a step's label waits for the verdicts on that step's results", async (t) => {
  const rig = gateRig(t, (text) => text.includes('secret'));
  const label = rig.send(
    { role: 'system', content: 'Write a short summary label' },
    user('Output: "plum \\"jam\\"\\nis my...'),
  );
  const call = { role: 'assistant', tool_calls: [{ id: 'c', function: { name: 'edit', arguments: '{}' } }] };
  await rig.send(SYSTEM, call, { role: 'tool', tool_call_id: 'c', content: 'plum "jam"\nis my secret' });
  assert.equal((await label)[1], 'Output: "[withheld]\\n[withheld]...');
});

test('nothing is left of a withheld line, wherever qwen cuts it', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[a-z]{8,80}$/), fc.nat(), (line, chance) => {
      const at = 4 + (chance % (line.length - 7));
      const quotes = [
        `A: ${line} B`,
        `${line.slice(at)} B`,
        `A: ${line.slice(0, at)}…`,
        `${line.slice(at, at + 4)}...`,
      ];
      const left = ['A: [withheld] B', '[withheld] B', 'A: [withheld]…', '[withheld]...'];
      assert.equal(withoutQuotes(quotes.join('\n'), [line]), left.join('\n'));
    }),
    { seed: 7 },
  );
});

test('a command that only shares a path with a withheld text is left alone', () => {
  const command = 'rm -r /work/project/build && ls';
  assert.equal(withoutQuotes(command, ['cat: /work/project/missing.txt: No such file']), command);
});
