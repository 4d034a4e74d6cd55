// A session is the same after a wake, and a fork starts as its source is.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { redPicture } from '../../support/attachments.js';
import { hostedWorld } from '../../support/host.js';
import { calls, MODEL, shell } from '../../support/model.js';
import { IS_MAIN } from '../../support/qwens.js';
import { until } from '../../support/wait.js';
import { QWEN_SETTINGS, readFile, writeFile } from '../../support/world.js';
import { attachmentFolders, historyAt, tracesOf, wakeAndAsk, withFile } from './support.js';

const OTHER = 'other-model';
/** On a signal, qwen exits as it does to restart itself. */
const REMOTE_CONTROL = `process.on('SIGUSR2', () => process.exit(42));`;
let world, settings, source;

before(async () => {
  world = await hostedWorld({ stockQwen: true });
  const offer = {
    envKey: 'OPENAI_API_KEY',
    baseUrl: world.model.url,
    generationConfig: { modalities: { image: true } },
  };
  const openai = [MODEL, OTHER].map((id) => ({ id, ...offer }));
  settings = writeFile(join(world.home, '.qwen/settings.json'), { ...QWEN_SETTINGS, modelProviders: { openai } });
  const NODE_OPTIONS = `--require ${writeFile(join(world.root, 'remote.cjs'), REMOTE_CONTROL)}`;
  source = await world.start(['--yolo', '--policy', 'ask'], { cwd: world.folder('shop'), env: { NODE_OPTIONS } });
});
after(() => world.close());

const lastFolder = () => world.folder(IS_MAIN ? 'there' : 'shop');
const factsOf = async ({ id }) => {
  const { approval_mode, model, policy, workspace } = await world.json(['status', id]);
  return { approval_mode, model, policy, workspace };
};
const forkOf = async (session, text, request = {}) =>
  wakeAndAsk(world, (await session.web.call('POST', '/fork', request)).id, text);

test('a fork has the attachments and not the rewound turn, and is no wider than the host allows', async () => {
  const message = withFile('pin lodash@4.17.21 please', 'notes.txt', 'The gate code is 4711.');
  const { buffer } = await redPicture();
  const image_url = `data:image/png;base64,${buffer.toString('base64')}`;
  message.content.push({ type: 'input_image', filename: 'red.png', image_url });
  await source.web.post('message', message);
  await source.turnOver('pin lodash');
  assert.match(historyAt(world.model, 'pin lodash'), /pin lodash@4\.17\.21 please/);
  await source.ask('a turn to take back');
  await source.tui.rewind();
  await until(async () => (await source.web.lines()).includes('notice: rewound'));

  const fork = await forkOf(source, 'in the fork');
  const history = historyAt(world.model, 'in the fork');
  assert.match(history, /The gate code is 4711/);
  assert.doesNotMatch(history, /a turn to take back|no longer available/);
  assert.match(JSON.stringify(world.model.asked('in the fork')[0].messages), /data:image\//);
  assert.deepEqual(await factsOf(fork), { ...(await factsOf(source)), approval_mode: 'default' });
  assert.ok((await fork.web.lines()).includes('notice: mode_narrowed'));
  assert.match((await world.cli(['transcript', fork.id])).stdout, /pin lodash.*Chat rewound.*You said: in the fork/s);

  // The scripted replies quote the attachments' paths.
  await fork.stop();
  await wakeAndAsk(world, fork.id, 'the fork wakes');
  assert.match(historyAt(world.model, 'the fork wakes'), /The gate code is 4711/);
  assert.doesNotMatch(historyAt(world.model, 'the fork wakes'), /a turn to take back/);

  assert.equal(attachmentFolders(world).length, 2);
  await fork.web.call('DELETE', '');
  assert.deepEqual([attachmentFolders(world).length, tracesOf(world, fork.id)], [1, []]);
  assert.deepEqual(await world.panesOf(fork.id), []);
});

test("a switch of the model leaves the user's settings alone", async () => {
  const before = readFile(settings);
  await world.json(['model', source.id, OTHER]);
  await source.ask('after the switch');
  assert.equal(world.model.asked('after the switch')[0].model, OTHER);
  assert.equal(readFile(settings), before);
});

test('a qwen that restarts itself keeps its folder, its history, its mode and its model', async () => {
  // 0.24.4 refuses every /cd, as if it were busy. The space closes the completions, which would take the Enter.
  if (IS_MAIN) await source.tui.submit(`/cd ${lastFolder()} `);
  await until(() => !IS_MAIN || source.journal('recording_moved').length > 0);
  await world.json(['mode', source.id, 'auto-edit']);
  const { qwen_pid } = source.journal('chat').at(-1);
  process.kill(qwen_pid, 'SIGUSR2');
  await until(() => source.journal('chat').at(-1).qwen_pid !== qwen_pid);
  await source.ask('after the restart');
  assert.match(historyAt(world.model, 'after the restart'), /You said: after the switch/);
  assert.equal(world.model.asked('after the restart')[0].model, OTHER);
  assert.equal((await source.status()).approval_mode, 'auto-edit');
});

const IN_PLAN = () => ({ approval_mode: 'plan', model: OTHER, policy: 'ask', workspace: lastFolder() });

test('a session that began in YOLO and was switched to plan wakes in plan, with its model', async () => {
  await world.json(['mode', source.id, 'plan']);
  await source.stop();
  const precious = writeFile(join(lastFolder(), 'precious'), 'Keep.');
  const word = world.model.script(calls(shell(`rm ${precious}`)));
  source = await wakeAndAsk(world, source.id, word);
  assert.ok(existsSync(precious));
  assert.equal(world.model.asked(word)[0].model, OTHER);
  assert.deepEqual(await factsOf(source), IN_PLAN());
  assert.equal(attachmentFolders(world).length, 1);
});

test('a key at the terminal just before the end counts, also after a prune and under new options', async () => {
  await source.tui.press('BTab');
  await until(() => JSON.parse(readFile(join(source.bridge_dir, 'qwen/view.json'))).approvalMode === 'default');
  await source.tui.press('BTab');
  await until(() => JSON.parse(readFile(join(source.bridge_dir, 'qwen/view.json'))).approvalMode === 'auto-edit');
  await source.stop();
  await until(async () => (await world.json(['prune', source.id])).removed.length > 0);
  source = await world.start(['--resume', source.id]);
  assert.deepEqual(await factsOf(source), { ...IN_PLAN(), approval_mode: 'auto-edit' });

  await world.json(['mode', source.id, 'plan']);
  await source.stop();
  source = await world.start(['--resume', source.id, '--max-tool-calls', '5']);
  assert.deepEqual(await factsOf(source), IN_PLAN());
});

test('a fork that has not run starts as its source was, also once that is deleted', async () => {
  const { id } = await source.web.call('POST', '/fork', {});
  await source.web.call('DELETE', '');
  assert.deepEqual([tracesOf(world, source.id), attachmentFolders(world)], [[], []]);
  const fork = await wakeAndAsk(world, id, 'as an orphan');
  assert.deepEqual(await factsOf(fork), IN_PLAN());
  assert.match(historyAt(world.model, 'as an orphan'), /You said: after the restart/);
  assert.ok((await fork.web.lines()).includes('notice: history_rebuilt'));
});
