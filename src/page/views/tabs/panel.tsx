import type { FunctionComponent } from 'preact';
import type { Snapshot } from '../../../wire/api.ts';
import { Review } from '../review/review.tsx';
import { Files } from './files.tsx';
import { QwenTerminal, Shell } from './terminals.tsx';

export const PANELS: Record<string, { label: string; View: FunctionComponent<{ session: Snapshot }> }> = {
  terminal: { label: 'Terminal', View: QwenTerminal },
  shell: { label: 'Shell', View: Shell },
  files: { label: 'Files', View: Files },
  changes: { label: 'Review', View: Review },
};

export function Panel({ name, session }: { name: string; session: Snapshot }) {
  const panel = PANELS[name];
  return (
    <section class="panel" aria-label={panel?.label}>
      {panel && <panel.View session={session} />}
    </section>
  );
}
