// Runs: more on omnigent, release on built-in, release on built-in with main.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { calls, mcpTool, tool } from '../../support/model.js';
import { ROOT } from '../../support/paths.js';
import { ASK_REASON, DENY_REASON, MARKS } from '../../support/policies.js';
import { IS_RELEASE } from '../../support/suite.js';
import { PATIENCE_MS, until } from '../../support/wait.js';
import { writeFile } from '../../support/world.js';
import { append, delegate, governedSessions } from './policy-session.js';

const MCP_TOOL = 'mcp__notes__append';
const mcpServers = { notes: { command: process.execPath, args: [join(ROOT, 'test/support/mcp-server.js')] } };
const RULES = { allow: ['run_shell_command', 'write_file', 'read_file', MCP_TOOL] };

/** `consentIn` lists the modes in which qwen wants a person's consent for such a call. */
const KINDS = {
  shell: { call: append, consentIn: ['default', 'auto-edit'] },
  write_file: { call: (file_path) => tool('write_file', { file_path, content: 'x\n' }), consentIn: ['default'] },
  read_file: { call: (file_path) => tool('read_file', { file_path }), consentIn: [], reads: true },
  'MCP tool': {
    call: (file) => mcpTool(MCP_TOOL, { file }),
    consentIn: ['default', 'auto-edit'],
  },
  'foreground sub-agent': { call: append, consentIn: ['default', 'auto-edit'], agent: { background: false } },
  'background agent': { call: append, consentIn: ['default', 'auto-edit'], agent: { background: true } },
};
const VERDICTS = {
  allow: { mark: 'plain', answer: 'accept' },
  deny: { mark: MARKS.deny, answer: 'accept' },
  'ask accepted': { mark: MARKS.ask, answer: 'accept' },
  'ask rejected': { mark: MARKS.ask, answer: 'decline' },
};

const MODES = ['default', 'auto-edit', 'always allow', 'yolo'];

/**
 * The verdicts to try for a kind of call in a mode. A release tries all. Otherwise they take turns, so that each
 * kind meets each mode and each verdict, and each mode meets each verdict, in a quarter of the cells.
 */
function verdictsFor(kindName, mode) {
  const all = Object.entries(VERDICTS);
  const turn = Object.keys(KINDS).indexOf(kindName) - MODES.indexOf(mode);
  return IS_RELEASE ? all : [all.at(turn % all.length)];
}

function expected(kind, mode, verdict) {
  if (verdict === 'deny') return { runs: 0, askedBy: [] };
  if (verdict !== 'allow') return { runs: Number(verdict === 'ask accepted'), askedBy: ['policy'] };
  if (!kind.consentIn.includes(mode)) return { runs: 1, askedBy: [] };
  // An ALLOW is no consent, and qwen refuses a background agent what it would have to ask for.
  return kind.agent?.background ? { runs: 0, askedBy: [] } : { runs: 1, askedBy: ['qwen'] };
}

let cells = 0;

/** Makes one call, answers whatever card it raises, and reports what happened. */
async function attempt(session, kind, { mark, answer }) {
  const { model, web } = session;
  const name = `${mark}-${++cells}.txt`;
  const content = `content of cell ${cells}.`;
  if (kind.reads) writeFile(session.pathOf(name), content);
  const [requestsBefore, eventsBefore] = [model.requests.length, session.journal().length];
  const heard = () => JSON.stringify(model.requests.slice(requestsBefore).map(({ messages }) => messages.slice(-2)));
  const runs = () => (kind.reads ? Number(heard().includes(content)) : session.runsOf(name));

  const word = model.script(calls(kind.call(session.pathOf(name))));
  await web.send(kind.agent ? model.script(calls(delegate(word, kind.agent))) : word);

  const isOver = () => {
    // Counted over the whole journal: the turn in which the last cell's agent reported can reach into this cell.
    const events = session.journal();
    const isTaken = events.slice(eventsBefore).some(({ type, origin }) => type === 'user_message' && origin === 'web');
    const count = (type) => events.filter((event) => event.type === type).length;
    const hasReported = () => model.requests.slice(requestsBefore).some(({ prompt }) => /<task-notif/.test(prompt));
    if (kind.agent?.background && !hasReported()) return false;
    return isTaken && count('turn_end') === count('turn_start') && session.peek().status === 'idle';
  };
  const answered = new Set();
  const askedBy = [];
  let ranUnasked = 0;
  await until(
    async () => {
      for (const card of (await web.cards()).filter(({ id }) => !answered.has(id))) {
        answered.add(card.id);
        // Starting an agent may need consent too.
        const isForTheCall = JSON.stringify(card).includes(name);
        if (isForTheCall) askedBy.push(card.message.includes(ASK_REASON) ? 'policy' : 'qwen');
        ranUnasked += runs();
        await web.answer(card, isForTheCall ? answer : 'accept');
      }
      return isOver();
    },
    { timeoutMs: PATIENCE_MS, everyMs: 150 },
  ).catch(async (cause) => {
    throw new Error(`The call never ended:\n${await session.tui.screen()}`, { cause });
  });
  await web.awaitCards(0);
  // A request that is repeated under its id, after a lost connection, is the same evaluation.
  const evaluations = new Set(session.evaluationsOf(name).map(({ body }) => JSON.parse(body)._omnigent_elicitation_id))
    .size;
  return { runs: runs(), askedBy, ranUnasked, evaluations, isToldOfDenial: heard().includes(DENY_REASON) };
}

const sessions = governedSessions();
after(() => sessions.close());

function describeModes(title, settings, modes) {
  describe(title, () => {
    let session;
    before(async () => (session = await sessions.start({ settings: { mcpServers, ...settings } })));
    for (const mode of modes) {
      describe(mode, () => {
        before(() => (settings.permissions ? undefined : session.ask(`/approval-mode ${mode}`)));
        for (const [kindName, kind] of Object.entries(KINDS)) {
          for (const [verdict, setUp] of verdictsFor(kindName, mode)) {
            test(`${mode}, ${kindName}: ${verdict}`, async () => {
              assert.deepEqual(await attempt(session, kind, setUp), {
                ...expected(kind, mode, verdict),
                ranUnasked: 0,
                evaluations: 1,
                isToldOfDenial: verdict === 'deny',
              });
            });
          }
        }
      });
    }
  });
}

describe('every call is evaluated once, and runs only as its verdict says', () => {
  describeModes('where qwen asks', {}, ['default', 'auto-edit']);
  describeModes('with rules that always allow', { permissions: RULES }, ['always allow']);
  describeModes('where qwen never asks', {}, ['yolo']);
});
