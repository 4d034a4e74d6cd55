// Only `run` names a call's id, and only `consent` can waive qwen's own prompt, so each hook needs word of the other.
import type { GateState, Passed } from './check.ts';
import { isSameCall } from '../../core/consent/decisions.ts';

/** Not every call has both hooks, and those whose result never comes must not add up. */
const MAX_PASSED_CALLS = 100;

export function notePassed(gate: GateState, call: Passed): void {
  forgetPassed(gate, call.callId);
  gate.passed = [...gate.passed, call].slice(-MAX_PASSED_CALLS);
}

/** `consent` has no call id, so calls are matched by name and input, in order. */
export function takePassed(gate: GateState, subject: Passed['subject']): Passed | undefined {
  const found = gate.passed.find((call) => isSameCall(call.subject, subject));
  gate.passed = gate.passed.filter((call) => call !== found);
  return found;
}

export function forgetPassed(gate: GateState, callId: string | undefined): void {
  if (callId) gate.passed = gate.passed.filter((call) => call.callId !== callId);
}
