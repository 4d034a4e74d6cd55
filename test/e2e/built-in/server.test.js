import assert from 'node:assert/strict';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import Database from 'libsql';
import { request, WebSocket } from 'undici';
import { ownServer, serverFile, serverPids } from '../../support/built-in.js';
import { calls, shell } from '../../support/model.js';
import { gate, until } from '../../support/wait.js';
import { webSession } from '../../support/web.js';
import { createWorld, NO_SERVER, readFile, worldFor, writeFile } from '../../support/world.js';

const rulesOf = (world) => join(world.home, '.config/omni-qwen/policies.yaml');

describe('with no server named', () => {
  let world, terminal, session, server, web;
  before(async () => {
    world = await createWorld({ server: NO_SERVER });
    terminal = await world.terminal([]);
    await terminal.sees(/Type your message[^]*connected/);
    const [view] = await world.json(['ls']);
    server = ownServer(world, view);
    session = world.session(view);
    web = session.web = webSession(server, view.id);
  });
  after(() => world.close());

  const statusOf = async (path, headers, method = 'GET') => {
    const { statusCode, body } = await request(`${server.url}${path}`, { method, headers });
    await body.dump();
    return statusCode;
  };

  test('the built-in server starts by itself and serves the session', async () => {
    await session.ask('hello');
    assert.deepEqual(await web.lines(), ['user: hello', 'assistant: You said: hello']);
    assert.equal(session.url, `${server.url}/c/${session.id}`);
    assert.match(server.url, /^http:\/\/127\.0\.0\.1:\d+$/);
  });

  test("the status line's link signs in once, and its cookie opens no data", async () => {
    const [link] = /http:\S+/.exec(
      (await terminal.screen()).split('\n').findLast((line) => line.includes('connected')),
    );
    const page = await fetch(link, { method: 'POST' });
    const [, token, path] = /omni-qwen-token" content="([^"]+)"[^]*content="(\/c\/\w+)"/.exec(await page.text());
    assert.equal(path, `/c/${session.id}`);
    const [cookie] = page.headers.get('set-cookie').split(';');
    assert.equal((await fetch(link)).status, 401);
    assert.equal(await statusOf(`/c/${session.id}`, { cookie }), 200);
    assert.equal(await statusOf('/v1/sessions', { cookie }), 401);
    assert.equal(await statusOf('/v1/sessions', { authorization: `Bearer ${token}` }), 200);
  });

  test('every route but health wants the secret, and a foreign Host or Origin gets nothing', async () => {
    const own = `/v1/sessions/${session.id}`;
    for (const path of [
      '/',
      `/c/${session.id}`,
      '/assets/app.js',
      '/api/version',
      '/v1/sessions',
      `${own}/items`,
      `${own}/stream`,
    ]) {
      assert.equal(await statusOf(path, { authorization: 'Bearer wrong' }), 401, path);
    }
    for (const path of [`${own}/events`, '/auth/ticket']) assert.equal(await statusOf(path, {}, 'POST'), 401, path);
    assert.deepEqual(await (await fetch(`${server.url}/health?session_ids=${session.id}`)).json(), { status: 'ok' });
    assert.equal(await statusOf(own, { ...server.headers, host: 'rebound.test' }), 403);
    assert.equal(await statusOf(own, { ...server.headers, origin: 'http://127.0.0.1:1' }), 403);

    const tunnel = `${server.url.replace('http', 'ws')}/v1/runners/someone/tunnel`;
    for (const headers of [{}, { ...server.headers, origin: 'http://site.test' }])
      await once(new WebSocket(tunnel, { headers }), 'error');
    assert.equal(statSync(serverFile(world, '')).mode & 0o777, 0o700);
  });

  test('an edit of the rules holds at once, and a broken file stops every call and names its line', async () => {
    const outputOf = async (name) => {
      const events = await session.ask(world.model.script(calls(shell(`touch ${name}`))));
      assert.equal(readFile(join(world.workspace, name)), undefined);
      return events.find(({ type }) => type === 'tool_result').output;
    };
    writeFile(rulesOf(world), '- tool: run_shell_command\n  pattern: touch\n  action: deny\n  reason: No touching.\n');
    assert.match(await outputOf('denied'), /No touching/);

    const broken = gate();
    const word = world.model.script({ say: [broken], ...calls(shell('touch broken')) });
    await web.send(word);
    await until(() => world.model.asked(word).length > 0);
    writeFile(rulesOf(world), '- tool: Bash\n  action: denny\n');
    broken.open();
    await assert.rejects(web.send('more'), /policies\.yaml:2/);
    assert.match(
      (await until(() => session.journal('tool_result').find(({ output }) => /checked/.test(output)))).output,
      /policies\.yaml:2/,
    );
    assert.equal(readFile(join(world.workspace, 'broken')), undefined);
    const { exitCode, stderr } = await world.cli(['--detach']);
    assert.equal(exitCode, 1);
    assert.match(stderr, /policies\.yaml:2: action/);
    writeFile(rulesOf(world), '');
    await session.turnOver(word);
  });

  test('a denial without a reason refuses a web message, and a dead rule is shown wherever rules are read', async () => {
    writeFile(rulesOf(world), "- {on: prompt, pattern: x, action: deny, reason: ''}\n- {tool: Shel, action: deny}\n");
    await assert.rejects(web.send('x'), { status: 403 });
    const [tried, served, doctor, started] = await Promise.all(
      [['rules', 'test', 'prompt', 'x', '--json'], ['serve'], ['doctor'], ['--detach', '--resume', '0'.repeat(32)]].map(
        (args) => world.cli(args),
      ),
    );
    for (const text of [tried.stderr, served.stderr, doctor.stdout, started.stderr])
      assert.match(text, /policies\.yaml:2: tool: qwen has no tool "Shel"/);
    const { verdict, rule, warnings } = JSON.parse(tried.stdout);
    assert.deepEqual([verdict, rule, warnings[0].line], ['deny', { number: 1, line: 1 }, 2]);
    await terminal.sees('policies.yaml:2 cannot match');
    writeFile(rulesOf(world), '');
  });

  for (const victims of [['server'], ['supervisor', 'server']]) {
    test(`it comes back with its sessions after a kill of the ${victims.join(' and the ')}`, async () => {
      const before = await serverPids(world);
      for (const victim of victims) process.kill(before[victim][0], 'SIGKILL');
      await until(async () => (await web.snapshot()).runner_online);
      await session.ask(`after losing the ${victims[0]}`);
      assert.equal((await web.lines())[0], 'user: hello');
      const { supervisor, server } = await serverPids(world);
      assert.deepEqual([supervisor.length, server.length], [1, 1]);
      assert.notDeepEqual(server, before.server);
    });
  }

  test('serve prints a new link when the server is up, and none in JSON', async () => {
    const { stdout, exitCode } = await world.cli(['serve']);
    assert.equal(exitCode, 0);
    assert.equal((await fetch(stdout)).status, 200);
    assert.deepEqual(await world.json(['serve']), { url: server.url, started: false, rules: rulesOf(world) });
  });
});

test('commands at once share one server, which leaves a taken port and exits when unused', async (t) => {
  const world = await worldFor(t, { server: NO_SERVER, env: { OMNI_QWEN_IDLE_SECONDS: '8' } });
  const squatter = createServer(() => assert.fail('A stranger on the old port was contacted.')).listen(0, '127.0.0.1');
  await once(squatter, 'listening');
  t.after(() => squatter.close());
  writeFile(serverFile(world, 'address.json'), { version: 1, port: squatter.address().port });

  const results = await Promise.all([1, 2, 3].map(() => world.cli(['--detach', '-c'])));
  assert.deepEqual(
    results.map(({ exitCode }) => exitCode),
    [4, 4, 4],
  );
  assert.equal((await serverPids(world)).supervisor.length, 1);
  await until(async () => (await world.processes()).length === 0);
});

test('a database of a later version is refused, and left as it is', async (t) => {
  const world = await worldFor(t, { server: NO_SERVER });
  const database = new Database(writeFile(serverFile(world, 'sessions.db'), ''));
  database.exec('PRAGMA user_version = 99');
  const { exitCode, stderr } = await world.cli(['serve']);
  assert.equal(exitCode, 1);
  assert.match(stderr, /format 99.*Upgrade omni-qwen/);
  assert.deepEqual(database.prepare('SELECT name FROM sqlite_master').all(), []);
});
