import { readJournal } from '../../bridge/journal.ts';
import { Deadline, type TimeoutOption } from '../deadline.ts';
import { requireLocal } from '../lookup.ts';
import { drained, printJson, publicEvent } from '../output.ts';
import { isOver, viewOf } from '../view.ts';

export async function run(
  id: string,
  { follow, after = 0, timeout }: TimeoutOption & { follow?: boolean; after?: number },
): Promise<void> {
  const bridge = requireLocal(id);
  let offset = 0;
  const printNew = async () => {
    // Looked at first, so that the events that led to the end are printed below.
    const isLast = !follow || isOver(viewOf(bridge).status);
    for (const { events, end } of readJournal(bridge.journal, offset)) {
      for (const event of events) if (event.seq > after) printJson(publicEvent(event));
      offset = end;
      await drained();
    }
    return isLast;
  };
  await new Deadline(timeout).until(printNew, () => 'the session to end');
}
