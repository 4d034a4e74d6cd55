import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { answerFiles } from '../../src/panels/files/routes.ts';
import { writeFile } from '../support/files.js';
import { scratchFolder } from '../support/paths.js';

export const gitIn =
  (cwd) =>
  (...args) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
      cwd,
      stdio: 'pipe',
      env: { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' },
    });

/** The panels' requests to the workspace at `folder`. */
export function panelsOf(folder) {
  const notices = [];
  const session = {
    workspace: folder,
    shownDir: `${folder}-shown`,
    notify: (notice) => notices.push(notice),
  };
  const call = (method, route, query, body) =>
    answerFiles(session, {
      method,
      route: `/resources/environments/default/${route}`,
      query: new URLSearchParams(query),
      body: JSON.stringify(body) ?? '',
    });
  const get = (route, query) => call('GET', route, query);
  return {
    session,
    notices,
    call,
    get,
    paths: async (route, query) => (await get(route, query)).body.data.map(({ path }) => path),
    save: (path, content) => call('PUT', `filesystem/${path}`, {}, { content, encoding: 'utf-8' }),
  };
}

/** A workspace that holds `files`. Beside it, under a name that starts like its own, is a folder with a secret. */
export function workspaceFor(context, files = {}) {
  const root = scratchFolder();
  context.after(() => rmSync(root, { recursive: true }));
  const [folder, outside] = [join(root, 'work'), join(root, 'work-not')];
  const at = (path) => join(folder, path);
  const write = (more) => Object.entries(more).forEach(([path, text]) => writeFile(at(path), text));
  const git = gitIn(folder);
  mkdirSync(folder);
  writeFile(join(outside, 'secret'), 'the secret');
  write(files);
  const commit = () => [git('init'), git('add', '-A'), git('commit', '-m', 'All')];
  return { folder, outside, at, write, git, commit, ...panelsOf(folder) };
}
