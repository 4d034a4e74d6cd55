import { stripVTControlCharacters } from 'node:util';
import { Failure } from '../../base/failure.ts';
import type { Pushed } from '../../wire/finish.ts';
import { failureOf, type Checkout } from './checkout.ts';

/** Nobody may be there to answer. Credential helpers and ssh's agent still work. */
const NO_PROMPTS = { GIT_ASKPASS: '', SSH_ASKPASS_REQUIRE: 'never', SSH_ASKPASS: undefined, GCM_INTERACTIVE: 'never' };

/** The remote to which git would push the branch. */
export async function remoteOf(checkout: Checkout, branch: string): Promise<string | undefined> {
  const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const named = await Promise.all(keys.map((key) => checkout.setting(key)));
  const all = (await checkout.git.text(['remote'])).split('\n').filter(Boolean);
  return [...named, 'origin', all.length === 1 ? all[0] : undefined].find((name) => name && all.includes(name));
}

/** Pushes the current branch under its own name, never with force. A branch that has no upstream gets that one. */
export async function push(checkout: Checkout): Promise<Pushed> {
  const [branch, commit] = await Promise.all([checkout.branch(), checkout.git.commitOf('HEAD')]);
  if (!branch) throw new Failure('git_failed', 'No branch is checked out.', 'Make one with `git switch -c NAME`.');
  if (!commit) throw new Failure('no_changes', `${branch} has no commit yet.`, 'Commit first.');
  const remote = await remoteOf(checkout, branch);
  if (!remote)
    throw new Failure('git_failed', 'There is no remote to push to.', 'Add one with `git remote add origin URL`.');
  const upstream = (await checkout.setting(`branch.${branch}.merge`)) ? [] : ['--set-upstream'];
  const ref = `refs/heads/${branch}`;
  const outcome = await checkout
    .asUser({ variables: NO_PROMPTS, isDetached: true })
    .attempt(['push', '--porcelain', ...upstream, '--', remote, `${ref}:${ref}`]);
  if (outcome.exitCode === 0) return { remote, branch, commit, links: linksIn(outcome.words) };
  const hint = /^!\t.*\t\[rejected\]/m.test(outcome.stdout.toString())
    ? 'The remote has commits that this branch lacks. Pull them, and push again.'
    : 'No password or passphrase is asked for here. If one is needed, use a credential helper or ssh-agent.';
  throw failureOf(`${branch} was not pushed to ${remote}.`, outcome, hint);
}

function linksIn(output: string): string[] {
  const said = stripVTControlCharacters(output).match(/^remote:.*/gm) ?? [];
  const found = said.flatMap((line) => line.match(/\bhttps?:\/\/[^\s<>"\p{Cc}]+/gu) ?? []);
  const links = found.map((link) => link.replace(/[.,;:)']+$/, '')).filter((link) => URL.canParse(link));
  return [...new Set(links)];
}
