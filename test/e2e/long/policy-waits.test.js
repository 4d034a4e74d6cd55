// Runs: more on omnigent, release on built-in. It mostly waits.
import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { calls, tool } from '../../support/model.js';
import { ASK_REASON, MARKS } from '../../support/policies.js';
import { until } from '../../support/wait.js';
import { append, delegate, governedSessions, PAST_THE_LIMIT } from './policy-session.js';

/** qwen cuts a hook off after 60 s, and then runs the tool. */
const BEYOND_QWENS_PATIENCE_MS = 65_000;
const DIALOG = new RegExp(`${ASK_REASON}[^]*1\\. Yes`);
const NAME = MARKS.ask;

const sessions = governedSessions();
after(() => sessions.close());

function signalIfAlive(pid, signal) {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

async function crashDaemon(session) {
  const { daemon_pid } = session.peek();
  process.kill(daemon_pid, 'SIGKILL');
  await until(() => session.peek().daemon_pid !== daemon_pid && session.peek().connection === 'connected');
}

describe('a question that waits', { concurrency: true }, () => {
  test('over a sleep of more than 60 s, a dialog waits and a held hook denies', async () => {
    const session = await sessions.start({ args: ['--yolo'] });
    const { model, web, tui } = session;
    const [held, asked] = [`${NAME}-held`, `${NAME}-asked`];
    const errand = model.script(calls(append(held)));
    const word = model.script(calls(delegate(errand, { background: true })), {
      say: [() => until(() => session.peek().pending_approvals.length === 1)],
      ...calls(append(asked)),
    });
    await web.send(word);
    await tui.sees(/1\. Yes/);

    // tmux is the oldest, and goes first: it would wake a pane that it saw stop.
    const pids = (await session.processes()).sort((a, b) => a - b);
    for (const pid of pids) signalIfAlive(pid, 'SIGSTOP');
    await sleep(BEYOND_QWENS_PATIENCE_MS);
    for (const pid of pids.reverse()) signalIfAlive(pid, 'SIGCONT');

    assert.match(await session.resultOf(errand), /Denied by policy/);
    assert.deepEqual([held, asked].map(session.runsOf), [0, 0]);
    const cardFor = async () => (await web.cards()).find(({ content_preview }) => content_preview.includes(asked));
    await web.answer(await until(cardFor), 'accept');
    await session.turnOver(word);
    assert.deepEqual([held, asked].map(session.runsOf), [0, 1]);
  });

  test('an open ASK survives a crash of the daemon, and one on a prompt blocks it in the end', async (t) => {
    const session = await sessions.start({ limits: { hold: 20 } });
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
      await until(() => session.peek().pending_approvals.length === 1);
      await until(() => session.verdictsOf(MARKS.askPrompt).includes('deny by policy'), PAST_THE_LIMIT);
      assert.equal((await session.turnOver(MARKS.askPrompt)).at(-1).outcome, 'denied');
      await web.awaitCards(0);
      await session.ask('carry on');
      assert.ok(!JSON.stringify(model.requests).includes(MARKS.askPrompt));
    });

    await t.test('a prompt whose question outlasts a crash', async () => {
      await tui.submit(`crash ${MARKS.askPrompt}`);
      const [card] = await web.awaitCards();
      await crashDaemon(session);
      await until(async () => /a policy asks/.test(await tui.format('#{@state}')));
      await web.answer(card, 'cancel');
      await session.turnOver('crash');
      assert.ok(!model.bodies.some((body) => body.includes(MARKS.askPrompt)));
    });
  });

  test("a foreground sub-agent's ASK holds no hook, and is answered on the web or at the terminal", async () => {
    const session = await sessions.start({ args: ['--yolo'] });
    const { model, web, tui } = session;
    const errandFor = (call) => delegate(model.script(calls(call)), { background: false });
    const word = model.script(calls(errandFor(append(NAME))));
    await web.send(word);
    await web.awaitCards();
    await tui.sees(DIALOG);
    assert.equal(session.runsOf(NAME), 0);

    await tui.press('1');
    await session.turnOver(word);
    assert.equal(session.runsOf(NAME), 1);
    assert.equal(session.evaluationsOf(NAME).length, 1);
    assert.deepEqual(session.verdictsOf(NAME), ['ask by policy', 'allow by terminal']);
    await web.awaitCards(0);

    const [yes, no] = [`${NAME}-yes`, `${NAME}-no`];
    const write = tool('write_file', { file_path: session.pathOf(yes), content: 'x\n' });
    const both = model.script(calls(errandFor(write), errandFor(append(no))));
    await web.send(both);
    await until(() => session.peek().pending_approvals.length === 2);
    const answered = new Set();
    while (answered.size < 2) {
      const card = await until(async () => (await web.cards()).find(({ id }) => !answered.has(id)));
      answered.add(card.id);
      await web.answer(card, card.content_preview.includes(yes) ? 'accept' : 'cancel');
    }
    await session.turnOver(both);
    assert.deepEqual([yes, no].map(session.runsOf), [1, 0]);
  });

  test("a background agent's ASK outlives the turn, and is then denied with its card cleared", async () => {
    const session = await sessions.start({ args: ['--yolo'], limits: { hold: 20 } });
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
