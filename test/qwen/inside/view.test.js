import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { onInkCommit } from '../../../src/qwen/inside/ink.ts';
import { ViewFile } from '../../../src/qwen/inside/view-file.ts';
import { InsideView } from '../../../src/qwen/tui/view.ts';
import { writeFile } from '../../support/files.js';
import { scratchFolder } from '../../support/paths.js';
import { until } from '../../support/wait.js';

const IDLE = {
  streamingState: 'idle',
  dialogsVisible: false,
  isInputActive: true,
  shellModeActive: false,
  ctrlCPressedOnce: false,
  showAutoAcceptIndicator: 'plan',
  buffer: { text: '' },
  messageQueue: [],
  pendingHistoryItems: [],
};

const provider = (value, child) => ({ memoizedProps: { value }, child });
const treeOf = (state) => ({ child: provider({ vimEnabled: true }, { sibling: provider(state) }) });
const asking = (...tools) => ({ streamingState: 'waiting_for_confirmation', pendingHistoryItems: [{}, { tools }] });

/** The guard's end and the daemon's. `show` gives what the daemon sees of a state. */
function bothEnds(t) {
  const folder = scratchFolder();
  t.after(() => rmSync(folder, { recursive: true }));
  writeFile(join(folder, 'answers'), '');
  const onHold = t.mock.fn();
  const [guard, daemon] = [new ViewFile(folder, onHold), new InsideView(folder)];
  return { daemon, onHold, show: (changes) => (guard.update(treeOf({ ...IDLE, ...changes })), daemon.read()) };
}

test("Ink's tree is found under its stream, and WeakMap is then left as it was", async () => {
  const [stream, original, seen] = [{}, WeakMap.prototype.set, []];
  onInkCommit(stream, (tree) => seen.push(tree));
  const container = { current: 'first' };
  new WeakMap().set({}, { container: { current: 'of another stream' } }).set(stream, { container });
  assert.equal(WeakMap.prototype.set, original);
  container.current = 'second';
  await setImmediate();
  assert.deepEqual([seen, container.current], [['second'], 'second']);
});

test('the daemon sees what has the keyboard', (t) => {
  const { show, onHold } = bothEnds(t);
  const composer = { kind: 'composer', busy: true, hasDraft: true, draft: 'a\nb', hasQueued: true, queuedCount: 1 };
  assert.deepEqual(show({ streamingState: 'responding', buffer: { text: 'a\nb' }, messageQueue: ['c'] }), {
    ...composer,
    ...{ isVim: true, armedToQuit: false, approvalMode: 'plan', dialogs: [] },
  });
  const states = [{ shellModeActive: true }, { dialogsVisible: true, ...asking() }, asking(), { isInputActive: false }];
  assert.deepEqual(
    states.map((state) => show(state).kind),
    ['shell', 'dialog', 'approval', 'unknown'],
  );
  assert.equal(onHold.mock.callCount(), 1);
});

test('a state with a renamed field gives no view, and leaves no stale one', (t) => {
  const { show, daemon } = bothEnds(t);
  assert.ok(show({}));
  assert.equal(show({ streamingState: 'resting' }), undefined);
  const { shellModeActive: isShell, ...rest } = IDLE;
  new ViewFile('/nowhere', assert.fail).update(treeOf({ ...rest, isShell }));
  assert.equal(daemon.read(), undefined);
});

test('an answer reaches the dialog that it names, once', async (t) => {
  const { show, daemon } = bothEnds(t);
  const [form, agent, gone] = [t.mock.fn(), t.mock.fn(), t.mock.fn()];
  const toolCalls = ['success', 'awaiting_approval'].map((status) => ({ callId: status, status }));
  const [stale] = show(asking({ callId: 'earlier', confirmationDetails: { onConfirm: gone } })).dialogs;
  const { dialogs } = show(
    asking(
      { callId: 'form', confirmationDetails: { onConfirm: form } },
      { callId: 'agent', resultDisplay: { toolCalls, pendingConfirmation: { onConfirm: agent, command: 'ls' } } },
      { callId: 'running', resultDisplay: 'text' },
    ),
  );
  assert.deepEqual(
    dialogs.map(({ callIds, command }) => [callIds, command]),
    [
      [['form'], undefined],
      [['awaiting_approval'], 'ls'],
    ],
  );
  daemon.answer({ dialog: stale.id, allowed: true });
  daemon.answer({ dialog: dialogs[0].id, allowed: true, answers: ['Red', 'S, M'] });
  daemon.answer({ dialog: dialogs[0].id, allowed: false });
  daemon.answer({ dialog: dialogs[1].id, allowed: false });
  await until(() => agent.mock.callCount());
  assert.deepEqual(
    [form, agent, gone].map(({ mock }) => mock.calls.map((call) => call.arguments)),
    [[['proceed_once', { answers: { 0: 'Red', 1: 'S, M' } }]], [['cancel', undefined]], []],
  );
});
