import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { CALL_USAGE, calls, MODEL, shell } from '../../support/model.js';
import { qwenCommand } from '../../support/install.js';
import { eventually, gate, until } from '../../support/wait.js';
import { createWorld } from '../../support/world.js';

const OFF = ['--policy', 'off'];
const LACKS = /0\.12\.0 .* has no --json-file.*no streaming and no policy.*not on the web/;

let world, model, session, web, tui;
before(async () => {
  world = await createWorld({ env: { OMNIGENT_QWEN_PATH: await qwenCommand('0.12.0') }, stockQwen: true });
  ({ model } = world);
});
after(() => world.close());

const exchange = (text) => [`user: ${text}`, `assistant: You said: ${text}`];
const waitsFor = (pattern) => until(() => pattern.test(session.peek().waiting_on));

test('it is refused with a policy, and leaves no session', async () => {
  for (const policy of [[], ['--policy', 'ask']]) {
    const { exitCode, stderr } = await world.cli(['--detach', ...policy]);
    assert.equal(exitCode, 2);
    assert.match(stderr, /0\.12\.0 .* has no --json-file.*npm install.*--policy off/s);
  }
  assert.deepEqual(await world.json(['ls']), []);
});

test('the start, status, doctor, the status line and the web say what it lacks', async () => {
  const { stdout, stderr } = await world.cli(['--json', '--detach', ...OFF]);
  assert.match(stderr, LACKS);
  session = world.session(JSON.parse(stdout));
  ({ web, tui } = session);
  assert.match((await world.cli(['status', session.id])).stdout, LACKS);
  assert.match((await world.cli(['doctor'])).stdout, /only with --policy off, in basic mode/);
  assert.match(await tui.format('#{@state}'), /basic mode/);
  await eventually(async () => assert.match((await web.items())[0].message, LACKS));
});

test('a typed turn is mirrored, with its approval at the terminal, and its usage', async () => {
  const word = model.script({ think: 'Hm.', ...calls(shell('echo x >> ran')) }, { say: 'It ran.' });
  await tui.submit(word);
  await waitsFor(/approval/);
  await web.send('1');
  await until(() => session.peek().queued === 1);
  assert.equal(world.runsOf('ran'), 0);
  await tui.press('1');
  await until(async () => (await web.lines()).includes('assistant: You said: 1'));
  const work = ['thinking: Hm.', 'call: run_shell_command', 'result', 'assistant: It ran.'];
  assert.deepEqual(await web.lines(word), [`user: ${word}`, ...work, ...exchange('1')]);
  assert.equal(world.runsOf('ran'), 1);
  await eventually(async () =>
    assert.equal((await web.snapshot()).usage_by_model[MODEL].output_tokens, 3 * CALL_USAGE.output),
  );
});

test('messages are pasted one at a time, and none is read as keys', async () => {
  const hold = gate();
  const first = model.script({ say: [hold, 'Finally.'] });
  const texts = [
    '!',
    '!echo x >> keys',
    'a\n\tb 🙂 \\',
    'x\x1b[201~\r!echo x >> keys\r',
    'see @ran',
    'long '.repeat(900),
  ];
  await web.send(first);
  await until(() => model.asked(first).length);
  for (const text of [...texts, 'the last']) await web.send(text);
  hold.open();
  await session.turnOver('the last');
  assert.deepEqual(
    (await web.lines(first)).map((line) => line.replace(/^assistant.*/s, 'reply')),
    [first, ...texts, 'the last'].flatMap((text) => [`user: ${text}`, 'reply']),
  );
  assert.equal(model.asked('a\n    b 🙂 \\').length, 1);
  assert.equal(model.asked('long long').at(0).prompt.length > 4400, true);
  assert.equal(world.runsOf('keys'), 0);
});

test('a message waits for a draft, shell mode and a dialog', async () => {
  const obstacles = [
    [/draft/, () => tui.type('my draft'), '> my draft', 'C-u'],
    [/shell mode/, () => tui.type('!'), 'shell mode enabled', 'Escape'],
    [/dialog/, () => tui.submit('/theme'), 'Select Theme', 'Escape'],
  ];
  for (const [index, [cause, put, sign, key]] of obstacles.entries()) {
    const text = `echo x >> waited-${index}`;
    await put();
    await tui.sees(sign);
    await web.send(text);
    await until(() => session.peek().queued === 1);
    await waitsFor(cause);
    assert.ok(!(await tui.screen()).includes(text));
    await tui.press(key);
    await session.turnOver(text);
    assert.deepEqual(await web.lines(text), exchange(text));
  }
});

test('Stop interrupts, and leaves the composer as it was', async () => {
  for (const draft of ['my draft', '']) {
    const word = model.script({ say: [`Half of ${draft.length}`, gate()] });
    await web.send(word);
    await tui.sees(`Half of ${draft.length}`);
    await tui.type(draft);
    await tui.sees(`> ${draft}`);
    await web.post('interrupt');
    assert.equal((await session.turnOver(word)).at(-1).outcome, 'interrupted');
    assert.equal((await web.lines(word))[1], `assistant (interrupted): Half of ${draft.length}`);
    await tui.sees(draft ? /^> my draft\W*$/m : /^> {3}Type/m);
    await tui.press('C-u');
    await tui.sees(/^> {3}Type/m);
  }
});

test('a model error fails the turn', async () => {
  const word = model.script({ status: 400, say: 'no such model' });
  assert.equal((await session.ask(word)).at(-1).outcome, 'failed');
  assert.deepEqual(await web.lines(word), [`user: ${word}`, 'error: model_error']);
});

test("another qwen's chat in the same folder is not taken for ours, and the one after /clear is", async () => {
  const { stdout, exitCode } = await world.cli([...OFF, '-p', 'from another']);
  assert.deepEqual([exitCode, stdout], [0, 'You said: from another']);
  await session.ask('/clear');
  await session.ask('after the clear');
  assert.deepEqual((await web.lines()).slice(-4), [
    'command: clear',
    'notice: chat_cleared',
    ...exchange('after the clear'),
  ]);
  assert.equal(session.journal('chat').length, 2);
});

test('it quits, and resumes with its history, but not with a policy', async () => {
  await tui.submit('/quit');
  await until(() => session.peek().status === 'ended');
  assert.equal((await world.cli(['--detach', '--resume', session.id, '--policy', 'enforce'])).exitCode, 2);
  const { stdout } = await world.cli([...OFF, '--resume', session.id, '-p', 'back again']);
  assert.equal(stdout, 'You said: back again');
  assert.match(JSON.stringify(model.requests.at(-1).messages), /You said: after the clear/);
  assert.deepEqual((await web.lines('after the clear')).slice(2), ['notice: basic_mode', ...exchange('back again')]);
});
