// The whole loop with a scripted model, in a throwaway HOME: no API key, and none of the user's files.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import './setup.js';

const { shell, tool } = await import('../test/support/model.js');
const { createWorld, NO_SERVER, QWEN_SETTINGS, shareModelWithHost, writeFile } =
  await import('../test/support/world.js');

const TASK = 'The greeting has a typo. Please fix it and check the result.';
const NOTICE = 'This is a demo: **the model is scripted**, and all else is real.';

const typed = (text) => text.split(/(?<= )/).flatMap((word) => [word, () => sleep(30)]);

function fallback(prompt) {
  const file_path = join(world.workspace, 'greet.js');
  if (prompt !== TASK) return [{ say: typed(`${NOTICE} So I can only repeat you: ${prompt}`) }];
  return [
    {
      think: 'I should read the file before I change it.',
      say: typed(`${NOTICE} Open the link in the bottom line to follow along. First I will read the file.`),
      calls: [tool('read_file', { file_path })],
    },
    {
      say: typed('`Helo` lacks an l. Approve the edit here or in the browser.'),
      calls: [tool('edit', { file_path, old_string: 'Helo', new_string: 'Hello' })],
    },
    { say: typed('Now I will run it.'), calls: [shell('node greet.js')] },
    { say: typed('That is the whole loop. Send a message from either side, and type `/quit` to end the demo.') },
  ];
}

const { TERM, COLORTERM } = process.env;
const world = await createWorld({
  stockQwen: true,
  server: NO_SERVER,
  fallback,
  // qwen 0.24.4 ships a ripgrep that is not executable, and would warn of it.
  settings: { tools: { ...QWEN_SETTINGS.tools, useRipgrep: false } },
  env: { TERM, COLORTERM, OPENAI_MODEL: 'scripted-demo' },
});
// For the sessions that the page starts.
shareModelWithHost(world);
writeFile(
  join(world.workspace, 'greet.js'),
  "const name = process.argv[2] ?? 'world';\nconsole.log(`Helo, ${name}!`);\n",
);

console.error('omni-qwen demo. The model is scripted, so no API key is needed. Nothing is kept afterwards.');
process.on('SIGINT', () => {}).on('SIGHUP', () => {});
const stdio = { stdin: 'inherit', stdout: 'inherit', stderr: 'pipe' };
const { exitCode, stderr } = await world.cli(['--title', 'Demo with a scripted model', '-i', TASK], stdio);
await world.close();
console.error(exitCode === 0 ? 'The demo is over. `npm start` runs omni-qwen with your own model.' : stderr);
process.exit(exitCode);
