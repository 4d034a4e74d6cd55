/** A path as qwen's `@` reads it. */
export const referenceTo = (path: string) => `@${path.replaceAll(/[\s,;!?()[\]{}]/g, '\\$&')}`;

const ATTACHED = /\[Attached: (.+?)(?::(\d+-\d+))?\](\n|$)/gy;

/** Turns the workspace files that Omnigent's composer lists ahead of a message into qwen's references. */
export function withReferences(text: string): string {
  return text.replaceAll(
    ATTACHED,
    (_line, path: string, lines: string | undefined, end: string) =>
      `${referenceTo(path)}${lines ? ` (lines ${lines})` : ''}${end}`,
  );
}

/** The slash command that a message names after such a list, or without one. A path names none. */
export const commandAfterFiles = (text: string) =>
  /^\s*(\/[^\s/*][^\s/]*)(\s|$)/.exec(text.replaceAll(ATTACHED, ''))?.[1];

/** Text from a model, in a form in which qwen takes none of it for a command or for a file to attach. */
export const inert = (text: string) => `${/^\s*[/!?]/.test(text) ? 'Message: ' : ''}${text.replaceAll(/\\*@/g, '\\@')}`;

/** The name under which a file was attached, if this is its path in an attachment folder. */
export const attachedNameOf = (path: string) => /\/omni-qwen-[^/]+\/[\da-f]{8}-\d+-([^/]+)$/.exec(path)?.[1];
