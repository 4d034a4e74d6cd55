// Which test file runs in which suite, and against which server.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { ROOT } from '../../test/support/paths.js';
import { fail } from '../dependencies.js';

/**
 * The runs of each folder's files. A file that differs says so in a line of its own, in the same words:
 *
 *     // Runs: more on omnigent, release on built-in.
 *
 * `.ci/run` has the suites "test" and "more". The suite "release" has every run, theirs too.
 * A run that ends in "with main" has qwen's main branch in the place of the qwen in node_modules.
 * A file whose line ends in "It mostly waits." runs beside the others, and not in their place.
 */
const FOLDERS = {
  'test/e2e': 'test on built-in, more on built-in with main, release on omnigent, release on omnigent with main',
  'test/e2e/built-in': 'test on built-in',
  'test/e2e/browser': 'more on built-in',
  'test/e2e/install': 'more on built-in',
  'test/e2e/life': 'more on built-in, release on built-in with main',
  'test/e2e/long': 'more on built-in, release on built-in with main, release on omnigent',
  'test/e2e/omnigent': 'more on omnigent',
  'test/e2e/plain': 'more on built-in',
  'test/e2e/policy': 'more on built-in, more on built-in with main, release on omnigent, release on omnigent with main',
  'test/e2e/probe': 'more on built-in',
  'test/e2e/review': 'more on built-in, release on built-in with main, release on omnigent',
  'test/e2e/release': 'more on built-in',
  'test/e2e/versions': 'release on omnigent',
};
const SUITES = ['test', 'more', 'release'];
const RUN = new RegExp(`^(${SUITES.join('|')}) on (built-in|omnigent)( with main)?$`);

function endToEndRuns(file) {
  const ownLine = /^\/\/ Runs: ([^.\n]*)(.*)/m.exec(readFileSync(join(ROOT, file), 'utf8'));
  const words = ownLine?.[1] ?? FOLDERS[dirname(file)] ?? fail(`Add the folder of ${file} to scripts/test/plan.js.`);
  return words.split(', ').map((run) => {
    const [, suite, server, withMain = ''] =
      RUN.exec(run) ?? fail(`${file} says "${run}". Write it like "more on omnigent".`);
    const waits = /mostly waits/.test(ownLine?.[2]);
    return { name: `${file} on ${server}${withMain}`, args: [file], suite, server, onMain: withMain !== '', waits };
  });
}

/** The unit tests of one folder share a process, because loading the source takes longer than most of them. */
function unitRuns(files) {
  return [...new Set(files.map(dirname))].map((folder) => ({
    name: folder,
    args: ['scripts/test/together.js', ...files.filter((file) => dirname(file) === folder)],
    suite: 'test',
  }));
}

function filesUnder(paths) {
  const all = readdirSync(join(ROOT, 'test'), { recursive: true }).map((name) => join('test', name));
  const files = paths.flatMap((path) => {
    const wanted = relative(ROOT, resolve(path));
    const found = all.filter((file) => file.endsWith('.test.js') && `${file}/`.startsWith(`${wanted}/`));
    return found.length > 0 ? found : fail(`${path} is no test file, and holds none.`);
  });
  return [...new Set(files)].sort();
}

function onlyRunOf(file) {
  const [first] = endToEndRuns(file);
  const server = process.env.TEST_SERVER ?? first.server;
  const onMain = process.env.TEST_MAIN ? true : first.onMain;
  return { ...first, name: `${file} on ${server}${onMain ? ' with main' : ''}`, server, onMain };
}

/** The runs of `suites` under `paths`, or with no suite, one run of each file. A run is one process. */
export function planRuns(suites, paths) {
  for (const suite of suites) if (!SUITES.includes(suite)) fail(`The suites are ${SUITES.join(', ')}, not ${suite}.`);
  const files = filesUnder(paths.length > 0 ? paths : [join(ROOT, 'test')]);
  const endToEnd = files.filter((file) => file.startsWith('test/e2e/'));
  const units = unitRuns(files.filter((file) => !endToEnd.includes(file)));
  if (suites.length === 0) return [...endToEnd.map(onlyRunOf), ...units];
  const isWanted = ({ suite }) => suites.includes(suite) || suites.includes('release');
  const runs = [...endToEnd.flatMap(endToEndRuns), ...units].filter(isWanted);
  return runs.length > 0 ? runs : fail(`None of these files is in the suite ${suites.join(' or ')}.`);
}
