// What the browser keeps for all of its tabs, through a reload and after they are closed.
import * as z from 'zod/mini';
import { store } from './store.ts';

const PREFIX = 'kept ';
const FILES = 'omni-qwen-files';
const KEPT_MS = 30 * 24 * 60 * 60_000;

const Stamped = z.object({ at: z.number(), value: z.unknown() });

/** What the browser had no room for. It lasts as long as this tab. */
const unsaved = new Map<string, string>();
const picked = new Map<string, Blob>();

const read = (key: string) => unsaved.get(key) ?? localStorage.getItem(PREFIX + key) ?? 'null';
const stamped = (key: string) => Stamped.safeParse(JSON.parse(read(key))).data;

function write(key: string, value: unknown): void {
  const json = JSON.stringify({ at: Date.now(), value });
  unsaved.delete(key);
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, json);
  } catch {
    localStorage.removeItem(PREFIX + key);
    unsaved.set(key, json);
  }
}

export function kept<T>(key: string, schema: z.ZodMiniType<T>, empty: T) {
  return {
    get: (): T => schema.safeParse(stamped(key)?.value).data ?? empty,
    set(value: T | undefined): void {
      write(key, value);
      store.changed();
    },
  };
}

/** Has the browser ask before it closes a tab that alone holds something. */
export function guardUnsaved(): void {
  addEventListener('beforeunload', (event) => unsaved.size > 0 && event.preventDefault());
}

export function keptKeys(start = ''): string[] {
  const saved = Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
  return [...saved, ...unsaved.keys()].filter((key) => key.startsWith(start));
}

export const KeptFile = z.object({ id: z.string(), name: z.string(), size: z.number() });
export type KeptFile = z.infer<typeof KeptFile>;

/** A private window may have no cache. Its files then last as long as the tab. */
const withFiles = async <T>(use: (cache: Cache) => Promise<T>) =>
  (async () => use(await caches.open(FILES)))().catch(() => undefined);

/** The content is kept for as long as a kept value holds the result. */
export function keepFile(file: File): KeptFile {
  const id = crypto.randomUUID();
  picked.set(id, file);
  void withFiles((cache) => cache.put(`/${id}`, new Response(file)));
  return { id, name: file.name, size: file.size };
}

export const contentOf = async ({ id }: KeptFile) =>
  picked.get(id) ?? withFiles(async (cache) => (await cache.match(`/${id}`))?.blob());

/** Drops the values that nobody has touched for a month, and the files that no value holds. */
export async function tidy(): Promise<void> {
  const cached = (await withFiles((cache) => cache.keys())) ?? [];
  for (const key of keptKeys()) if (Date.now() - (stamped(key)?.at ?? 0) > KEPT_MS) write(key, undefined);
  const all = keptKeys().map(read).join();
  for (const id of [...picked.keys(), ...cached.map(({ url }) => new URL(url).pathname.slice(1))]) {
    if (all.includes(id)) continue;
    picked.delete(id);
    void withFiles((cache) => cache.delete(`/${id}`));
  }
}
