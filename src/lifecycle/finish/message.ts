import { excerpt } from '../../base/text.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import { viewOf } from '../view.ts';

const SUBJECT_CHARS = 72;
const BODY_CHARS = 1000;

/** The first sentence of a text's first line, without its full stop. */
function subjectOf(text: string): string {
  const [line = ''] = text.trim().split('\n');
  const subject = excerpt(line.replace(/^#+ /, '').split(/(?<=\w{2}[.!?]) (?=\p{Lu})/u)[0]!, SUBJECT_CHARS);
  return subject.replace(/(?<!\.)\.$/, '').replace(/^\p{Ll}(?=\p{Ll}* )/u, (first) => first.toUpperCase());
}

/** Whole paragraphs from the start of a reply, without its code and its questions to the user. */
function bodyOf(reply: string): string {
  const paragraphs = reply.replaceAll(/^```[^]*?(^```|$(?![^]))/gm, '').split(/\n\s*\n/);
  let body = '';
  for (const paragraph of paragraphs.map((text) => text.trim()).filter((text) => text && !text.endsWith('?'))) {
    if (body.length + paragraph.length > BODY_CHARS) break;
    body += `\n\n${paragraph}`;
  }
  return body;
}

export const titleLineOf = (bridge: Bridge) => subjectOf(viewOf(bridge).title ?? '') || 'Add the work of qwen';

/**
 * A commit message for what the session has done after the commit of this time, in epoch seconds. Its subject is the
 * session's title, or if that commit has earlier turns, the first prompt since. Its body is qwen's last reply.
 */
export function proposeMessage(bridge: Bridge, committedAt: number): string {
  let [hasEarlierTurns, prompt, reply] = [false, '', ''];
  for (const events of bridge.transcript()) {
    for (const event of events) {
      if (event.type === 'assistant_message' && !event.interrupted) reply = event.text;
      if (event.type !== 'user_message' || event.origin === 'qwen' || event.origin === 'child') continue;
      if (Date.parse(event.at) / 1000 < committedAt) hasEarlierTurns = true;
      else prompt ||= event.text;
    }
  }
  const message = ((hasEarlierTurns && subjectOf(prompt)) || titleLineOf(bridge)) + bodyOf(reply);
  return message.replaceAll(/[^\P{Cc}\n\t]/gu, '');
}
