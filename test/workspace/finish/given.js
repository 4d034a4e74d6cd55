import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Checkout } from '../../../src/workspace/finish/checkout.ts';
import { writeFile } from '../../support/files.js';
import { git, repositoryIn } from '../../support/host.js';
import { scratchFolder } from '../../support/paths.js';

export function script(path, lines) {
  chmodSync(writeFile(path, `#!/bin/sh\n${lines}\n`), 0o755);
  return path;
}

async function sideOf(path, env) {
  const side = {
    path,
    checkout: await Checkout.at(path, env),
    git: (...words) => git(path, ...words),
    write: (files) => Object.entries(files).forEach(([name, text]) => writeFile(join(path, name), text)),
    async save(files, message = 'Change') {
      side.write(files);
      await side.git('add', '--force', '--', ...Object.keys(files));
      await side.git('commit', `--message=${message}`);
    },
    /** All that a refusal must leave as it is. */
    state: () =>
      Promise.all(
        ['status --ignored', 'ls-files --stage', 'diff', 'rev-parse HEAD'].map((line) => side.git(...line.split(' '))),
      ),
  };
  return side;
}

/** A user's repository, and a worktree of it on the branch "fix". */
export async function given(context) {
  const env = { HOME: scratchFolder(), PATH: process.env.PATH };
  context.after(() => rmSync(env.HOME, { recursive: true }));
  writeFile(join(env.HOME, '.gitconfig'), '[user]\nname = Ada\nemail = ada@example.com\n');
  const files = { '.gitignore': '.env\nbuild/\n', 'a.js': 'a\n', 'b.js': 'b\n', 'c.js': 'c\n' };
  const main = await sideOf(await repositoryIn(join(env.HOME, 'shop'), files), env);
  await main.git('worktree', 'add', '-b', 'fix', '../fix');
  const hook = (name, lines) => script(join(main.path, '.git/hooks', name), lines);
  return { env, main, fix: await sideOf(join(env.HOME, 'fix'), env), hook };
}
