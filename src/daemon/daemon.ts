import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { pollFor } from '../base/timing.ts';
import { required, type Bridge } from '../bridge/bridge.ts';
import { Ledger } from '../bridge/ledger.ts';
import { clientFor } from '../omnigent/credentials.ts';
import { RemoteSession } from '../omnigent/sessions.ts';
import { attachmentFolder } from '../qwen/scratch.ts';
import { loadAdapter } from '../qwen/adapter.ts';
import { canHookAsk } from '../qwen/version.ts';
import { activityOf } from '../session/status.ts';
import { commandRoute } from './command-route.ts';
import { ControlSocket } from './control.ts';
import { Gate } from './gate/gate.ts';
import { hookRoute } from './gate/hook-route.ts';
import { Log } from './log.ts';
import { QwenSide } from './qwen-side.ts';
import { ServerSide } from './server-side.ts';
import { StatusBoard } from './status-board.ts';
import { Steering } from './steering.ts';
import { connectWeb } from './web.ts';

/** How long an ended session's daemon keeps trying to deliver. */
const LINGER_MS = 10 * 60_000;

const REPEAT_WAIT_MS = 10_000;

/** Serves one session until qwen has ended and the server knows all of it. It may be killed at any point. */
export async function runDaemon(bridge: Bridge): Promise<void> {
  // A write past a file size limit must fail as on a full disk. execa's exit handler would die of its signal.
  process.on('SIGXFSZ', () => {});
  const log = new Log(bridge.log);
  const { id, workspace, ...choice } = required(bridge.session);
  const { runner_id, chat_id, recording_offset, usage, policy, qwen: level } = required(bridge.launch);
  const ledger = new Ledger(bridge);
  const { state } = ledger;
  if (state.runnerId !== runner_id) ledger.record([{ type: 'launch', runner_id, chat_id, recording_offset, usage }]);
  log.info(`The daemon started at event ${state.seq}.`);

  const remote = new RemoteSession(clientFor(choice), id);
  const qwen = new QwenSide(ledger, log, await loadAdapter(ledger));
  const activity = () => activityOf(state, qwen.terminalWait);
  const server = new ServerSide(ledger, remote, activity, log);
  const board = new StatusBoard(ledger, server, activity, qwen.process.tmux, log);
  const gate = new Gate({
    ledger,
    remote,
    mode: policy,
    canHookAsk: canHookAsk(level?.version),
    problem: (error) => log.problem('journaling a verdict', error),
  });
  const steering = new Steering(ledger, qwen, gate, log);
  const { runner, cards } = connectWeb({
    ledger,
    remote,
    server,
    steering,
    gate,
    tmux: qwen.process.tmux,
    workspace,
    log,
  });
  const routes = { '/hook': hookRoute(ledger, qwen, gate), '/command': commandRoute(steering, board) };
  const control = new ControlSocket(qwen.process.socketDir, routes, (error) =>
    log.problem('serving the control socket', error),
  );

  ledger.on('recorded', board.refresh);
  server.on('change', board.refresh);
  qwen.on('delta', (delta) => server.addDelta(delta));
  qwen.on('change', () => {
    board.refresh();
    server.announceStatus();
  });
  qwen.on('tick', () => control.ensureListening());
  // The server tells a page of a wait only as it is posted, and a page can be opened at any time.
  setInterval(() => qwen.terminalWait && server.announceStatus({ again: true }), REPEAT_WAIT_MS);
  qwen.start();
  server.start(runner);
  board.refresh();

  while (!state.end) await once(ledger, 'recorded');
  log.info(state.end.message);
  ledger.checkpoint();
  const attachments = state.chat.recording ? [attachmentFolder(ledger, state.chat.recording)] : [];
  for (const path of [bridge.secret, qwen.process.socketDir, ...attachments])
    rmSync(path, { recursive: true, force: true });
  const mayLeave = () => (server.isDone && cards.count === 0) || existsSync(bridge.leaveRequest);
  await pollFor(mayLeave, { timeoutMs: LINGER_MS, everyMs: 50 });
  await server.close();
  board.write();
}
