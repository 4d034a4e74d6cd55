import { excerpt } from '../../base/text.ts';
import { Bridge } from '../../bridge/bridge.ts';
import { age, note, print, printJson, table, type JsonOption } from '../output.ts';
import { viewsOf } from '../view.ts';

export function run({ json }: JsonOption): void {
  const sessions = viewsOf(Bridge.list());
  if (json) return printJson(sessions);
  if (sessions.length === 0) return note('No sessions yet. `omni-qwen` starts one.');
  const rows = sessions.map(({ id, status, updated_at, workspace, title }) => [
    id.slice(0, 8),
    status,
    age(updated_at),
    workspace,
    excerpt(title ?? '', 50),
  ]);
  print(table([['ID', 'STATUS', 'ACTIVE', 'FOLDER', 'TITLE'], ...rows]));
}
