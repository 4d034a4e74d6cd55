import { randomBytes } from 'node:crypto';
import Database from 'libsql';
import type * as z from 'zod';
import { Failure, hasCode } from '../../base/failure.ts';
import { Item } from '../../wire/items.ts';
import { Refusal } from '../refusal.ts';
import { MIGRATIONS } from './migrations.ts';
import { StoredSession } from './stored-session.ts';
import { ADD_WORDS, indexedFormOf, wordsIn } from './words.ts';

/** The wait for another program's lock holds up the whole server, so it is short. Daemons try again. */
const LOCK_WAIT_MS = 1000;
const MATCHES_AT_ONCE = 500;

/** It keeps every field that its runner sent. */
export type StoredItem = z.input<typeof Item> & { id: string; type: string };

export const newId = () => randomBytes(16).toString('hex');
export const epochSeconds = () => Date.now() / 1000;

/** Sessions, their items and sign-in tickets, in one SQLite file. */
export class Store {
  private readonly database: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();
  private isGrouping = false;

  constructor(path: string) {
    this.database = new Database(path, { timeout: LOCK_WAIT_MS });
    this.database.exec(
      'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON',
    );
    const version = Number(this.column('PRAGMA user_version')[0]);
    if (version > MIGRATIONS.length) {
      throw new Failure(
        'bad_file',
        `${path} has format ${version}, which a newer omni-qwen wrote.`,
        'Upgrade omni-qwen.',
      );
    }
    for (const [done, migrate] of MIGRATIONS.slice(version).entries()) {
      this.write(() => {
        migrate(this.database);
        this.database.exec(`PRAGMA user_version = ${version + done + 1}`);
      });
    }
  }

  /** All of the writes in `work` are kept, or none. It takes the lock only at the first one. */
  transaction<T>(work: () => T): T {
    if (this.isGrouping) return work();
    this.isGrouping = true;
    try {
      const result = work();
      if (this.database.inTransaction) this.database.exec('COMMIT');
      return result;
    } catch (error) {
      if (this.database.inTransaction) this.database.exec('ROLLBACK');
      throw hasCode(error, 'SQLITE_BUSY')
        ? new Refusal(503, 'database_locked', 'Another program has locked sessions.db. Try again.')
        : error;
    } finally {
      this.isGrouping = false;
    }
  }

  session(id: string): StoredSession | undefined {
    return this.sessionsBy('WHERE id = ?', id)[0];
  }

  /** The newest first, from the one that follows `after`. A child is found only by its id. */
  sessions(limit: number, idPrefix = '', after = { updated_at: Number.MAX_SAFE_INTEGER, id: '' }): StoredSession[] {
    const clause = `WHERE instr(id, ?) = 1 AND (updated_at, id) < (?, ?) ${idPrefix ? '' : "AND fields ->> 'parent_session_id' IS NULL"}
      ORDER BY updated_at DESC, id DESC LIMIT ?`;
    return this.sessionsBy(clause, idPrefix, after.updated_at, after.id, limit);
  }

  /** The test is ours, since SQLite knows the case of ASCII letters alone. */
  sessionsTitled(fits: (title: string) => boolean, limit: number): StoredSession[] {
    const rows = this.column("SELECT json_array(id, fields ->> 'title') FROM sessions ORDER BY updated_at DESC");
    const titles = rows.map((row) => JSON.parse(String(row)) as [id: string, title: string | null]);
    const found = titles.filter(([, title]) => fits(title ?? '')).slice(0, limit);
    return found.flatMap(([id]) => this.session(id) ?? []);
  }

  save(session: StoredSession): void {
    const sql =
      'INSERT INTO sessions VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET updated_at = excluded.updated_at, fields = excluded.fields';
    this.run(sql, session.id, session.updated_at, JSON.stringify(session));
  }

  delete(id: string): void {
    this.run('DELETE FROM sessions WHERE id = ?', id);
    // The log still holds the text that was deleted.
    this.database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  }

  /** Returns false for a source id that is stored already: the first write wins. */
  addItem(sessionId: string, sourceId: string, item: StoredItem): boolean {
    const sql = 'INSERT INTO items (session_id, id, source_id, item) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING';
    return this.transaction(
      () =>
        this.run(sql, sessionId, item.id, sourceId, JSON.stringify(item)) &&
        this.run(ADD_WORDS, indexedFormOf(wordsIn(Item.parse(item))), item.id),
    );
  }

  /** Those that follow `after` in this order. Undefined when `after` names no item. */
  items(sessionId: string, limit: number, after?: string, order: 'asc' | 'desc' = 'asc'): StoredItem[] | undefined {
    const [start, follows] = order === 'asc' ? [0, '>'] : [Number.MAX_SAFE_INTEGER, '<'];
    const [position] = after ? this.column('SELECT position FROM items WHERE id = ?', after) : [start];
    if (position === undefined) return undefined;
    return this.itemsBy(
      `session_id = ? AND position ${follows} ? ORDER BY position ${order} LIMIT ?`,
      sessionId,
      position,
      limit,
    );
  }

  /** The item that echoed or withdrew a message. */
  itemOfInput(sessionId: string, inputId: string): StoredItem | undefined {
    return this.itemsBy("session_id = ? AND item ->> 'input_id' = ? LIMIT 1", sessionId, inputId)[0];
  }

  itemAt(position: number): StoredItem | undefined {
    return this.itemsBy('position = ?', position)[0];
  }

  /** The position and the session of each item that fits an FTS5 query, the newest first. */
  *matches(match: string): Generator<[position: number, sessionId: string]> {
    const sql = `SELECT position, session_id FROM words CROSS JOIN items ON position = words.rowid
      WHERE words MATCH ? AND words.rowid < CAST(? AS INTEGER) ORDER BY words.rowid DESC LIMIT ${MATCHES_AT_ONCE}`;
    for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined;) {
      const rows = this.prepared(sql).raw(true).all([match, before]) as [number, string][];
      yield* rows;
      before = rows[MATCHES_AT_ONCE - 1]?.[0];
    }
  }

  addTicket(digest: string, expiresAt: number): void {
    this.run('DELETE FROM tickets WHERE expires_at < ?', Date.now());
    this.run('INSERT INTO tickets VALUES (?, ?)', digest, expiresAt);
  }

  hasTicket(digest: string): boolean {
    return this.column('SELECT 1 FROM tickets WHERE digest = ? AND expires_at >= ?', digest, Date.now()).length > 0;
  }

  /** True once for each ticket. */
  useTicket(digest: string): boolean {
    return this.run('DELETE FROM tickets WHERE digest = ? AND expires_at >= ?', digest, Date.now());
  }

  private itemsBy(clause: string, ...values: unknown[]): StoredItem[] {
    return this.column(`SELECT item FROM items WHERE ${clause}`, ...values).map(
      (item) => JSON.parse(String(item)) as StoredItem,
    );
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
    return this.write(() => this.prepared(sql).run(values).changes > 0);
  }

  /** libsql leaves a prepared statement running when it meets a lock, and no commit succeeds after that. So none may. */
  private write<T>(work: () => T): T {
    return this.transaction(() => {
      if (!this.database.inTransaction) this.database.exec('BEGIN IMMEDIATE');
      return work();
    });
  }

  private prepared(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
