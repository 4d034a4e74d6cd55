import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { push } from '../../../src/workspace/finish/push.ts';
import { given, script } from './given.js';

test("a push sets the upstream, gives the remote's web links, and never forces", async (t) => {
  const { env, main, fix } = await given(t);
  await assert.rejects(push(fix.checkout), /no remote/);
  const remote = join(env.HOME, 'remote.git');
  await main.git('init', '--bare', remote);
  await main.git('remote', 'add', 'hub', remote);
  await main.git('config', 'remote.hub.push', '+refs/heads/*:refs/heads/*');
  const said = 'Open \\033[1mhttps://example.com/pull/new/fix?a=1\\033[0m. Or javascript:alert(1) ssh://example.com\\n';
  script(join(remote, 'hooks/post-receive'), `printf '${said}'`);
  await fix.save({ 'a.js': 'fix\n' });
  const { links, commit } = await push(fix.checkout);
  assert.deepEqual(links, ['https://example.com/pull/new/fix?a=1']);
  assert.equal(await fix.git('rev-parse', '--abbrev-ref', '@{upstream}'), 'hub/fix');
  await fix.git('commit', '--amend', '--message=Rewritten');
  await assert.rejects(push(fix.checkout), { hint: /Pull/ });
  assert.equal(await fix.git('ls-remote', 'hub'), `${commit}\trefs/heads/fix`);
});

test('a remote that wants a password fails at once, with nobody asked', async (t) => {
  const { env, fix } = await given(t);
  const server = createServer((_, reply) => reply.writeHead(401, { 'www-authenticate': 'Basic realm="a"' }).end());
  t.after(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await fix.git('remote', 'add', 'origin', `http://127.0.0.1:${server.address().port}/shop.git`);
  await fix.git('config', 'core.askPass', script(join(env.HOME, 'ask'), 'touch ~/asked'));
  await assert.rejects(push(fix.checkout), { message: /could not read Username/, hint: /credential helper/ });
  assert.ok(!existsSync(join(env.HOME, 'asked')));
});
