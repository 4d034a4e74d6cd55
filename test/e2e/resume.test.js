// Runs: more on omnigent, more on built-in with main, release on built-in, release on omnigent with main.
import assert from 'node:assert/strict';
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { execa } from 'execa';
import { CALL_USAGE, promptOf } from '../support/model.js';
import { eventually, freePort, until } from '../support/wait.js';
import { createWorld, worldFor } from '../support/world.js';

const SECRET = 'key-that-is-never-stored';
const exchange = (text) => [`user: ${text}`, `assistant: You said: ${text}`];

// The tests follow one session through its life, in order, because each start of qwen is costly.
describe('resuming a session', () => {
  let world, session, elsewhere;

  /** Asks from the web, and returns the user's messages that the model received, this one included. */
  async function historyAt(text) {
    await session.ask(text);
    const { messages } = world.model.asked(text).at(-1);
    return messages
      .filter(({ role }) => role === 'user')
      .map(promptOf)
      .filter(Boolean);
  }

  async function refusal(args, { machine = world, ...options } = {}) {
    const { exitCode, stdout } = await machine.cli(['--json', '--detach', ...args], options);
    return { exitCode, ...JSON.parse(stdout).error };
  }

  before(async () => {
    world = await createWorld();
    mkdirSync((elsewhere = join(world.root, 'elsewhere')));
    session = await world.start(['--title', 'Parser work', '--model', 'chosen-model', '--openai-api-key', SECRET]);
    await session.ask('first');
  });
  after(() => world.close());

  it('attaches to a live session, and says that new options do not apply', async () => {
    const terminal = await world.terminal(['--resume', session.id.slice(0, 8), '--yolo'], { cwd: elsewhere });
    await terminal.sees('You said: first');
    await session.tui.tmux('detach-client');
    assert.equal(await terminal.exitCode(), 0);
    await terminal.sees("qwen's options were not applied");
    assert.equal(session.journal('launch').length, 1);
  });

  it('offers a live session in the picker, and attaches to it', async () => {
    const terminal = await world.terminal(['--resume'], { cwd: elsewhere });
    const row = await highlight(terminal, world.workspace);
    assert.match(row, new RegExp(`^Parser work · ${world.workspace} · (now|\\d+m ago) · live$`));
    await terminal.press('Enter');
    await terminal.sees('You said: first');
    await session.tui.tmux('detach-client');
    assert.equal(await terminal.exitCode(), 0);
  });

  it('leaves a session to the runner that holds it on another machine', async (context) => {
    const machine = await worldFor(context, { server: world.server });
    const { exitCode, code, message, hint } = await refusal(['--resume', session.url], { machine });
    assert.deepEqual([exitCode, code], [1, 'cannot_resume']);
    assert.match(message, /Another runner holds/);
    assert.ok(hint.includes(session.url), hint);
    assert.deepEqual(await machine.processes(), []);

    const terminal = await machine.terminal(['--resume']);
    assert.match(await highlight(terminal, world.workspace), /Parser work · .* · live elsewhere$/);
  });

  it('offers an ended session in the picker, which Escape leaves', async () => {
    await session.stop();
    const terminal = await world.terminal(['--resume']);
    assert.match(await highlight(terminal, world.workspace), /Parser work · .* · ended$/);
    await terminal.press('Escape');
    assert.equal(await terminal.exitCode(), 130);
  });

  it('has nothing to continue in another folder, or on another server', async () => {
    assert.equal((await refusal(['-c'], { cwd: elsewhere })).code, 'no_session');
    const otherServer = `http://127.0.0.1:${await freePort()}`;
    assert.equal((await refusal(['-c', '--server', otherServer])).code, 'server_unreachable');
  });

  it('relaunches once for two resumes at once, in its own folder, and says so', async () => {
    const resume = () => world.cli(['--json', '--detach', '--resume', session.id], { cwd: elsewhere });
    const results = await Promise.all([resume(), resume()]);
    const notes = results.map(({ stderr }) => stderr).join('\n');
    assert.deepEqual([results[0].exitCode, results[1].exitCode], [0, 0], notes);
    const [one, other] = results.map(({ stdout }) => JSON.parse(stdout));
    session = world.session(one);
    assert.deepEqual([other.daemon_pid, other.tmux], [one.daemon_pid, one.tmux]);
    assert.equal(session.journal('launch').length, 2);
    assert.equal(await session.tui.format('#{pane_current_path}'), world.workspace);
    assert.ok(notes.includes(`own folder, ${world.workspace}`), notes);
    assert.match(notes, /Not repeated.*--openai-api-key/);

    const stdout = (await world.commandLines()).map(({ line }) => line).join('\n');
    assert.equal(stdout.match(/^\S+ \S*pane\.sh$|^\S+ -p \S*pane\.sh$/gm)?.length, 1, stdout);
    assert.equal(stdout.match(/^\S*node .*daemon\S* /gm)?.length, 1, stdout);
    assert.ok(!stdout.includes(SECRET), stdout);
  });

  it('gives qwen its history and its options, and stores no secret', async () => {
    assert.deepEqual(await historyAt('second'), ['first', 'second']);
    assert.equal(world.model.asked('second').at(-1).model, 'chosen-model');
    const found = await execa('grep', ['-rl', '-D', 'skip', SECRET, session.bridge_dir], { reject: false });
    assert.deepEqual([found.exitCode, found.stdout], [1, '']);
  });

  it('mirrors nothing twice, and goes on counting usage', async () => {
    assert.deepEqual(await session.web.lines(), [...exchange('first'), ...exchange('second')]);
    await assertUsage();
  });

  it('shows /clear on the web, and mirrors the new chat', async () => {
    await session.tui.submit('/clear');
    await until(async () => (await session.web.lines()).includes('notice: chat_cleared'));
    assert.deepEqual(await historyAt('third'), ['third']);
    assert.deepEqual((await session.web.lines()).slice(4), ['notice: chat_cleared', ...exchange('third')]);
  });

  it("continues this folder's latest session with -c, from /clear on, though its recording is gone", async () => {
    await session.stop();
    // Under another name, its side calls still count in the usage that is expected.
    const { recording } = session.journal('chat').at(-1);
    renameSync(recording, join(recording, '../gone.jsonl'));
    const { stdout, stderr } = await world.cli(['--json', '--detach', '-c']);
    assert.equal(JSON.parse(stdout).id, session.id, stderr);
    session = world.session(JSON.parse(stdout));
    assert.match(stderr, /Not repeated.*--openai-api-key/);
    assert.match(stderr, /earlier options again: --/);
    assert.match(stderr, /no recording of this session here, so its history is rebuilt/);
    assert.deepEqual(await historyAt('fourth'), ['third', 'fourth']);
  });

  it("shows qwen's own /resume on the web, and mirrors only what is new in that chat", async () => {
    await session.tui.submit(`/resume ${session.journal('chat')[0].chat_id}`);
    await until(async () => (await session.web.lines()).includes('notice: chat_switched'));
    assert.deepEqual(await historyAt('fifth'), ['first', 'second', 'fifth']);
    assert.deepEqual((await session.web.lines('fourth')).slice(2), ['notice: chat_switched', ...exchange('fifth')]);
  });

  it('returns to that chat on the next resume', async () => {
    await session.stop();
    session = await world.start(['--resume', session.id]);
    assert.deepEqual(await historyAt('sixth'), ['first', 'second', 'fifth', 'sixth']);
    assert.deepEqual(await session.web.lines(), [
      ...['first', 'second'].flatMap(exchange),
      'notice: chat_cleared',
      ...['third', 'fourth'].flatMap(exchange),
      'notice: chat_switched',
      ...['fifth', 'sixth'].flatMap(exchange),
    ]);
    await assertUsage();
  });

  /** The server's totals are those of every call that the model answered. */
  function assertUsage() {
    return eventually(async () => {
      const calls = world.model.requests.length;
      const used = Object.values((await session.web.snapshot()).usage_by_model);
      const total = (field) => used.reduce((sum, model) => sum + model[field], 0);
      const spent = (field) => calls * CALL_USAGE[field] + world.sideTokens(field, session);
      assert.deepEqual(['input_tokens', 'cache_read_input_tokens', 'output_tokens'].map(total), [
        spent('input') - spent('cached'),
        spent('cached'),
        spent('output'),
      ]);
    });
  }
});

/** Moves the picker to the row that holds `text`, past the sessions of other tests, and returns that row. */
async function highlight(terminal, text) {
  const current = async () => /^.*● (.*\S)/m.exec(await terminal.screen())?.[1];
  await until(current);
  return until(
    async () => {
      const row = await current();
      if (row.includes(text)) return row;
      await terminal.press('Down');
      await until(async () => (await current()) !== row, { timeoutMs: 1000 });
    },
    { everyMs: 0 },
  );
}
