import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { launchBrowser, newPage, signIn, snap } from '../../support/browser.js';
import { append, calls, MODEL, tool } from '../../support/model.js';
import { DENY_REASON, govern, MARKS } from '../../support/policies.js';
import { SERVER_KIND } from '../../support/servers.js';
import { gate, until } from '../../support/wait.js';
import { api } from '../../support/web.js';
import { createWorld, QWEN_SETTINGS, readFile, writeFile } from '../../support/world.js';

const OTHER = 'other-model';
let world, session;

before(async () => {
  world = await createWorld();
  const offer = (id, more) => ({ id, envKey: 'OPENAI_API_KEY', baseUrl: world.model.url, ...more });
  const openai = [offer(MODEL), offer(OTHER), offer('for-suggestions', { fastOnly: true })];
  writeFile(join(world.home, '.qwen/settings.json'), { ...QWEN_SETTINGS, modelProviders: { openai } });
  session = await world.start();
  await govern(world.server, session.id);
});
after(() => world.close());

const isBuiltIn = SERVER_KIND === 'built-in';
const setMode = (mode) => world.json(['mode', session.id, mode]);
const write = (name) => tool('write_file', { file_path: join(world.workspace, name), content: 'x\n' });

/** Waits until the status and the server both name the mode. */
async function shows(mode) {
  await until(() => session.peek().approval_mode === mode);
  await until(async () => (await session.web.snapshot()).labels['omni-qwen.approval-mode'] === mode);
}

/** Starts a turn whose model stands still until `go`, and then makes the calls. */
async function heldTurn(...list) {
  const held = gate();
  const word = world.model.script({ say: ['Wait. ', held], calls: list });
  await session.web.send(word);
  await until(() => world.model.asked(word).length > 0);
  return { word, go: held.open };
}

async function declineCard(word) {
  await session.web.answer((await session.web.awaitCards())[0], 'decline');
  await session.turnOver(word);
}

test('a change at the terminal shows while qwen is idle, and YOLO stands out', async () => {
  await shows('default');
  await session.tui.submit('/approval-mode yolo');
  await shows('yolo');
  assert.equal((await session.status()).approval_mode, 'yolo');
  for (const args of [['ls'], ['status', session.id]])
    assert.match((await world.cli(args)).stdout, /YOLO \(never asks/);
  await session.tui.press('BTab');
  await shows('plan');
});

test('an idle switch takes effect, keeps a draft, writes no setting and widens no policy', async () => {
  const settings = readFile(join(world.home, '.qwen/settings.json'));
  await session.tui.type('my draft');
  await session.tui.sees('my draft');
  assert.deepEqual(await setMode('yolo'), { session_id: session.id, approval_mode: 'yolo' });
  assert.equal((await session.status()).approval_mode, 'yolo');
  await session.tui.sees(/^\* my draft/m);
  assert.equal(readFile(join(world.home, '.qwen/settings.json')), settings);

  const word = world.model.script(calls(append('free')), calls(append(MARKS.deny)));
  await session.ask(word);
  assert.deepEqual([world.runsOf('free'), world.runsOf(MARKS.deny)], [1, 0]);
  assert.ok(world.model.told(word).includes(DENY_REASON));
});

test('a switch in the middle of a turn holds for its next call, also in a narrow pane', async () => {
  const narrowed = await heldTurn(append('asked'));
  await setMode('default');
  narrowed.go();
  await declineCard(narrowed.word);
  assert.equal(world.runsOf('asked'), 0);

  const widened = await heldTurn(write('edited'));
  await session.tui.tmux('resize-window', '-x', '44', '-y', '20');
  await setMode('auto-edit');
  assert.equal(await session.tui.format('#{window_width}'), '44');
  await session.tui.tmux('resize-window', '-x', '120', '-y', '40');
  widened.go();
  await session.turnOver(widened.word);
  assert.equal(world.runsOf('edited'), 1);
  await session.tui.sees('my draft');
});

test('a call that comes as the switch passes through YOLO does not run unasked', async () => {
  const { word, go } = await heldTurn(append('slipped'));
  const switching = isBuiltIn ? session.web.post('mode_change', { mode: 'default' }) : setMode('default');
  go();
  // If the call comes first, the switch is refused.
  await switching.catch((error) => assert.match(error.message, /a call waits for an answer/));
  await declineCard(word);
  await setMode('default');
  assert.equal(world.runsOf('slipped'), 0);
});

test('while a call waits, only YOLO is taken, and it answers qwen but not a policy', async () => {
  const word = world.model.script(calls(write('first'), append('second')));
  await session.web.send(word);
  await session.web.awaitCards(2);
  const refused = await world.cli(['--json', 'mode', session.id, 'plan']);
  assert.deepEqual([refused.exitCode, JSON.parse(refused.stdout).error.code], [1, 'not_switched']);
  assert.equal(existsSync(join(world.workspace, 'first')), false);
  await setMode('yolo');
  await session.turnOver(word);
  assert.deepEqual([world.runsOf('first'), world.runsOf('second')], [1, 1]);

  await setMode('default');
  const asking = world.model.script(calls(append(MARKS.ask)));
  await session.web.send(asking);
  await session.web.awaitCards();
  assert.equal((await world.cli(['mode', session.id, 'yolo'])).exitCode, 1);
  await declineCard(asking);
  assert.equal(world.runsOf(MARKS.ask), 0);
});

test('the model is chosen from those on offer, and mid-turn it waits and says so', async () => {
  assert.equal((await world.cli(['model', session.id])).stdout, `${MODEL}\n${OTHER}`);
  for (const args of [
    ['model', session.id, `${OTHER} and a prompt`],
    ['mode', session.id, 'wild'],
  ])
    assert.equal((await world.cli(args)).exitCode, 2);
  const switched = await world.json(['model', session.id, OTHER]);
  assert.deepEqual(switched, { session_id: session.id, model: OTHER, model_options: [MODEL, OTHER], queued: false });

  const { word, go } = await heldTurn(tool('glob', { pattern: '*' }));
  assert.equal((await world.json(['model', session.id, MODEL])).queued, true);
  await until(async () => (await session.web.lines()).includes('notice: model_waits'));
  go();
  await session.ask('which model now');
  assert.deepEqual([...new Set(world.model.asked(word).map(({ model }) => model))], [OTHER]);
  assert.equal(world.model.asked('which model now')[0].model, MODEL);
});

test("the server's model_change event switches the model", async () => {
  if (isBuiltIn) await session.web.post('model_change', { model: OTHER });
  else await session.web.call('PATCH', '', { model_override: OTHER });
  await until(async () => (await session.web.snapshot()).llm_model === OTHER);
  await session.ask('after the event');
  assert.equal(world.model.asked('after the event')[0].model, OTHER);
});

test('the mode is read in another language too', async () => {
  await session.ask('/language ui ja');
  await session.tui.sees('許可を確認');
  await session.tui.press('BTab');
  await shows('auto-edit');
  await setMode('auto');
  await shows('auto');
  const { word, go } = await heldTurn(append('japanese'));
  await setMode('yolo');
  go();
  await session.turnOver(word);
  assert.equal(world.runsOf('japanese'), 1);
});

// Omnigent's page has no such controls for qwen.
if (isBuiltIn)
  test("the built-in page's pickers show and switch both", async (context) => {
    await assert.rejects(session.web.post('mode_change', { mode: 'wild' }), /Choose from: plan/);
    const browser = await launchBrowser();
    context.after(() => browser.close());
    const page = await newPage(browser, 1000, 700);
    const { ticket } = await api(world.server, 'POST', '/auth/ticket');
    await signIn(page, `${session.url}?t=${ticket}`);
    const mode = page.locator('header').getByLabel('Approval mode');
    await until(async () => (await mode.inputValue()) === 'yolo');
    await snap(page, 'pickers');
    await mode.selectOption('default');
    await until(async () => (await mode.inputValue()) === 'default');
    await page.getByLabel('Model').selectOption(MODEL);
    await until(() => session.peek().model === MODEL);
    const word = world.model.script(calls(append('picked')));
    await session.web.send(word);
    await declineCard(word);
    assert.deepEqual([world.runsOf('picked'), world.model.asked(word)[0].model], [0, MODEL]);
  });
