import { excerpt } from '../../base/text.ts';
import { requireLocal } from '../lookup.ts';
import { print, printJson, table, type JsonOption } from '../output.ts';
import { viewOf } from '../view.ts';

export function run(id: string, { json }: JsonOption): void {
  const session = viewOf(requireLocal(id));
  if (json) return printJson(session);
  const { usage } = session;
  const rows: [string, string | number | null][] = [
    ['session', session.id],
    ['title', excerpt(session.title ?? '', 80)],
    ['status', `${session.status}${session.message ? `: ${session.message}` : ''}`],
    ['waiting for', session.waiting_on],
    ['link', session.url],
    ['server', session.connection?.replace('_', ' ') ?? null],
    ['policy', session.policy],
    ['qwen', session.qwen_version],
    ['basic mode', session.basic_mode],
    ['folder', session.workspace],
    ['model', session.model],
    ['tokens', `${usage.input_tokens} in (${usage.cached_tokens} cached), ${usage.output_tokens} out`],
    ['context', usage.context_window && `${usage.context_tokens} of ${usage.context_window}`],
    ['queued', session.queued],
    ['undelivered', session.undelivered],
    ...session.pending_approvals.map(({ id, tool, input, reason }): [string, string] => [
      'approval',
      `${id} ${tool} ${excerpt(JSON.stringify(input), 200)} ${excerpt(reason ?? '', 200)}`,
    ]),
  ];
  print(table(rows.filter(([, value]) => value).map(([name, value]) => [name, String(value)])));
}
