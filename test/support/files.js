import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export function writeFile(path, content, options) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content), options);
  return path;
}

export const readFile = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);

export const lineCount = (path) => readFile(path)?.match(/\n/g)?.length ?? 0;
