import { join } from 'node:path';
import { execa } from 'execa';
import { lineCount } from '../../support/files.js';
import { shell, textOf, tool } from '../../support/model.js';
import { govern } from '../../support/policies.js';
import { startProxy } from '../../support/proxy.js';
import { sharedServer } from '../../support/servers.js';
import { shortLimits } from '../../support/suite.js';
import { PATIENCE_MS, until } from '../../support/wait.js';
import { createWorld } from '../../support/world.js';

/** For a wait that includes one of the gate's own limits, of which 45 s is the longest. */
export const PAST_THE_LIMIT = { timeoutMs: 45_000 + PATIENCE_MS, everyMs: 250 };

export const append = (name) => shell(`echo x | tee -a ${name}`);
export const isEvaluation = ({ path }) => path.endsWith('/policies/evaluate');
export const delegate = (prompt, { background }) =>
  tool('agent', { description: 'errand', subagent_type: 'general-purpose', run_in_background: background, prompt });

/** Starts sessions under the test policy one after another, because a start takes a whole core. */
export function governedSessions(startServer = sharedServer) {
  const closers = [];
  let server;
  let last = Promise.resolve();

  async function start({ args = [], settings, limits = {} }) {
    server ??= await startServer();
    const proxy = await startProxy(server);
    closers.push(() => proxy.close());
    const world = await createWorld({ server: proxy, settings, env: shortLimits(limits) });
    closers.push(() => world.close());
    const session = await world.start(args);
    await govern(server, session.id);
    return withProbes(session, world, proxy);
  }

  return {
    start: (options = {}) => (last = last.catch(() => {}).then(() => start(options))),
    async close() {
      for (const close of closers.reverse()) await close();
      await server?.close();
    },
  };
}

function withProbes(session, { model, workspace, processes, terminal }, proxy) {
  const pathOf = (name) => join(workspace, name);
  return {
    ...session,
    model,
    proxy,
    processes,
    pathOf,
    attach: () => terminal(['--resume', session.id]),
    supervisorPid: async () =>
      Number((await execa('ps', ['-o', 'ppid=', '-p', `${session.peek().daemon_pid}`])).stdout),
    runsOf: (name) => lineCount(pathOf(name)),
    /** The requests for a verdict on the calls whose arguments hold `name`. */
    evaluationsOf: (name) =>
      proxy.requests.filter((one) => isEvaluation(one) && one.body.includes('TOOL_CALL') && one.body.includes(name)),
    /** Waits for what the model is told of the first call in the script `word`. */
    async resultOf(word, options) {
      const request = await until(() => model.asked(word)[1], options);
      return textOf(request.messages.findLast(({ role }) => role === 'tool'));
    },
    verdictsOf(name) {
      const verdicts = session.journal('policy_verdict');
      const { check_id } = verdicts.find(({ input }) => JSON.stringify(input ?? {}).includes(name));
      return verdicts.filter((event) => event.check_id === check_id).map(({ verdict, by }) => `${verdict} by ${by}`);
    },
  };
}
