// Usage: node scripts/test.js [--suite=test|more|release]... [FILE | FOLDER]...
// scripts/test/plan.js says which files each suite has. With neither a suite nor a path, the suite is "test".
// Paths narrow a suite. Without a suite, each named file runs once, against TEST_SERVER if that is set,
// and on qwen's main branch if TEST_MAIN is.
import { parseArgs } from 'node:util';
import './setup.js';

const { planRuns } = await import('./test/plan.js');
const { executeAll } = await import('./test/execute.js');
const { recordTimes, slowestFirst, summarize } = await import('./test/report.js');

const { values, positionals: paths } = parseArgs({
  options: { suite: { type: 'string', multiple: true }, 'record-times': { type: 'boolean' } },
  allowPositionals: true,
});
const suites = values.suite ?? (paths.length > 0 ? [] : ['test']);
if (suites.includes('release')) process.env.TEST_RELEASE = '1';

const results = await executeAll(slowestFirst(planRuns(suites, paths)));
console.log(summarize(results));
if (values['record-times']) recordTimes(results);
process.exitCode = results.every(({ passed }) => passed) ? 0 : 1;
