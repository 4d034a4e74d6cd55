import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { calls } from '../../support/model.js';
import { ASK_REASON, MARKS } from '../../support/policies.js';
import { until } from '../../support/wait.js';
import { append, delegate, governedSessions, PAST_THE_LIMIT } from './policy-session.js';

/** qwen cuts a hook off after 60 s, and then runs the tool. */
const BEYOND_QWENS_PATIENCE_MS = 65_000;
const DIALOG = new RegExp(`${ASK_REASON}[^]*1\\. Yes`);
const NAME = MARKS.ask;

const sessions = governedSessions();
after(() => sessions.close());

async function crashDaemon(session) {
  const { daemon_pid } = session.peek();
  process.kill(daemon_pid, 'SIGKILL');
  await until(() => session.peek().daemon_pid !== daemon_pid && session.peek().connection === 'connected');
}

describe('a question that waits', { concurrency: true }, () => {
  test('an ASK that is answered after more than 60 s runs once, and not before', async () => {
    const session = await sessions.start({ args: ['--yolo'] });
    const { model, web } = session;
    const word = model.script(calls(append(NAME)));
    await web.send(word);
    const [card] = await web.awaitCards();
    await sleep(BEYOND_QWENS_PATIENCE_MS);
    assert.equal(session.runsOf(NAME), 0);
    assert.deepEqual(await web.cards(), [card]);

    await web.answer(card, 'accept');
    await session.turnOver(word);
    assert.equal(session.runsOf(NAME), 1);
    assert.equal(session.evaluationsOf(NAME).length, 1);
  });

  test('an open ASK survives a crash of the daemon, and one on a prompt blocks it after 45 s', async (t) => {
    const session = await sessions.start();
    const { model, web, tui } = session;
    const answers = {
      'allow by web': (card) => web.answer(card, 'accept'),
      'deny by web': (card) => web.answer(card, 'decline'),
      'allow by terminal': () => tui.press('1'),
    };
    for (const [verdict, answer] of Object.entries(answers)) {
      await t.test(`after a crash: ${verdict}`, async () => {
        const name = `${NAME}-${verdict.replaceAll(' ', '-')}`;
        const word = model.script(calls(append(name)));
        await web.send(word);
        const [card] = await web.awaitCards();
        await tui.sees(DIALOG);
        await crashDaemon(session);
        assert.equal((await web.awaitCards())[0].id, card.id);
        assert.equal(session.runsOf(name), 0);

        await answer(card);
        await session.turnOver(word);
        assert.equal(session.runsOf(name), Number(verdict.startsWith('allow')));
        assert.equal(session.verdictsOf(name).at(-1), verdict);
        await web.awaitCards(0);
      });
    }

    await t.test('an unanswered prompt', async () => {
      await tui.submit(MARKS.askPrompt);
      await web.awaitCards();
      await until(() => session.verdictsOf(MARKS.askPrompt).includes('deny by policy'), PAST_THE_LIMIT);
      assert.equal((await session.turnOver(MARKS.askPrompt)).at(-1).outcome, 'denied');
      await web.awaitCards(0);
      await session.ask('carry on');
      assert.ok(!JSON.stringify(model.requests).includes(MARKS.askPrompt));
    });
  });

  test("a foreground sub-agent's ASK is held on the card, and then put at the terminal too", async () => {
    const session = await sessions.start({ args: ['--yolo'] });
    const { model, web, tui } = session;
    const word = model.script(calls(delegate(model.script(calls(append(NAME))), { background: false })));
    await web.send(word);
    const [card] = await web.awaitCards();
    assert.doesNotMatch(await tui.screen(), /1\. Yes/);
    await until(async () => /1\. Yes/.test(await tui.screen()), PAST_THE_LIMIT);
    assert.equal(session.runsOf(NAME), 0);
    assert.deepEqual(await web.cards(), [card]);

    await tui.press('1');
    await session.turnOver(word);
    assert.equal(session.runsOf(NAME), 1);
    assert.equal(session.evaluationsOf(NAME).length, 1);
    assert.deepEqual(session.verdictsOf(NAME), ['ask by policy', 'allow by terminal']);
    await web.awaitCards(0);
  });

  test("a background agent's ASK outlives the turn, and is then denied with its card cleared", async () => {
    const session = await sessions.start({ args: ['--yolo'] });
    const { model, web } = session;
    const errand = model.script(calls(append(NAME)));
    await session.ask(model.script(calls(delegate(errand, { background: true }))));
    await web.awaitCards();

    assert.match(await session.resultOf(errand, PAST_THE_LIMIT), /Nobody answered/);
    assert.equal(session.runsOf(NAME), 0);
    assert.deepEqual(session.verdictsOf(NAME), ['ask by policy', 'deny by policy']);
    await web.awaitCards(0);
    await until(() => session.peek().pending_approvals.length === 0);
  });
});
