// A request to the model repeats the history of an earlier one. The daemon is not shown again what it has ruled on.
import type { RequestEdit, RequestRuling } from './contract.ts';

/** Enough for the conversation, a sub-agent and two of qwen's helpers. */
const KEPT_HISTORIES = 4;

interface History {
  /** An earlier request, up to the end of the messages that are settled. */
  start: string;
  /** What is shown in its place. A 0 stands for each of those messages, so that the others keep their numbers. */
  shown: string;
  /** The edits within those messages. */
  edits: RequestEdit[];
}

const NONE: History = { start: '', shown: '', edits: [] };

export class Histories {
  private known: History[] = [];

  /** Has `rule` rule on what is new in `body`, and resolves to the ruling on all of it. */
  async rule(body: string, rule: (shown: string) => Promise<RequestRuling>): Promise<RequestRuling> {
    const earlier = this.known.findLast(({ start }) => body.slice(0, start.length) === start) ?? NONE;
    const shown = earlier.shown + body.slice(earlier.start.length);
    const { settled, refusal, edits: added = [] } = await rule(shown);
    const edits = [...earlier.edits, ...added];
    if (settled && settled.to >= earlier.shown.length) {
      const { list, from, to, count } = settled;
      const history = {
        start: body.slice(0, earlier.start.length + to - earlier.shown.length),
        shown: shown.slice(0, from) + '0,'.repeat(count),
        edits: edits.filter(({ path: [key, index] }) => key === list && Number(index) >= 1 && Number(index) <= count),
      };
      this.known = [...this.known.filter((one) => one !== earlier), history].slice(-KEPT_HISTORIES);
    }
    return { refusal, edits };
  }
}
