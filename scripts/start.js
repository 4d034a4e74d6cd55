// Runs the command from a clone, as if it were installed and typed in the folder where npm was.
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import './setup.js';

const root = fileURLToPath(new URL('..', import.meta.url));
// npm puts its own folders first. The dev dependency's qwen goes last, so that an installed one wins.
const path = process.env.PATH.split(delimiter).filter((folder) => !/node_modules\/\.bin$|node-gyp-bin$/.test(folder));
process.env.PATH = [...path, join(root, 'node_modules/.bin')].join(delimiter);
process.chdir(process.env.INIT_CWD ?? '.');
// These would make every npm command that qwen runs act on this clone.
for (const name of Object.keys(process.env)) if (/^npm_|^INIT_CWD$/.test(name)) delete process.env[name];

await import('../bin/omni-qwen.cjs');
