import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { required } from '../bridge/bridge.ts';
import type { Ledger } from '../bridge/ledger.ts';

/** qwen's own temporary folder for the workspace. `@path` and its tools may read there without asking. */
export function scratchFolder({ bridge }: Ledger, recording: string): string {
  const { workspace } = required(bridge.session);
  return join(recording, '../../../../tmp', createHash('sha256').update(workspace).digest('hex'));
}

export function attachmentFolder(ledger: Ledger, recording: string): string {
  return join(scratchFolder(ledger, recording), `omni-qwen-${ledger.id}`);
}

/** The name under which a file was attached, if this is its path in an attachment folder. */
export const attachedNameOf = (path: string) => /\/omni-qwen-[^/]+\/[\da-f]{8}-\d+-([^/]+)$/.exec(path)?.[1];
