import { requireProgram } from '../../base/programs.ts';
import { findQwen } from '../../qwen/program.ts';
import { requireTmux, type Size } from '../../tmux/tmux.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import type { RemoteSession } from '../../omnigent/sessions.ts';
import type { PolicyMode } from '../../session/gate.ts';
import type { Deadline } from '../deadline.ts';

/** What the user asked of a start or a resume. */
export interface LaunchRequest {
  server?: string;
  title?: string;
  args: string[];
  policy: PolicyMode;
  deadline: Deadline;
}

export interface Launched {
  bridge: Bridge;
  /** False for a session that was running already. */
  started: boolean;
  /** Set for a session that this command created, and so may delete. */
  created?: RemoteSession;
}

/** Checks for every program that a session needs, and returns qwen's path. */
export async function requirePrograms(): Promise<string> {
  const qwen = findQwen();
  await requireTmux();
  for (const name of ['curl', 'bash', 'mkfifo']) requireProgram(name);
  return qwen;
}

/** qwen starts at its terminal's size, so that it does not draw twice. */
export function terminalSize(): Size {
  const { columns, rows } = process.stdout;
  return columns && rows ? { columns, rows } : { columns: 120, rows: 40 };
}
