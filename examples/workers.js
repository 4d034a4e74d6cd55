// Runs each task in a qwen of its own, side by side, and answers their requests by a rule.
// Usage: node workers.js TASK...
import { spawn } from 'node:child_process';
import { json } from 'node:stream/consumers';

const isSafe = ({ tool, input }) => tool === 'run_shell_command' && /^(npm test|touch [\w.-]+)$/.test(input.command);

async function omniQwen(...args) {
  const child = spawn('omni-qwen', ['--json', ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
  const result = await json(child.stdout);
  if (result.error?.code && result.error.code !== 'no_approval') throw new Error(result.error.message);
  return result;
}

async function supervise(id) {
  for (;;) {
    const session = await omniQwen('wait', id, '--on-approval', 'fail', '--timeout', '900');
    const { status, last_outcome, waiting_on, pending_approvals } = session;
    if (status !== 'needs_input') return status === 'idle' ? last_outcome : status;
    if (pending_approvals.length === 0) throw new Error(`Session ${id} waits for ${waiting_on}.`);
    for (const request of pending_approvals) await omniQwen(isSafe(request) ? 'approve' : 'deny', id, request.id);
  }
}

async function work(task) {
  const { id } = await omniQwen('--detach', '-p', task, '--approval-mode', 'default');
  try {
    const outcome = await supervise(id);
    console.log(`${task}: ${outcome}`);
    if (outcome !== 'completed') process.exitCode = 1;
  } finally {
    await omniQwen('stop', id);
  }
}

await Promise.all(process.argv.slice(2).map(work));
