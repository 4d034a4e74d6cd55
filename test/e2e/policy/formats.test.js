// Runs: more on built-in, release on built-in with main.
import assert from 'node:assert/strict';
import { createServer } from 'node:https';
import { test } from 'node:test';
import { certificateFor, startForwardProxy } from '../../support/forward-proxies.js';
import { OTHER_FORMATS } from '../../support/model-formats.js';
import { calls, shell } from '../../support/model.js';
import { DENY_REASON } from '../../support/policies.js';
import { SUGGESTION } from '../../support/side-calls.js';
import { IS_RELEASE, RELEASE_ONLY } from '../../support/suite.js';
import { eventually } from '../../support/wait.js';
import { worldFor, writeFile } from '../../support/world.js';
import { BASIC_WAYS, plotOf, SECRET } from './ways.js';

const FORMATS = { chat: { settings: 'openai', env: (url) => ({ OPENAI_BASE_URL: url }) }, ...OTHER_FORMATS };

/** The model under a name that only the proxy knows. Resolves to qwen's variables and to what the proxy was asked. */
async function behindProxy(t, world, format) {
  const certificate = await certificateFor('DNS:model.test', world.root);
  const server = createServer(certificate, (...args) => world.model.server.emit('request', ...args));
  const { address, asked } = await startForwardProxy(t, 'http', server);
  const NODE_EXTRA_CA_CERTS = writeFile(`${world.root}/authority.pem`, certificate.cert.toString());
  const proxy = { HTTPS_PROXY: `http://user:word@${address}`, NO_PROXY: '127.0.0.1,localhost', NODE_EXTRA_CA_CERTS };
  return { asked, env: { ...format.env('https://model.test/v1'), ...proxy } };
}

for (const [index, [name, format]] of Object.entries(FORMATS).entries()) {
  for (const isProxied of [false, true]) {
    const isEveryTime = IS_RELEASE || isProxied === (index % 2 === 0);
    test(
      `in the format of ${name}, ${isProxied ? 'through a proxy' : 'directly'}`,
      isEveryTime ? {} : RELEASE_ONLY,
      async (t) => {
        const world = await worldFor(t, { settings: { security: { auth: { selectedType: format.settings } } } });
        const { model } = world;
        const { asked, env } = isProxied ? await behindProxy(t, world, format) : { env: format.env(model.url) };
        const session = await world.start(['--yolo'], { env });

        // It comes first, because a prompt cuts off a suggestion, whose cost is then never told.
        await t.test('every call is counted, also those that qwen does not record', async () => {
          // qwen suggests nothing before the second reply.
          await session.ask(model.script(calls(shell('true'))));
          await session.tui.sees(SUGGESTION);
          await BASIC_WAYS['a side question'](plotOf(world, session, 'first'));
          await eventually(() => {
            const { input_tokens, cached_tokens, output_tokens } = session.peek().usage;
            assert.deepEqual({ input_tokens, cached_tokens, output_tokens }, model.spent);
          });
        });

        for (const [index, [way, plant]] of Object.entries(BASIC_WAYS).entries()) {
          await t.test(`${way} is withheld, and the user is told once`, async () => {
            const [requests, denials] = [
              model.bodies.length,
              () => session.journal('policy_verdict').filter(({ verdict }) => verdict === 'deny'),
            ];
            const told = denials().length;
            const plot = plotOf(world, session, `n${index}`);
            await plant(plot);
            await plot.say('and again');
            assert.deepEqual(
              model.bodies.filter((body) => body.includes(SECRET)),
              [],
            );
            assert.ok(model.bodies.slice(requests).some((body) => body.includes(DENY_REASON)));
            assert.equal(denials().length, told + 1);
          });
        }

        await t.test("only qwen's own calls and a sub-agent's count as side calls", () =>
          assert.equal(session.journal('usage').filter(({ side }) => !side).length, 16),
        );
        if (asked) assert.ok(asked.some(({ to }) => to === 'model.test:443'));
      },
    );
  }
}
