/** A path as qwen's `@` reads it. */
export const referenceTo = (path: string) => `@${path.replaceAll(/[\s,;!?()[\]{}]/g, '\\$&')}`;

/** Turns the workspace files that Omnigent's composer lists ahead of a message into qwen's references. */
export function withReferences(text: string): string {
  return text.replaceAll(
    /\[Attached: (.+?)(?::(\d+-\d+))?\](\n|$)/gy,
    (_line, path: string, lines: string | undefined, end: string) =>
      `${referenceTo(path)}${lines ? ` (lines ${lines})` : ''}${end}`,
  );
}
