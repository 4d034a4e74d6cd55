// Runs: more on built-in.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { calls } from '../../support/model.js';
import { gate, until } from '../../support/wait.js';
import { worldFor } from '../../support/world.js';
import { delegate } from './policy-session.js';

test("the turns after a background agent's work are not taken for that agent's", async (t) => {
  const world = await worldFor(t);
  const { model } = world;
  const session = await world.start(['--yolo']);
  const AGENTS = 3;
  for (let number = 1; number <= AGENTS; number++) {
    const work = gate();
    const errand = model.script({ say: [() => work, `Result ${number}.`] });
    const word = model.script(calls(delegate(errand, { background: true })));
    await session.web.send(word);
    await session.turnOver(word);
    work.open();
    // The model echoes the agent's report.
    await until(() => session.journal('assistant_message').some(({ text }) => text.includes(`Result ${number}.`)));
  }
  assert.equal(session.journal('agent_end').length, AGENTS);

  assert.equal(session.journal('usage').filter(({ agent }) => agent === 'general-purpose').length, AGENTS);
});
