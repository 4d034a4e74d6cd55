import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handed, queued } from '../core/given.js';
import { actAsQwen } from './acting.js';
import { CURRENT, MAIN } from './dialects.js';

const CLOSED = 'cancelled: The turn ended before this call did.';

/** What qwen does, and the story that it must give. */
const CASES = {
  'a Stop just before a call starts'(qwen) {
    qwen.prompt('go');
    qwen.streams('Editing.', 'c1');
    qwen.replies('Editing.', { id: 'c1' });
    qwen.idle();
    qwen.result('c1', 'Stopped.', 'cancelled');
    return ['user: go', 'reply: Editing.', 'call: c1', 'cancelled: Stopped.', 'end: interrupted'];
  },
  'a Stop before the model has finished its call'(qwen) {
    qwen.prompt('go');
    qwen.streams('Editing.', 'c1');
    qwen.idle();
    qwen.replies('Editing.', { id: 'c1', whole: false });
    return ['user: go', 'cut short: Editing.', 'call: c1', CLOSED, 'end: interrupted'];
  },
  'two equal stopped turns, the second typed at once'(qwen) {
    for (let turn = 0; turn < 2; turn++) {
      qwen.prompt('go');
      qwen.streams('half');
      qwen.idle();
      qwen.replies('half', { whole: false });
    }
    return Array(2).fill(['user: go', 'cut short: half', 'end: interrupted']).flat();
  },
  'a stopped reply from a provider that counts tokens from the start'(qwen) {
    qwen.prompt('go');
    qwen.streams('half');
    qwen.replies('half', { whole: false, promptTokens: 1000 });
    qwen.idle();
    return ['user: go', 'cut short: half', 'end: interrupted'];
  },
  'a prompt that is stopped during its hooks'(qwen) {
    qwen.announce('go');
    qwen.idle();
    qwen.recordPrompt('go');
    return ['user: go', 'end: interrupted'];
  },
  'a web Stop with two messages waiting'(qwen) {
    qwen.prompt('go');
    qwen.ledger.record([queued('a', 'one'), queued('b', 'two'), { type: 'interrupt', by: 'web' }]);
    qwen.streams('half');
    qwen.replies('half', { whole: false });
    qwen.idle();
    return ['user: go', 'cut short: half', 'end: interrupted', 'withdrawn: one', 'withdrawn: two'];
  },
  'a Stop while qwen retries a 429'(qwen) {
    qwen.prompt('go');
    qwen.fails('429');
    qwen.fails('429');
    qwen.idle();
    return ['user: go', 'end: interrupted', 'notice: model_call_failing'];
  },
  'a failure after a call, whose hook comes last'(qwen) {
    qwen.prompt('go');
    qwen.streams('', 'c1');
    qwen.replies('', { id: 'c1' });
    qwen.result('c1', 'Edited.');
    qwen.streams('half[API Error: 400]');
    qwen.fails('400');
    const timestamp = new Date().toISOString();
    qwen.wait(500);
    qwen.idle();
    qwen.wait(3000);
    qwen.hook('StopFailure', { timestamp, error: '400' });
    return ['user: go', 'call: c1', 'ok: Edited.', 'cut short: half', 'end: failed'];
  },
  'a /compress that succeeds'(qwen) {
    qwen.ledger.record(handed('a', '/compress'));
    qwen.hook('PreCompact', { trigger: 'manual' });
    const info = { compressionStatus: 1, newTokenCount: 9 };
    qwen.record({ systemPayload: { info, compressedHistory: [{ parts: [{ text: 'In short.' }] }] } });
    qwen.hook('SessionStart', { source: 'compact' });
    qwen.command('/compress', 'Compacted.');
    qwen.idle();
    return [
      'compaction: in_progress',
      'summary: In short.',
      'compaction: completed',
      'command: /compress',
      'end: completed',
    ];
  },
  'a remote /rename'(qwen) {
    qwen.ledger.record(handed('a', '/rename x'));
    qwen.record({ systemPayload: { customTitle: 'x' } });
    qwen.command('/rename x', 'Renamed.');
    qwen.idle();
    return ['command: /rename x', 'end: completed'];
  },
  'a reply that runs out of tokens, is begun again and is continued'(qwen) {
    qwen.prompt('go');
    for (const text of ['A first try, ', 'Part one, and ']) qwen.replies(text);
    qwen.replies('part two.', { promptTokens: 1100 });
    qwen.stop('Part one, and part two.');
    qwen.idle();
    return ['user: go', 'reply: Part one, and part two.', 'end: completed'];
  },
  'a reply that qwen has the model add to'(qwen) {
    qwen.prompt('go');
    qwen.replies('I will look.');
    qwen.replies('Found it.', { promptTokens: 1100 });
    qwen.stop('Found it.');
    qwen.idle();
    return ['user: go', 'reply: I will look.', 'reply: Found it.', 'end: completed'];
  },
  'a /cd that moves the recording'(qwen) {
    qwen.command('/about', 'qwen');
    qwen.moveRecording('moved.jsonl');
    qwen.command('/cd there', 'Moved.');
    qwen.idle({ cwd: '/there' });
    assert.equal(qwen.ledger.state.movedTo, '/there');
    return ['command: /about', 'command: /cd there'];
  },
};

for (const [name, act] of Object.entries(CASES)) {
  for (const lagMs of [0, 12_000]) {
    test(`${name}, with each record ${lagMs} ms late`, (t) => {
      const qwen = actAsQwen(t, lagMs);
      const expected = act(qwen);
      assert.deepEqual(qwen.story(), expected);
    });
  }
}

for (const [build, dialect] of Object.entries({ current: CURRENT, main: MAIN })) {
  test(`turns that the ${build} qwen begins by itself are turns, though their hooks outrun their records`, (t) => {
    const qwen = actAsQwen(t, 2000, dialect);
    for (const id of ['c1', 'c2']) {
      qwen.reports('Agent done.');
      qwen.streams('', id);
      qwen.replies('', { id });
      if (dialect.idlesBeforeCalls) qwen.idle();
      qwen.result(id, 'Edited.');
      qwen.streams('Taken in.');
      qwen.replies('Taken in.');
      qwen.stop('Taken in.');
      qwen.idle();
    }
    const turn = (id) => ['user: Agent done.', `call: ${id}`, 'ok: Edited.', 'reply: Taken in.', 'end: completed'];
    assert.deepEqual(qwen.story(), [...turn('c1'), ...turn('c2')]);
  });
}

test('a recording that stands still is given up on, and what it brings after all is not lost or doubled', (t) => {
  const qwen = actAsQwen(t, 0);
  qwen.prompt('go');
  qwen.streams('', 'c1');
  qwen.replies('', { id: 'c1' });
  qwen.streams('half');
  qwen.idle();
  qwen.wait(16_000);
  const closed = ['user: go', 'call: c1', 'cut short: half', CLOSED, 'end: interrupted'];
  assert.deepEqual(qwen.story(), closed);
  qwen.result('c1', 'Edited.');
  qwen.replies('half', { whole: false });
  assert.deepEqual(qwen.story(), [...closed, 'ok: Edited.']);
});
