import { TAKEN_BACK } from './contract.ts';
import { clientOf, wrapOnce, type Services } from './services.ts';

/**
 * A Stop before the reply's first word makes qwen take the prompt off its screen and out of the model's history, but
 * not out of its recording. This records it as a rewind, so that the transcript, a resume and a fork agree with the model.
 */
export class TakenBack {
  private prompts = 0;
  private wasStripped = false;

  update({ config, ui }: Services): void {
    wrapOnce(clientOf(config), 'stripOrphanedUserEntriesFromHistory', (args, call) => {
      const stripped = call(args) as unknown[] | undefined;
      this.wasStripped = Boolean(stripped?.length);
      return stripped;
    });
    const prompts = ui?.history.filter(({ type }) => type === 'user').length ?? 0;
    // A retry strips the prompt too, and leaves it on the screen.
    if (this.wasStripped && prompts === this.prompts - 1) {
      const recording = config?.getChatRecordingService();
      recording?.rewindRecording(recording.turnParentUuids.length - 1, { truncatedCount: 1, [TAKEN_BACK]: true });
    }
    if (prompts !== this.prompts) this.wasStripped = false;
    this.prompts = prompts;
  }
}
