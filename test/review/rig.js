// A session's journal and snapshots with real git and no qwen. The test plays the tools.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Bridge } from '../../src/bridge/bridge.ts';
import { Ledger } from '../../src/bridge/ledger.ts';
import { TurnFiles } from '../../src/daemon/files/turn-files.ts';
import { diffOf } from '../../src/lifecycle/review/diff.ts';
import { undoTurn } from '../../src/lifecycle/review/undo.ts';
import { SLACK_MS } from '../../src/workspace/turns/authors.ts';
import { writeFile } from '../support/files.js';
import { scratchFolder } from '../support/paths.js';
import { until } from '../support/wait.js';

export const home = scratchFolder();
process.on('exit', () => fs.rmSync(home, { recursive: true, force: true }));
Object.assign(process.env, { HOME: home, XDG_STATE_HOME: '', XDG_CONFIG_HOME: '', GIT_CONFIG_NOSYSTEM: '1' });
writeFile(join(home, '.gitconfig'), '[user]\nname = T\nemail = t@example.com\n[init]\ndefaultBranch = main\n');
export const caller = { workspace: '/', env: process.env };

/** Resolves once a change would no longer be taken for one that was made together with the last. */
export function clearOfTheLast() {
  const from = Date.now();
  return until(() => Date.now() > from + 2 * SLACK_MS, { everyMs: 5 });
}

export function folderWith(files = {}, script = 'git init -q && git add -A && git commit -qm All --allow-empty') {
  const path = fs.mkdtempSync(join(home, 'work-'));
  const sh = (command) => execFileSync('bash', ['-ec', command], { cwd: path, encoding: 'utf8', stdio: 'pipe' });
  for (const [name, text] of Object.entries(files)) writeFile(join(path, name), text);
  sh(script);
  return { path, sh, at: (name) => join(path, name), read: (name) => fs.readFileSync(join(path, name), 'utf8') };
}

/** Every file, link and folder below `path` but git's own, with its mode and content. */
export function contentsOf(path, below = '') {
  const names = fs.readdirSync(join(path, below)).filter((name) => name !== '.git');
  return names.sort().flatMap((name) => {
    const [inner, whole] = [join(below, name), join(path, below, name)];
    const stats = fs.lstatSync(whole);
    const head = `${inner} ${stats.mode.toString(8)}`;
    if (stats.isDirectory()) return [head, ...contentsOf(path, inner)];
    return `${head} ${stats.isSymbolicLink() ? fs.readlinkSync(whole) : fs.readFileSync(whole, 'latin1')}`;
  });
}

export const named = ({ files }) => files.map(({ status, path }) => `${status} ${path}`);
export const reasons = ({ left_out }) => left_out.map(({ reason, path }) => `${reason} ${path}`).sort();

export async function sessionIn(folder, entered = folder) {
  const id = randomUUID().replaceAll('-', '');
  const bridge = Bridge.of(id, process.env);
  fs.mkdirSync(bridge.dir);
  const args = { qwen_args: [], withheld_args: [], built_in: true, env_token_digest: null, title: null };
  bridge.session.write({ version: 1, id, server: 'http://127.0.0.1', workspace: folder, ...args });
  writeFile(bridge.launch.path, {});
  bridge.daemon.isAlive = () => true;
  let ledger, files;
  const record = (...events) => ledger.record(events);
  const session = {
    bridge,
    record,
    /** As after a kill of the daemon. */
    async restart() {
      await files?.settled();
      ledger?.close();
      ledger = new Ledger(bridge);
      const log = { problem: () => {} };
      files = new TurnFiles({
        ledger,
        folders: () => [entered, folder],
        dialect: { hasCallIds: true },
        hasHooks: true,
        log,
      });
      await files.settled();
    },
    begin: (text = 'Do it') => record({ type: 'turn_start' }, { type: 'user_message', text, origin: 'script' }),
    async end() {
      record({ type: 'turn_end', outcome: 'completed' });
      await files.settled();
    },
    async call(tool, input, perform, agent_id) {
      const call_id = randomUUID();
      await files.beforeCall({
        subject: { tool, input, agent_id },
        caller: agent_id ? 'background' : 'main',
        callId: call_id,
      });
      await perform();
      const step = { type: 'tool_result', call_id, tool, output: '', status: 'ok', ran: true };
      record(agent_id ? { type: 'agent_step', agent_id, name: 'Agent', offset: 0, step } : step);
    },
    run: (command, agent) =>
      session.call(
        'run_shell_command',
        { command },
        () => execFileSync('bash', ['-ec', command], { cwd: folder }),
        agent,
      ),
    write: (name, text, agent) =>
      session.call('write_file', { file_path: join(folder, name) }, () => writeFile(join(folder, name), text), agent),
    /** A whole turn of commands and of functions. */
    async turn(...steps) {
      session.begin();
      for (const step of steps) await (typeof step === 'string' ? session.run(step) : step());
      await session.end();
    },
    settled: () => files.settled(),
    finish: () => files.finish(),
    diff: (turn) => diffOf(bridge, { turn, withPatch: true }, caller),
    undo: (options = {}) => undoTurn(bridge, 'undo', options, caller),
    redo: (options = {}) => undoTurn(bridge, 'redo', options, caller),
  };
  await session.restart();
  record({ type: 'chat', cause: 'start', chat_id: id, recording: join(home, `${id}.jsonl`), qwen_pid: 1 });
  return session;
}
