import { asFailure } from '../base/failure.ts';
import type { Ledger } from '../bridge/ledger.ts';
import { withReferences } from '../session/mentions.ts';
import type { ContentBlock } from '../wire/tunnel.ts';
import type { Steering } from './steering.ts';

/** Queues the web's messages in the order in which they came, however long their attachments take to save. */
export class WebMessages {
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly ledger: Ledger,
    private readonly steering: Steering,
  ) {}

  /** Resolves to why the message was refused, if it was. */
  send(id: string, content: ContentBlock[]): Promise<string | undefined> {
    const sent = this.last.then(() => this.queue(id, content)).catch((error: unknown) => this.refuse(error));
    this.last = sent.catch(() => {});
    return sent;
  }

  /** Omnigent's page says no more of a refusal than that something went wrong, so a notice gives the reason. */
  private refuse(error: unknown): string {
    const { code, message, hint } = asFailure(error);
    const title = `A message was not sent: ${message}`;
    if (code !== 'internal') this.ledger.record([{ type: 'notice', code: 'message_refused', title, text: hint }]);
    return `${message} ${hint}`;
  }

  private async queue(id: string, content: ContentBlock[]): Promise<string | undefined> {
    const words = content.flatMap((block) => block.text ?? []).join('\n\n');
    const attachments = content
      .filter((block) => block.text === undefined)
      .map(({ type, filename, image_url, file_data }) => ({
        name: filename || 'attachment',
        isImage: type === 'input_image',
        dataUrl: image_url ?? file_data ?? '',
      }));
    let text = withReferences(words);
    if (attachments.length > 0 && !this.ledger.state.end) {
      const { saveAttachments } = await import('../qwen/attachments.ts');
      text = await saveAttachments(this.ledger, { id, text, attachments });
    }
    const names = attachments.length > 0 ? attachments.map(({ name }) => name) : undefined;
    const written = text === words ? undefined : { text: words, attachments: names };
    return this.steering.send({ input_id: id, text, origin: 'web', written });
  }
}
