// When a user's own hook blocks a prompt, qwen says why only on its screen.
import type { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { REQUEST, RESPONSE, type BusMessage } from './bus.ts';
import { PROMPT_BLOCKED } from './contract.ts';
import { publish, quietly } from './files.ts';

interface Output {
  decision?: string;
  continue?: boolean;
  reason?: string;
  stopReason?: string;
}

/** Leaves a payload among those of the hooks that report. */
export function reportBlockedPrompts(bus: EventEmitter, folder: string): void {
  const prompts = new Set<string | undefined>();
  bus.on(
    REQUEST,
    ({ eventName, correlationId }: BusMessage) => eventName === 'UserPromptSubmit' && prompts.add(correlationId),
  );
  bus.on(RESPONSE, ({ correlationId, output = {} }: BusMessage) => {
    const { decision, continue: goesOn, reason, stopReason } = output as Output;
    if (!prompts.delete(correlationId) || (decision !== 'block' && decision !== 'deny' && goesOn !== false)) return;
    const payload = {
      hook_event_name: PROMPT_BLOCKED,
      session_id: '',
      timestamp: new Date(),
      error: stopReason || reason,
    };
    quietly(() => publish(join(folder, `hook-${process.pid}-blocked-${Date.now()}.json`), JSON.stringify(payload)));
  });
}
