// Node loads this file into each of qwen's processes first, through NODE_OPTIONS. It is bundled to stand alone, and
// its copy lies among the files of one launch. The files of this folder load no library.
import childProcess from 'node:child_process';
import { EventEmitter } from 'node:events';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { onHookBus } from './bus.ts';
import { Cancels } from './cancels.ts';
import { INSIDE_FILES } from './contract.ts';
import { quietly } from './files.ts';
import { OurHooks } from './hook-processes.ts';
import { HookTimers } from './hook-timers.ts';
import { onInkCommit } from './ink.ts';
import { meetSupervisor, skipSupervisor } from './one-process.ts';
import { planFor } from './plan.ts';
import { quickenInput } from './quick-input.ts';
import { renderOutsideAgents } from './render-context.ts';
import { Report } from './report.ts';
import { judgeRewrites } from './rewrites.ts';
import { followVariables, restoreNodeOptions } from './variables.ts';
import { ViewFile } from './view-file.ts';

const folder = __dirname;
const report = new Report(folder);
const timers = new HookTimers(() => report.prove('timers'));
const cancels = new Cancels(AbortController.prototype);
const view = new ViewFile(folder, () => report.prove('view'));

/** Only the process that runs qwen's interface runs hooks, and it starts no further qwen. */
function joinLaunch() {
  restoreNodeOptions(process.env);
  quietly(() => followVariables(join(folder, INSIDE_FILES.variables), process.env));
  quietly(() => cancels.follow(join(folder, INSIDE_FILES.cancels)));
  const plan = planFor(folder, process.argv[1]);
  if (plan) quietly(() => quickenInput(plan.inputFile));
  report.prove('hooks');
  report.publish(process.argv[1]);
  return plan;
}

const hooks = new OurHooks({ folder, joinLaunch, onStart: () => timers.expectLimit() });

meetSupervisor(folder);
childProcess.spawnSync = skipSupervisor(childProcess.spawnSync, folder);
childProcess.spawn = hooks.wrap(childProcess.spawn);
globalThis.setTimeout = timers.wrap(setTimeout);
globalThis.queueMicrotask = renderOutsideAgents(queueMicrotask, () => report.prove('renders'));
AbortSignal.any = cancels.wrapAny(Reflect.get(AbortSignal, 'any'));
onHookBus(EventEmitter.prototype as EventEmitter, (bus) => {
  judgeRewrites(bus, hooks);
  cancels.watch(bus);
  report.prove('bus');
});
onInkCommit(process.stdout, (root) => view.update(root));
syncBuiltinESMExports();
