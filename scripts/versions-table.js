import { holdsPolicy, lacking, missingConveniences } from '../src/qwen/dialects/abilities.ts';

const TABLE = /(?<=<!-- `npm run versions` writes this table. -->\n\n)(\|.*\n)+/;

function cellsOf(proof) {
  if (lacking(proof, 'mirror').length > 0) return ['No', 'All that [basic mode](#basic-mode) lacks'];
  const clash = proof.dialect.dropsHooks ? 'Yes, [unless your hooks clash](#hooks-that-clash)' : 'Yes';
  const missing = missingConveniences(proof) || 'nothing';
  return [holdsPolicy(proof) ? clash : 'No', missing[0].toUpperCase() + missing.slice(1)];
}

/** The rows of the table, each as its cells. Neighbours with the same result share a row. */
export function versionsTable(builds) {
  const rows = [];
  for (const build of builds) {
    const cells = cellsOf(build);
    if (rows.at(-1)?.cells.join() === cells.join()) rows.at(-1).versions.push(build.version);
    else rows.push({ versions: [build.version], cells });
  }
  return [
    ['qwen', 'A policy holds', 'It runs without'],
    ...rows.map(({ versions, cells }) => [versions.join(', '), ...cells]),
  ];
}

export function withTable(doc, [head, ...rows]) {
  const lines = [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`);
  return doc.replace(TABLE, () => lines.join(''));
}

/** The table that `doc` has now, in the same form. */
export function tableIn(doc) {
  const cellsIn = (line) => line.split('|').slice(1, -1);
  const lines = TABLE.exec(doc)[0].trim().split('\n');
  return lines.filter((_, at) => at !== 1).map((line) => cellsIn(line).map((cell) => cell.trim()));
}
