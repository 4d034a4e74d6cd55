/** Makes control characters visible, so that text printed to a terminal cannot steer it. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replaceAll(/[^\P{Cc}\n\t]/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** One line of at most `length` characters. */
export function excerpt(text: string, length: number): string {
  const chars = [
    ...text
      .slice(0, length * 8)
      .replaceAll(/\s+/g, ' ')
      .trim(),
  ];
  return chars.length > length ? `${chars.slice(0, length - 1).join('')}…` : chars.join('');
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Compares the leading numbers of two versions, as in "0.19.1" or "3.3a". */
export function isOlder(version: string, minimum: string): boolean {
  const numbers = /\d+(\.\d+)*/.exec(version)?.[0];
  return numbers !== undefined && numbers.localeCompare(minimum, 'en', { numeric: true }) < 0;
}
