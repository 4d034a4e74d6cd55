// Omnigent's Changes panel.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { workOf } from '../../src/lifecycle/review/diff.ts';
import { MAX_CHANGES } from '../../src/panels/files/changes.ts';
import { MAX_FILE_BYTES } from '../../src/panels/files/read.ts';
import { panelsOf } from '../panels/workspace.js';
import { folderWith, sessionIn } from './rig.js';

async function panelOf(work) {
  const { bridge } = await sessionIn(work.path);
  const { session, get } = panelsOf(work.path);
  session.work = workOf(bridge, process.env);
  return {
    list: async () => (await get('changes')).body,
    async sidesOf(path) {
      const { status, body } = await get(`diff/${path}`);
      return status === 200 ? [body.before, body.after] : status;
    },
  };
}

for (const [kind, setUp, last] of [
  ['a repository, committed or not', undefined, 'git commit -qam Done'],
  ['a plain folder', ':', ':'],
])
  test(`the changes are the session's work, in ${kind}`, async () => {
    const work = folderWith({ edited: 'a\nb\n', gone: 'g', moved: 'm', same: 's', '.gitignore': 'junk' }, setUp);
    const panel = await panelOf(work);
    work.sh(`printf 'a\\nc\\nd\\n' > edited; mkdir d; printf n > d/new; touch junk; mv moved there; rm gone; ${last}`);
    const { data } = await panel.list();
    assert.deepEqual(data.map(({ status, path }) => `${status} ${path}`).sort(), [
      'created d/new',
      'created there',
      'deleted gone',
      'deleted moved',
      'modified edited',
    ]);
    const edited = data.find(({ path }) => path === 'edited');
    assert.deepEqual([edited.lines_added, edited.lines_removed, edited.bytes], [2, 1, 6]);
    assert.deepEqual(await panel.sidesOf('edited'), ['a\nb\n', 'a\nc\nd\n']);
    assert.deepEqual(await panel.sidesOf('gone'), ['g', null]);
    assert.deepEqual(await panel.sidesOf('d/new'), [null, 'n']);
    assert.deepEqual(await panel.sidesOf('same'), ['s', 's']);
    for (const path of ['never', 'd', '']) assert.equal(await panel.sidesOf(path), 404);
  });

test('what was uncommitted before the session is listed too, and a file that git converts is not', async () => {
  const work = folderWith(
    { '.gitattributes': 'dos text', dos: 'a\r\n', edited: '1', gone: '1' },
    'touch -t 202001010000 *',
  );
  work.sh('git init -q; git add -A; git commit -qm All; printf 2 > edited; rm gone; touch new');
  const panel = await panelOf(work);
  work.sh('printf 3 > edited');
  const { data } = await panel.list();
  assert.deepEqual(
    data.map(({ status, path }) => `${status} ${path}`),
    ['modified edited', 'deleted gone', 'created new'],
  );
  assert.deepEqual(await panel.sidesOf('edited'), ['1', '3']);
});

test('a diff follows no link outside, and takes only text within the limit', async () => {
  const work = folderWith({ 'd/secret': 'ours', shrunk: 'x'.repeat(MAX_FILE_BYTES + 1) });
  const outside = folderWith({ secret: 'theirs' }, ':');
  const panel = await panelOf(work);
  work.sh(`rm -r d; ln -s ${outside.path} d; ln -s ${outside.at('secret')} leak; printf 'a\\0' > binary; : > shrunk`);
  assert.deepEqual(await panel.sidesOf('d/secret'), ['ours', null]);
  assert.deepEqual(await panel.sidesOf('leak'), [null, outside.at('secret')]);
  const refused = [];
  for (const path of ['binary', 'shrunk', '.git/config', '../x']) refused.push(await panel.sidesOf(path));
  assert.deepEqual(refused, [415, 413, 403, 403]);
});

test('a long list of changes is cut, and says so', async () => {
  const work = folderWith();
  const panel = await panelOf(work);
  work.sh(`seq ${MAX_CHANGES + 1} | xargs touch`);
  const { data, has_more } = await panel.list();
  assert.deepEqual([data.length, has_more], [MAX_CHANGES, true]);
});
