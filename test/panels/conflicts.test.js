import assert from 'node:assert/strict';
import { readdirSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { readFile } from '../support/files.js';
import { workspaceFor } from './workspace.js';

/** A page has opened `d/a.txt`, and then the file has changed on disk. */
async function changedUnderPage(context) {
  const work = workspaceFor(context, { 'd/a.txt': 'one\ntwo\n' });
  await work.get('filesystem/d/a.txt');
  work.write({ 'd/a.txt': 'one\ntwo\nfrom disk\n' });
  const texts = () => readdirSync(work.at('d')).map((name) => readFile(work.at(`d/${name}`)));
  return { ...work, texts: () => texts().sort() };
}

test('a save over a change that no page has seen is refused, and its text is kept', async (context) => {
  const { save, get, at, texts, notices } = await changedUnderPage(context);
  symlinkSync('d/a.txt', at('link'));
  assert.equal((await save('d/a.txt', 'one!\ntwo\n')).status, 409);
  assert.equal((await save('link', 'one!!\ntwo\n')).status, 409);
  assert.deepEqual(texts(), ['one\ntwo\nfrom disk\n', 'one!!\ntwo\n']);
  assert.equal(notices.length, 1);
  assert.equal(readFile(at(notices[0].title.split(' ').at(-1))), 'one!!\ntwo\n');

  await get('filesystem/d/a.txt');
  for (const text of ['one!!\ntwo\nfrom disk\n', 'one\ntwo\n']) assert.equal((await save('d/a.txt', text)).status, 200);
  assert.deepEqual([texts(), notices.length], [['one\ntwo\n', 'one!!\ntwo\n'], 1]);
});

test('a stale save after another page has read the change goes through, and the change is kept', async (context) => {
  const { save, get, at, texts, notices } = await changedUnderPage(context);
  await get('filesystem/d/a.txt');
  for (const text of ['one!\ntwo\n', 'one!!\ntwo\n']) assert.equal((await save('d/a.txt', text)).status, 200);
  assert.deepEqual(texts(), ['one\ntwo\nfrom disk\n', 'one!!\ntwo\n']);
  assert.deepEqual([readFile(at('d/a.txt')), notices.length], ['one!!\ntwo\n', 1]);
});

test('saving what is on disk already is no conflict', async (context) => {
  const { save, texts } = await changedUnderPage(context);
  assert.equal((await save('d/a.txt', 'one\ntwo\nfrom disk\n')).status, 200);
  assert.equal(texts().length, 1);
});

test('of two pages that save one file, neither loses its edit, and one page that types on makes no copy', async (context) => {
  const { save, get, at, notices } = workspaceFor(context, { 'd/a.txt': 'one\ntwo\nthree\n' });
  await get('filesystem/d/a.txt');
  for (const line of ['teh\n', 'the\n', '', 'the first\n']) await save('d/a.txt', `one\n${line}two\nthree\n`);
  assert.deepEqual(notices, []);

  await get('filesystem/d/a.txt');
  for (const line of ['the sec', 'the second']) await save('d/a.txt', `one\ntwo\nthree\n${line}\n`);
  assert.deepEqual(
    [notices.length, readFile(at(notices[0].title.split(' ').at(-1))), readFile(at('d/a.txt'))],
    [1, 'one\nthe first\ntwo\nthree\n', 'one\ntwo\nthree\nthe second\n'],
  );
});
