import manifest from '../../../package.json' with { type: 'json' };
import { BuiltIn } from '../../base/built-in.ts';
import { requireProgram } from '../../base/programs.ts';
import { isOlder } from '../../base/text.ts';
import { Bridge } from '../../bridge/bridge.ts';
import { loadRules } from '../../server/rules.ts';
import { requireTmux } from '../../tmux/tmux.ts';
import { check, fail, ok, type Finding } from '../doctor/check.ts';
import { checkQwen, checkQwenSignIn } from '../doctor/qwen.ts';
import { checkServerAndLogin } from '../doctor/server.ts';
import { HELPER_PROGRAMS } from '../launch/request.ts';
import { hasEnded } from '../lifecycle.ts';
import { print, printJson, table, type JsonOption } from '../output.ts';
import { viewOf } from '../view.ts';

export async function run({ json, server }: JsonOption & { server?: string }): Promise<void> {
  const found = await Promise.all([
    check('node', checkNode),
    check('tmux', async () => ok(await requireTmux())),
    ...HELPER_PROGRAMS.map((name) => check(name, () => ok(requireProgram(name)))),
    check('qwen', checkQwen),
    check('qwen sign-in', checkQwenSignIn),
    check('rules', checkRules),
    checkServerAndLogin(server),
    check('sessions', checkSessions),
  ]);
  const checks = found.flat();
  const isWell = checks.every(({ status }) => status !== 'fail');
  if (!isWell) process.exitCode = 1;
  if (json) return printJson({ ok: isWell, checks });
  print(
    table(
      checks.flatMap(({ status, name, message, fix }) => [[status, name, message], ...(fix ? [['', '', fix]] : [])]),
    ),
  );
}

function checkNode(): Finding {
  const [version, minimum] = [process.versions.node, manifest.engines.node.replace('>=', '')];
  return isOlder(version, minimum) ? fail(`Node ${version} is too old.`, `Install ${minimum} or later.`) : ok(version);
}

function checkRules(): Finding {
  const { rules } = new BuiltIn();
  return ok(`${loadRules(rules).length || 'none'} in ${rules}`);
}

function isStale(bridge: Bridge): boolean {
  const { connection, undelivered } = viewOf(bridge);
  if (connection === null) return undelivered > 0 || !hasEnded(bridge);
  return undelivered > 0 && (connection === 'offline' || connection === 'login_needed');
}

function checkSessions(): Finding {
  const bridges = Bridge.list().filter((bridge) => bridge.session.read());
  const stale = bridges.filter(isStale).map((bridge) => viewOf(bridge).id.slice(0, 8));
  if (stale.length === 0) return ok(`${bridges.length} stored, none stale`);
  return fail(`Without a daemon, or not fully delivered: ${stale.join(', ')}.`, 'Run: omni-qwen sync');
}
