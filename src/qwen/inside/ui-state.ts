// Reads the state from which qwen draws its interface. It stays the same when lines, marks, colours or words change.
import type { CallDialog, View } from './contract.ts';
import { contextValues, type Fiber } from './ink.ts';

/** What qwen calls when a person answers a question on a call. */
export type Confirm = (outcome: string, payload?: { answers: object }) => unknown;

interface Confirmation {
  onConfirm: Confirm;
  command?: string;
}

interface ShownCall {
  callId: string;
  confirmationDetails?: Confirmation;
  /** That of a sub-agent has the agent's own calls. */
  resultDisplay?: { pendingConfirmation?: Confirmation; toolCalls?: { callId: string; status: string }[] };
}

interface UiState {
  streamingState: 'idle' | 'responding' | 'waiting_for_confirmation';
  dialogsVisible: boolean;
  isInputActive: boolean;
  shellModeActive: boolean;
  ctrlCPressedOnce: boolean;
  showAutoAcceptIndicator: string;
  buffer: { text: string };
  messageQueue: unknown[];
  pendingHistoryItems: { tools?: ShownCall[] }[];
}

export type OpenDialog = Omit<CallDialog, 'id'> & { confirm: Confirm };

const STREAMING_STATES: unknown[] = ['idle', 'responding', 'waiting_for_confirmation'];
const FLAGS = ['dialogsVisible', 'isInputActive', 'shellModeActive', 'ctrlCPressedOnce'];

/** A state that lacks a field is not used at all, since a missing flag would read as "no". */
function isUiState(value: Record<string, unknown>): value is Record<string, unknown> & UiState {
  return (
    STREAMING_STATES.includes(value.streamingState) &&
    FLAGS.every((name) => name in value) &&
    typeof (value.buffer as UiState['buffer'] | undefined)?.text === 'string' &&
    [value.messageQueue, value.pendingHistoryItems].every(Array.isArray)
  );
}

function kindOf(state: UiState): View['kind'] {
  if (state.dialogsVisible) return 'dialog';
  if (state.streamingState === 'waiting_for_confirmation') return 'approval';
  if (!state.isInputActive) return 'unknown';
  return state.shellModeActive ? 'shell' : 'composer';
}

function dialogOf({ callId, confirmationDetails, resultDisplay }: ShownCall): OpenDialog[] {
  const { onConfirm: confirm, command } = confirmationDetails ?? resultDisplay?.pendingConfirmation ?? {};
  if (!confirm) return [];
  const waiting = resultDisplay?.toolCalls?.filter(({ status }) => status === 'awaiting_approval') ?? [];
  return [{ callIds: confirmationDetails ? [callId] : waiting.map((call) => call.callId), command, confirm }];
}

/** Undefined if the tree has no such state. */
export function readUiState(root: Fiber): (Omit<View, 'pid' | 'dialogs'> & { dialogs: OpenDialog[] }) | undefined {
  let isVim = false;
  for (const value of contextValues(root)) {
    isVim ||= value.vimEnabled === true;
    if (!isUiState(value)) continue;
    return {
      kind: kindOf(value),
      busy: value.streamingState !== 'idle',
      draft: value.buffer.text,
      queuedCount: value.messageQueue.length,
      isVim,
      approvalMode: String(value.showAutoAcceptIndicator),
      armedToQuit: Boolean(value.ctrlCPressedOnce),
      dialogs: value.pendingHistoryItems.flatMap(({ tools = [] }) => tools.flatMap(dialogOf)),
    };
  }
  return undefined;
}
