// All hooks of an event see the same call, and any of them can put another input in its place. Where their merged
// reply has a new input, our hook is run again on that before the reply goes on.
import type { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { REQUEST, RESPONSE, type BusMessage } from './bus.ts';
import { REWRITTEN } from './contract.ts';
import type { OurHooks } from './hook-processes.ts';

const UNJUDGED = "Denied by policy: another hook changed this call, and omni-qwen's hook could not check the change.";

interface Specific {
  permissionDecision?: string;
  updatedInput?: unknown;
  decision?: { behavior?: string; updatedInput?: unknown };
}
interface Output {
  hookSpecificOutput?: Specific;
}

/** For each event that can change a call: the input that would run, and the reply that keeps it from running. */
const EVENTS: Record<string, { inputIn: (reply: Specific) => unknown; denial: object }> = {
  PreToolUse: {
    inputIn: ({ permissionDecision, updatedInput }) => permissionDecision !== 'deny' && updatedInput,
    denial: { permissionDecision: 'deny', permissionDecisionReason: UNJUDGED },
  },
  PermissionRequest: {
    inputIn: ({ decision }) => decision?.behavior !== 'deny' && decision?.updatedInput,
    denial: { decision: { behavior: 'deny', message: UNJUDGED } },
  },
};

export function judgeRewrites(bus: EventEmitter, hooks: Pick<OurHooks, 'takeRun'>): void {
  const emit = bus.emit.bind(bus);
  const requests = new Map<string | undefined, BusMessage>();
  bus.emit = (type: string, ...args: unknown[]) => {
    const message = args[0] as BusMessage;
    if (type === REQUEST && Object.hasOwn(EVENTS, message.eventName ?? ''))
      requests.set(message.correlationId, message);
    const request = type === RESPONSE ? requests.get(message.correlationId) : undefined;
    if (!request) return emit(type, ...args);
    requests.delete(message.correlationId);
    const judging = judge(request, message.output ?? {}, hooks);
    void judging?.then((output) => emit(type, { ...message, output }));
    return judging !== undefined || emit(type, ...args);
  };
}

/** Resolves to `output` with our hook's word on its new input. Undefined if it has none. */
function judge({ eventName = '', input = {} }: BusMessage, output: Output, hooks: Pick<OurHooks, 'takeRun'>) {
  const { tool_use_id, tool_name, tool_input } = input;
  const run = hooks.takeRun(eventName, tool_use_id ? { tool_use_id } : { tool_name, tool_input });
  const { inputIn, denial } = EVENTS[eventName]!;
  const rewritten = inputIn(output.hookSpecificOutput ?? {});
  if (!rewritten || isDeepStrictEqual(rewritten, tool_input)) return undefined;
  const replying = run?.again({ ...run.payload, tool_input: rewritten, [REWRITTEN]: true });
  return (replying ?? Promise.reject(new Error('Our hook did not run')))
    .then((reply) => JSON.parse(reply || '{}') as Output)
    .catch((): Output => ({ hookSpecificOutput: denial }))
    .then((ours) => ({
      ...output,
      ...ours,
      hookSpecificOutput: { ...output.hookSpecificOutput, ...ours.hookSpecificOutput },
    }));
}
