import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pasteLostDraft } from '../../../src/qwen/tui/lost-draft.ts';
import { readScreen } from '../../../src/qwen/tui/screen/screen.ts';
import { stateAfter } from '../../core/given.js';
import { busy, captured, stage } from './stage.js';

const [drafted, empty] = [captured('draft'), captured('idle')];
const working = busy(drafted);
const before = readScreen(working);

for (const [name, screens, expected] of [
  ['that the Stop discarded is pasted back', [working, working, empty], [before.draft]],
  ['that outlived the Stop stays away once a person sends or erases it', [working, drafted, empty], []],
  ['is never pasted into shell mode', [working, captured('shell-mode')], []],
]) {
  test(`on an old qwen, a draft ${name}`, async () => {
    const pasted = [];
    await pasteLostDraft(stage(stateAfter(), ...screens).tui, { paste: async (text) => pasted.push(text) }, before);
    assert.deepEqual(pasted, expected);
  });
}
