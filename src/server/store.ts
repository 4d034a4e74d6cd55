import { randomBytes } from 'node:crypto';
import Database from 'libsql';
import * as z from 'zod';
import { Failure } from '../base/failure.ts';

/** Entry n takes the database from version n to n + 1. Released entries never change. */
const MIGRATIONS = [
  `CREATE TABLE sessions (id TEXT PRIMARY KEY, updated_at REAL NOT NULL, fields TEXT NOT NULL);
   CREATE TABLE items (
     position INTEGER PRIMARY KEY,
     session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
     id TEXT NOT NULL UNIQUE,
     source_id TEXT NOT NULL,
     item TEXT NOT NULL,
     UNIQUE (session_id, source_id)
   );
   CREATE INDEX items_in_order ON items (session_id, position);
   CREATE TABLE tickets (digest TEXT PRIMARY KEY, expires_at INTEGER NOT NULL);`,
];

const optional = <T>(schema: z.ZodType<T>) => schema.nullable().default(null);
const ModelUsage = z.object({
  input_tokens: z.number(),
  cache_read_input_tokens: z.number(),
  output_tokens: z.number(),
});

export const StoredSession = z.object({
  id: z.string(),
  created_at: z.number(),
  updated_at: z.number(),
  title: optional(z.string()),
  workspace: optional(z.string()),
  labels: z.record(z.string(), z.string()).default({}),
  status: z.string().default('idle'),
  blocked_on: optional(z.string()),
  runner_id: optional(z.string()),
  external_session_id: optional(z.string()),
  llm_model: optional(z.string()),
  usage_by_model: optional(z.record(z.string(), ModelUsage)),
  last_total_tokens: optional(z.number()),
  context_window: optional(z.number()),
});
export type StoredSession = z.infer<typeof StoredSession>;

export type Item = Record<string, unknown> & { id: string; type: string };

export const newId = () => randomBytes(16).toString('hex');
export const epochSeconds = () => Date.now() / 1000;

/** Sessions, their items and sign-in tickets, in one SQLite file. */
export class Store {
  private readonly database: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

  constructor(path: string) {
    this.database = new Database(path);
    this.database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON');
    const version = Number(this.column('PRAGMA user_version')[0]);
    if (version > MIGRATIONS.length) {
      throw new Failure(
        'bad_file',
        `${path} has format ${version}, which a newer omni-qwen wrote.`,
        'Upgrade omni-qwen.',
      );
    }
    for (const [index, sql] of MIGRATIONS.entries()) {
      if (index >= version) this.transaction(() => this.database.exec(`${sql}; PRAGMA user_version = ${index + 1}`));
    }
  }

  transaction<T>(work: () => T): T {
    return this.database.transaction(work)();
  }

  session(id: string): StoredSession | undefined {
    return this.sessionsBy('WHERE id = ?', id)[0];
  }

  /** The newest first. */
  sessions(limit: number, idPrefix = ''): StoredSession[] {
    return this.sessionsBy('WHERE instr(id, ?) = 1 ORDER BY updated_at DESC LIMIT ?', idPrefix, limit);
  }

  save(session: StoredSession): void {
    const sql =
      'INSERT INTO sessions VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET updated_at = excluded.updated_at, fields = excluded.fields';
    this.run(sql, session.id, session.updated_at, JSON.stringify(session));
  }

  delete(id: string): void {
    this.run('DELETE FROM sessions WHERE id = ?', id);
  }

  /** Returns false for a source id that is stored already: the first write wins. */
  addItem(sessionId: string, sourceId: string, item: Item): boolean {
    const sql = 'INSERT INTO items (session_id, id, source_id, item) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING';
    return this.run(sql, sessionId, item.id, sourceId, JSON.stringify(item));
  }

  /** The oldest first. Undefined when `after` names no item. */
  items(sessionId: string, limit: number, after?: string): Item[] | undefined {
    const [position] = after ? this.column('SELECT position FROM items WHERE id = ?', after) : [0];
    if (position === undefined) return undefined;
    const sql = 'SELECT item FROM items WHERE session_id = ? AND position > ? ORDER BY position LIMIT ?';
    return this.column(sql, sessionId, position, limit).map((item) => JSON.parse(String(item)) as Item);
  }

  addTicket(digest: string, expiresAt: number): void {
    this.run('DELETE FROM tickets WHERE expires_at < ?', Date.now());
    this.run('INSERT INTO tickets VALUES (?, ?)', digest, expiresAt);
  }

  /** True once for each ticket. */
  useTicket(digest: string): boolean {
    return this.run('DELETE FROM tickets WHERE digest = ? AND expires_at >= ?', digest, Date.now());
  }

  private sessionsBy(clause: string, ...values: unknown[]): StoredSession[] {
    return this.column(`SELECT fields FROM sessions ${clause}`, ...values).map((fields) =>
      StoredSession.parse(JSON.parse(String(fields))),
    );
  }

  private column(sql: string, ...values: unknown[]): unknown[] {
    return (this.prepared(sql).raw(true).all(values) as unknown[][]).map(([value]) => value);
  }

  /** Returns whether a row changed. */
  private run(sql: string, ...values: unknown[]): boolean {
    return this.prepared(sql).run(values).changes > 0;
  }

  private prepared(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
