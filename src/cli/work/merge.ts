import { shellQuote } from '../../base/text.ts';
import { required } from '../../bridge/bridge.ts';
import { mergeWork } from '../../lifecycle/finish/finish.ts';
import { requireLatest } from '../../lifecycle/naming.ts';
import { isOver, viewOf } from '../../lifecycle/view.ts';
import { processCaller } from '../caller.ts';
import { note, print, printJson, type JsonOption } from '../output.ts';

export async function run(
  name: string | undefined,
  { json, squash }: JsonOption & { squash?: boolean },
): Promise<void> {
  const caller = processCaller();
  const bridge = requireLatest(name, caller);
  const id = required(bridge.session).id.slice(0, 8);
  function conflictHint(request: string) {
    const resume = isOver(viewOf(bridge).status) ? `omni-qwen --detach --resume ${id} && ` : '';
    return `To have qwen resolve that:\n  ${resume}omni-qwen send ${id} --wait ${shellQuote(request)}`;
  }
  const merged = await mergeWork(bridge, { squash, conflictHint }, caller);
  if (json) return printJson(merged);
  const { branch, base, commit, already_merged } = merged;
  print(
    already_merged
      ? `${base} has all of ${branch} already.`
      : `Merged ${branch} into ${base}, as ${commit.slice(0, 8)}.`,
  );
  note(`If the task is done: omni-qwen archive ${id}`);
}
