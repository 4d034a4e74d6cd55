import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { MAX_DOWNLOAD_BYTES, MAX_FILE_BYTES } from '../../src/panels/files/read.ts';
import { readFile } from '../support/files.js';
import { workspaceFor } from './workspace.js';

test('a folder is listed by name, a page at a time', async (context) => {
  const { get, paths } = workspaceFor(context, { 'd/c': '', 'd/a': 'four', 'd/b/x': '', '.git/config': '' });
  assert.deepEqual(await paths('filesystem'), ['d']);
  const { data, last_id, has_more } = (await get('filesystem/d', { limit: 2 })).body;
  const shown = data.map(({ path, type, bytes }) => `${path} ${type} ${bytes}`);
  assert.deepEqual([shown, has_more], [['d/a file 4', 'd/b directory null'], true]);
  assert.deepEqual(await paths('filesystem/d', { after: last_id }), ['d/c']);
  assert.deepEqual(await paths('filesystem/d', { order: 'desc', after: 'd/c' }), ['d/b', 'd/a']);
  assert.equal((await get('filesystem', { limit: 'many' })).status, 400);
});

test('no path or link leads outside, or into .git', async (context) => {
  const { get, save, paths, at, outside } = workspaceFor(context, { 'in/file': 'inside', '.git/config': 'kept' });
  const links = {
    out: outside,
    leak: join(outside, 'secret'),
    dangling: join(outside, 'new'),
    g: '.git',
    loop: 'loop',
  };
  for (const [name, target] of Object.entries({ ...links, near: 'in' })) fs.symlinkSync(target, at(name));
  const named = ['../work-not/secret', 'in/../../work-not/secret', join(outside, 'secret'), 'in/file\0'];
  const linked = [...Object.keys(links), 'out/secret', 'out/new/deep', 'dangling/deep', 'g/config', 'g/hooks/x'];
  for (const path of [...named, ...linked, '.git/config', '.GIT/config', 'in/.git', 'new/.git/config']) {
    const replies = [get(`filesystem/${path}`), get(`filesystem/${path}`, { download: true }), save(path, 'x')];
    for (const { status } of await Promise.all([...replies, get(`search/${path}`, { q: 's' })]))
      assert.ok([403, 404].includes(status), `${status} for ${path}`);
  }
  assert.deepEqual([fs.readdirSync(outside), readFile(join(outside, 'secret'))], [['secret'], 'the secret']);
  assert.deepEqual([fs.readdirSync(at('.git')), readFile(at('.git/config'))], [['config'], 'kept']);
  assert.deepEqual(await paths('filesystem'), ['in', 'near']);
  assert.deepEqual(await paths('search', { q: 'e' }), ['in/file', 'near']);
  assert.equal((await get('filesystem/near/file')).body.content, 'inside');
});

test('a FIFO is neither listed, opened nor replaced', async (context) => {
  const { get, save, paths, at } = workspaceFor(context);
  execFileSync('mkfifo', [at('pipe')]);
  assert.deepEqual([(await get('filesystem/pipe')).status, (await save('pipe', 'x')).status], [404, 404]);
  assert.deepEqual([await paths('filesystem'), fs.statSync(at('pipe')).isFIFO()], [[], true]);
});

test('what is not UTF-8 text comes as base64, and any file as a download', async (context) => {
  const { get, at } = workspaceFor(context, { 'a.ts': 'let a;' });
  const bytes = Buffer.alloc(600_000, 'caf\xe9', 'latin1');
  fs.writeFileSync(at('"é\'\n.PNG'), bytes);
  const { body } = await get('filesystem/"é\'\n.PNG');
  assert.deepEqual([body.encoding, body.content_type], ['base64', 'image/png']);
  assert.ok(bytes.equals(Buffer.from(body.content, 'base64')));
  assert.equal((await get('filesystem/a.ts')).body.content_type, 'text/plain');
  const { headers, chunks } = (await get('filesystem/"é\'\n.PNG', { download: true })).download;
  assert.equal(new Map(headers).get('content-disposition'), "attachment; filename*=utf-8''%22%C3%A9%27%0A.PNG");
  assert.ok(bytes.equals(await buffer(chunks)));
});

test('a large file shows its start, and is not saved over', async (context) => {
  const { get, save, at } = workspaceFor(context, { big: `a${'é'.repeat(MAX_FILE_BYTES / 2)}` });
  const { truncated, encoding, content } = (await get('filesystem/big')).body;
  assert.deepEqual([truncated, encoding, content.length], [true, 'utf-8', MAX_FILE_BYTES / 2]);
  assert.match((await save('big', content)).body.error.message, /5 MiB/);
  assert.equal((await save('new', 'x'.repeat(MAX_FILE_BYTES + 1))).status, 413);
  fs.truncateSync(at('big'), MAX_DOWNLOAD_BYTES + 1);
  assert.match((await get('filesystem/big', { download: true })).body.error.message, /50 MiB/);
});

test('a save keeps the bytes, the mode and a link, and replaces the file in one step', async (context) => {
  const old = '\uFEFFone\r\ntwo';
  const { get, save, at, folder } = workspaceFor(context, { run: old });
  fs.chmodSync(at('run'), 0o751);
  fs.symlinkSync('run', at('link'));
  const opened = fs.openSync(at('run'));
  assert.equal((await save('link', `${(await get('filesystem/run')).body.content}!`)).status, 200);
  assert.deepEqual(fs.readFileSync(at('run')), Buffer.from(`${old}!`));
  assert.deepEqual(fs.readFileSync(opened), Buffer.from(old));
  assert.deepEqual([fs.statSync(at('run')).mode & 0o777, fs.readlinkSync(at('link'))], [0o751, 'run']);
  assert.deepEqual(fs.readdirSync(folder), ['link', 'run']);
  await save('run', old);
  assert.deepEqual(fs.readFileSync(at('run')), Buffer.from(old));
});

test('a file with only CRLF keeps it when the editor sends LF, and a mixed one is saved as sent', async (context) => {
  const { save, at } = workspaceFor(context, { 'dos.md': 'a\r\nb\r\n', 'mixed.md': 'a\r\nb\n' });
  for (const name of ['dos.md', 'mixed.md']) await save(name, 'a\nc\n');
  assert.equal(fs.readFileSync(at('dos.md'), 'utf8'), 'a\r\nc\r\n');
  assert.equal(fs.readFileSync(at('mixed.md'), 'utf8'), 'a\nc\n');
});

test('saves land in order, and can make a file with its folders', async (context) => {
  const { save, at } = workspaceFor(context);
  const path = `new/${'n'.repeat(255)}`;
  const replies = await Promise.all([save(path, 'x'.repeat(2 ** 21)), save(path, 'last')]);
  assert.deepEqual([...replies.map(({ body }) => body.created), readFile(at(path))], [true, false, 'last']);
});

test('other writes are refused', async (context) => {
  const { call, save, git, at } = workspaceFor(context, { 'd/file': 'kept' });
  git('init', '--separate-git-dir', 'store');
  assert.equal((await save('store/config', '')).body.error.code, 'git_folder');
  assert.equal((await save('store/hooks/pre-commit', '')).status, 403);
  assert.equal((await save('d', '')).status, 400);
  assert.equal((await call('PUT', 'filesystem/d/file', {}, {})).status, 400);
  for (const method of ['DELETE', 'PATCH']) assert.equal((await call(method, 'filesystem/d/file')).status, 404);
  assert.equal((await call('POST', 'shell', {}, { command: 'true' })).status, 404);
  assert.equal(readFile(at('d/file')), 'kept');
});

test('a search matches paths, takes globs, and stays out of ignored folders', async (context) => {
  const names = ['src/Find.ts', 'src/deep/find.js', 'find.md', 'out/find.js', 'node_modules/p/find.js'];
  const files = Object.fromEntries(names.map((name) => [name, '']));
  const { get, paths, git } = workspaceFor(context, { ...files, '.gitignore': 'out\n' });
  const find = (query, route = 'search') => paths(route, { q: 'FIND', ...query });
  assert.deepEqual(await find(), ['find.md', 'out/find.js', 'src/Find.ts', 'src/deep/find.js']);
  git('init');
  assert.deepEqual(await find(), ['find.md', 'src/Find.ts', 'src/deep/find.js']);
  assert.deepEqual(await find({ include: '*.{ts,js}, x', exclude: 'src/deep/' }), ['src/Find.ts']);
  for (const include of ['src', 'src/', './src', './src/**', '/src/**', 'SRC/*'])
    assert.deepEqual(await find({ include }), ['src/Find.ts', 'src/deep/find.js'], include);
  assert.deepEqual(await find({ include: 'deep' }), ['src/deep/find.js']);
  assert.deepEqual(await find({ include: './*.{md,ts}, ./deep' }), ['find.md']);
  assert.deepEqual(await find({ include: './', exclude: './src/**' }), ['find.md']);
  assert.deepEqual(await find({}, 'search/out'), ['out/find.js']);
  assert.deepEqual(await find({ q: '.*' }), []);
  assert.equal((await get('search', { q: 'find', limit: 2 })).body.has_more, true);
  for (const bad of [{ q: ' ' }, { q: 'a', include: '*a*a*a*a*b' }])
    assert.equal((await get('search', bad)).status, 400);
});

test('a save that names its version is refused if the file has changed, gone or appeared', async (context) => {
  const { get, call, at, folder, write, notices } = workspaceFor(context, { a: 'one\n' });
  const save = (content, version) => call('PUT', 'filesystem/a', {}, { content, version });
  const first = (await get('filesystem/a')).body.version;
  const second = (await save('two\n', first)).body.version;
  assert.equal((await save('two\n', first)).body.version, second, 'a repeat after a lost reply');
  write({ a: 'theirs\n' });
  const third = (await get('filesystem/a')).body.version;
  for (const version of [second, '']) assert.equal((await save('mine\n', version)).body.error.code, 'stale');
  assert.equal(readFile(at('a')), 'theirs\n');
  assert.equal((await save('two\n', third)).status, 200);
  assert.deepEqual([fs.readdirSync(folder), notices], [['a'], []]);
  fs.rmSync(at('a'));
  assert.deepEqual([(await save('mine\n', second)).status, (await save('mine\n', '')).status], [409, 200]);
});

test("the page's editor keeps the ends of the lines that it did not change", async (context) => {
  const files = { mixed: '\uFEFFa\r\nb\nc\rd\r\n', crlf: 'a\r\nb\r\nc\r\nd\r\n' };
  const { get, call, at } = workspaceFor(context, files);
  for (const name of Object.keys(files)) {
    const { version } = (await get(`filesystem/${name}`)).body;
    await call('PUT', `filesystem/${name}`, {}, { content: 'a\nnew\nb\nc\nd\n', version });
  }
  assert.equal(fs.readFileSync(at('mixed'), 'utf8'), '\uFEFFa\r\nnew\nb\nc\rd\r\n');
  assert.equal(readFile(at('crlf')), 'a\r\nnew\r\nb\r\nc\r\nd\r\n');
});
