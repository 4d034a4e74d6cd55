// Runs: release on omnigent.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import sharp from 'sharp';
import { attach, pdfOf, redPicture } from '../../support/attachments.js';
import { launchBrowser, newPage, say, snap } from '../../support/browser.js';
import { MODEL, shell, textOf, tool } from '../../support/model.js';
import { eventually, gate, until } from '../../support/wait.js';
import { api, webSession } from '../../support/web.js';
import { createWorld, QWEN_SETTINGS, readFile, writeFile } from '../../support/world.js';

const SUMMARY = '<state_snapshot>We made files.</state_snapshot>';
let world, session, browser, page, summarise;
before(async () => {
  world = await createWorld({
    fallback: (prompt) => (/summarizes a conv|<state_snapshot> XML/.test(prompt) ? [summarise, summarise] : undefined),
  });
  const models = [MODEL, 'other-model'].map((id) => ({
    id,
    envKey: 'OPENAI_API_KEY',
    baseUrl: world.model.url,
    generationConfig: { modalities: { image: true }, contextWindowSize: 200_000 },
  }));
  writeFile(join(world.home, '.qwen/settings.json'), {
    ...QWEN_SETTINGS,
    tools: { approvalMode: 'default', todoWrite: { enabled: true } },
    permissions: { allow: ['Agent', 'Bash(echo *)'] },
    modelProviders: { openai: models },
  });
  writeFile(join(world.home, '.qwen/commands/greet.md'), 'Greet {{args}} warmly.');
  session = await world.start();
  browser = await launchBrowser();
  page = await newPage(browser, 1200, 900);
  await page.goto(session.url);
});
after(async () => {
  await browser?.close();
  await world.close();
});

const isSettled = async () => {
  const { status, pending_inputs } = await session.web.snapshot();
  return status === 'idle' && pending_inputs.length === 0 && session.peek().status === 'idle';
};
const compactions = () => session.journal('compaction').map(({ status }) => status);

const children = async () =>
  (await api(world.server, 'GET', `/v1/sessions/${session.id}/child_sessions?order=asc`)).data.map(({ id }) =>
    webSession(world.server, id),
  );
const agent = (prompt, run_in_background, description = 'Count: the files') =>
  tool('agent', { description, prompt, subagent_type: 'general-purpose', run_in_background });

test('/compact ends as failed, with the reason, when qwen declines', async () => {
  await say(page, '/compact');
  await page.getByText('The context was not compacted').waitFor();
  await until(isSettled);
  assert.deepEqual(compactions(), ['failed']);
  assert.match(session.journal('notice').at(-1).text, /too little history/);
});

test('a large image and a file reach the model, and approvals still work', async () => {
  const raw = { width: 1500, height: 1000, channels: 3 };
  const noise = await sharp(randomBytes(1500 * 1000 * 3), { raw })
    .jpeg({ quality: 90 })
    .toBuffer();
  const word = world.model.script({ calls: [shell('touch seen.txt')] }, { say: 'I see noise.' });
  await attach(
    page,
    { name: 'my noise (1).jpg', mimeType: 'image/jpeg', buffer: noise },
    { name: 'заметки.txt', mimeType: 'text/plain', buffer: Buffer.from('The password is swordfish.') },
  );
  await say(page, `${word} from me@example.com`);

  const [card] = await session.web.awaitCards(1);
  assert.match(card.content_preview, /touch seen/);
  await session.web.answer(card, 'accept');
  await session.turnOver(word);
  const { content } = world.model.asked(word)[0].messages.at(-1);
  assert.match(content.find(({ type }) => type === 'image_url').image_url.url, /^data:image\/jpeg;base64,/);
  assert.match(textOf({ content }), /The password is swordfish/);
  assert.deepEqual(readdirSync(world.workspace), ['seen.txt']);
  assert.equal(session.journal('approval_asked').length, 1);

  const [echo] = await session.web.itemsFrom(word);
  assert.deepEqual(echo.content.map(({ type }) => type).sort(), ['input_file', 'input_image', 'input_text']);
  assert.equal(textOf(echo), `${word} from me@example.com`);
  await page.getByText('I see noise.').waitFor();
  await snap(page, 'attachments');
});

test('an image alone is a message, and one that is no image is refused whole', async () => {
  await attach(page, await redPicture());
  await say(page, '');
  await until(() => session.journal('user_message').at(-1).attachments[0] === 'red.png');
  await until(isSettled);
  assert.ok(
    world.model.requests
      .at(-1)
      .messages.at(-1)
      .content.some(({ type }) => type === 'image_url'),
  );

  const broken = { type: 'input_image', filename: 'x.png', image_url: 'data:image/png;base64,iVBORw0KGgo=' };
  const content = [broken, { type: 'input_text', text: 'with a broken picture' }];
  await assert.rejects(session.web.post('message', { role: 'user', content }));
  await session.ask('a plain one');
  assert.equal(world.model.asked('with a broken picture').length, 0);
});

test('a PDF reaches the model as its text, and an SVG as its source', async () => {
  const drawing = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle id="moon" r="4"/></svg>';
  await attach(page, pdfOf('The key is under the mat.'), {
    name: 'sky.svg',
    mimeType: 'image/svg+xml',
    buffer: Buffer.from(drawing),
  });
  await say(page, 'two documents');
  const events = await session.turnOver('two documents');
  assert.match(world.model.told('two documents'), /The key is under the mat/, 'This test needs pdftotext.');
  assert.ok(world.model.told('two documents').includes(drawing));
  assert.deepEqual(
    events.filter(({ type }) => type === 'notice'),
    [],
  );
  await until(isSettled);
});

test('a text file that qwen could not read, or a command with a file, is refused with the reason', async () => {
  for (const [name, mimeType, buffer, words, reason] of [
    ['log.txt', 'text/plain', Buffer.from('\uFEFFwide', 'utf16le'), 'with a wide file', /log.txt is not UTF-8/],
    ['a.json', 'application/json', Buffer.from('["café"]', 'latin1'), 'with an old file', /a.json is not UTF-8/],
    ['b.txt', 'text/plain', Buffer.from('fine'), '/greet with a file', /\/greet cannot take a file/],
  ]) {
    await attach(page, { name, mimeType, buffer });
    await say(page, words);
    await page
      .getByText(reason)
      .first()
      .waitFor()
      .finally(() => snap(page, `refused-${name}`));
    await page.getByRole('button', { name: `Remove ${name}` }).click();
  }
  await session.ask('a narrow one');
  assert.equal(world.model.asked('with a').filter(({ prompt }) => prompt.includes('file')).length, 0);
});

test('a workspace file chosen in the composer reaches the model as its content', async () => {
  writeFile(join(world.workspace, 'to do.md'), 'Feed the cat.');
  await session.ask('[Attached: to do.md]\n\nwhat is in it?');
  assert.match(textOf(world.model.requests.at(-1).messages.at(-1)), /Feed the cat/);
  await until(isSettled);
});

test('the to-do list shows', async () => {
  const todos = [
    { id: '1', content: 'Read the code', status: 'completed' },
    { id: '2', content: 'Mend the bug', status: 'in_progress' },
  ];
  const usage = { input: 100_000, cached: 0, output: 10 };
  await session.ask(world.model.script({ calls: [tool('todo_write', { todos })] }, { say: 'Planned.', usage }));
  await page.getByTestId('plan-tracker').waitFor();
  const shown = (await session.web.snapshot()).todos.map(({ content, status }) => `${content}: ${status}`);
  assert.deepEqual(shown, ['Read the code: completed', 'Mend the bug: in_progress']);
});

test('/compact shows progress, completes, and the context figure falls', async () => {
  await page.getByRole('button', { name: '50% of context used' }).waitFor();
  const held = gate();
  summarise = { say: [held, SUMMARY], usage: { input: 100_000, cached: 0, output: 20 } };
  await say(page, '/compact');
  await page.getByText(/Compacting/).waitFor();
  await snap(page, 'compacting');
  assert.equal(session.peek().status, 'running');
  held.open();
  await page.getByText(/Compacting/).waitFor({ state: 'hidden' });
  await until(isSettled);
  assert.deepEqual(compactions().slice(1), ['in_progress', 'completed']);
  await page.getByRole('button', { name: /^([1-4]?\d)% of context used/ }).waitFor();
  const item = (await session.web.items()).find(({ type }) => type === 'compaction');
  assert.deepEqual([item.summary, item.last_item_id], [SUMMARY, item.id]);
  await snap(page, 'compacted');
});

for (const [status, step] of [
  ['completed', { say: SUMMARY }],
  ['failed', { say: '' }],
]) {
  test(`qwen's own compression ends as ${status}, within one turn`, async () => {
    await session.ask(world.model.script({ say: 'Full.', usage: { input: 170_000, cached: 0, output: 10 } }));
    summarise = { ...step, usage: { input: 170_000, cached: 0, output: 20 } };
    const events = await session.ask(`go on, ${status}`);
    const kept = events.filter(({ type }) => /^(compaction|user_message|assistant_message|turn_end)$/.test(type));
    assert.deepEqual(
      kept.map((event) => event.status ?? event.outcome ?? event.type),
      ['user_message', 'in_progress', status, 'assistant_message', 'completed'],
    );
    assert.equal(session.journal('user_message').filter(({ text }) => text === `go on, ${status}`).length, 1);
  });
}

test('slash commands show their output and leave nothing pending, and no dialog', async () => {
  const outputs = {
    '/about': /cliVersion: \d/,
    '/stats': /Session ID/,
    '/nope': /Unknown command/,
    '/model': /other-model/,
  };
  for (const [command, expected] of Object.entries(outputs)) {
    await session.ask(command);
    assert.match((await session.web.items()).find(({ name }) => `/${name}` === command).output, expected);
    await until(isSettled);
  }
  await session.ask('/greet Ada');
  assert.match(world.model.requests.at(-1).prompt, /Greet Ada warmly/);
  await until(isSettled);
  await snap(page, 'commands');
});

test('a model change and /rename show', async () => {
  await session.ask('/model other-model');
  await session.tui.submit('/rename Bug hunt');
  await eventually(async () => {
    const { llm_model, title } = await session.web.snapshot();
    assert.deepEqual([llm_model, title], ['other-model', 'Bug hunt']);
  });
  await page.getByText('Bug hunt', { exact: true }).first().waitFor();
  assert.equal((await session.status()).title, 'Bug hunt');
});

test("the terminal's ! command shows, once", async () => {
  await session.tui.type('!');
  await session.tui.sees('shell mode enabled');
  await session.tui.submit('echo banged > bang.txt');
  await page.getByText('echo banged > bang.txt').waitFor();
  await session.tui.press('Escape');
  await session.ask('echo banged > bang.txt');
  assert.equal(readFile(join(world.workspace, 'bang.txt')), 'banged\n');
  assert.equal(session.journal('shell_command').length, 1);
});

test("sub-agents' work shows under their names, and their tokens count once", async () => {
  const held = gate();
  const task = (answer) => world.model.script({ calls: [shell('echo counted')] }, { say: answer });
  const prompts = [task('Three files.'), task([held, 'Four files.'])];
  await session.ask(world.model.script({ calls: [agent(prompts[0], false)] }, { calls: [agent(prompts[1], true)] }));

  const work = (index) => [`user: ${prompts[index]}`, 'call: run_shell_command', 'result'];
  await eventually(async () => assert.deepEqual(await (await children())[1].lines(), work(1)));
  const [first, second] = await children();
  assert.equal((await second.snapshot()).status, 'running');
  held.open();
  await session.turnOver('completed.');
  await eventually(async () => {
    assert.deepEqual(await first.lines(), [...work(0), 'assistant: Three files.']);
    assert.deepEqual(await second.lines(), [...work(1), 'assistant: Four files.']);
    assert.equal((await second.snapshot()).status, 'idle');
    const used = Object.values((await session.web.snapshot()).usage_by_model).map((model) => model.output_tokens);
    const said = world.model.requests.map(({ step }) => step.usage?.output ?? 50);
    const sum = (numbers) => numbers.reduce((a, b) => a + b);
    assert.equal(sum(used), sum(said) + world.sideTokens('output', session));
  });
  await page.getByText('Count – the files #2').first().waitFor();
  await snap(page, 'sub-agents');
});

test("a message on a finished sub-agent's page is refused, and leaves it as it was", async () => {
  const [child] = await children();
  const before = await child.lines();
  await assert.rejects(child.send('one more thing'), { status: 409 });
  assert.deepEqual([(await child.snapshot()).status, await child.lines()], ['idle', before]);
});

test('a sub-agent that fails or is stopped shows that, with the cause', async () => {
  const failing = (say) => world.model.script({ status: 400, say });
  const endless = world.model.script({ say: ['Thinking', gate()] });
  const word = world.model.script({
    calls: [
      agent(failing('no quota left'), false, 'Fail in front'),
      agent(failing('no such model'), true, 'Fail behind'),
    ],
  });
  const stopped = world.model.script({ calls: [agent(endless, false, 'Run on')] });
  await session.web.send(stopped);
  await until(() => world.model.asked(endless).length > 0);
  await session.web.post('interrupt');
  await session.turnOver(stopped);
  await session.ask(word);

  for (const line of ['Failed Fail in front', 'Failed Fail behind', 'Stopped Run on'])
    await page.getByTestId('subagent-activity').filter({ hasText: line }).waitFor({ state: 'attached' });
  const { data } = await api(world.server, 'GET', `/v1/sessions/${session.id}/child_sessions`);
  const childNamed = (name) => data.find(({ title }) => title.startsWith(name));
  const causes = { 'Fail in front': /400 no quota left$/, 'Fail behind': /400 no such model$/, 'Run on': /stopped/ };
  for (const [name, cause] of Object.entries(causes)) assert.match(childNamed(name).last_task_error.message, cause);
  await snap(page, 'sub-agent-outcomes');
  await page.goto(`${world.server.url}/c/${childNamed('Fail in front').id}?panel=agents`);
  await page.getByPlaceholder('This sub-agent session is closed').waitFor();
  await page.getByTestId('error-pill').waitFor();
  await snap(page, 'sub-agent-failed');
});

test('attachments are removed when the session ends', async () => {
  const saved = () =>
    readdirSync(join(world.home, '.qwen/tmp'), { recursive: true }).filter((name) => /red\.png/.test(name));
  assert.equal(saved().length, 1);
  await session.stop();
  await until(() => saved().length === 0);
});
