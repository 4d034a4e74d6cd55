// The chats that qwen has recorded, whoever ran it.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Env, Surroundings } from '../../base/environment.ts';
import { parseJson, readText } from '../../base/files.ts';
import { isProcessAlive, processFacts } from '../../base/process/pid.ts';
import { readLines } from '../../bridge/lines.ts';
import { translateRecord } from '../read/recording.ts';
import { recordingPath } from './chats.ts';
import { qwenHome } from './folders.ts';

export const ChatId = z.guid();
const Placed = z.object({ cwd: z.string(), gitBranch: z.string().optional() });
/** Each running qwen has one of these in `sessions`. On Linux, `procStart` ends in its start time. */
const Running = z.object({ pid: z.number(), sessionId: z.string(), procStart: z.string().nullish() });

export interface StoredChat {
  id: string;
  recording: string;
  workspace: string;
  branch: string | undefined;
  firstPrompt: string;
  /** In seconds since the epoch. */
  updatedAt: number;
}

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

/** Undefined for a recording in which nothing was asked. */
function chatIn(recording: string): StoredChat | undefined {
  for (const { text } of readLines(recording, 0)) {
    const seen = translateRecord(text)?.seen;
    const place = seen?.kind === 'recorded_prompt' && parseJson(Placed, text);
    if (!place) continue;
    const [id, updatedAt] = [basename(recording, '.jsonl'), statSync(recording).mtimeMs / 1000];
    return { id, recording, workspace: place.cwd, branch: place.gitBranch, firstPrompt: seen.text, updatedAt };
  }
  return undefined;
}

/** The folder's chats, the newest first. Each is read only when it is reached. */
export function* chatsOf({ workspace, env }: Surroundings): Generator<StoredChat> {
  const folder = dirname(recordingPath(workspace, '', env));
  const recordings = namesIn(folder)
    .filter((name) => ChatId.safeParse(basename(name, '.jsonl')).success)
    .map((name) => ({ path: join(folder, name), at: statSync(join(folder, name)).mtimeMs }));
  for (const { path } of recordings.sort((a, b) => b.at - a.at)) {
    const chat = chatIn(path);
    // Two folders can share a project's name, such as a-b and a/b.
    if (chat && (chat.workspace === workspace || recordingPath(chat.workspace, chat.id, env) !== path))
      yield { ...chat, workspace };
  }
}

/** The chat with this id, in the given folder or any other. */
export function findChat(id: string, { workspace, env }: Surroundings): StoredChat | undefined {
  const here = recordingPath(workspace, id, env);
  const projects = join(here, '../../..');
  const found = [here, ...namesIn(projects).map((name) => join(projects, name, 'chats', basename(here)))].find((path) =>
    existsSync(path),
  );
  return found ? chatIn(found) : undefined;
}

/** The id of the qwen process that has the chat open, if any has. */
export function holderOf(chatId: string, workspace: string, env: Env): number | undefined {
  const folder = join(qwenHome(workspace, env), 'sessions');
  const isTheSameProcess = ({ pid, procStart }: z.infer<typeof Running>) =>
    isProcessAlive(pid) && (!procStart || procStart.endsWith(`:${processFacts(pid).startedAt}`));
  return namesIn(folder)
    .flatMap((name) => (name.endsWith('.json') && parseJson(Running, readText(join(folder, name)))) || [])
    .find((running) => running.sessionId === chatId && isTheSameProcess(running))?.pid;
}

/** A chat of the workspace under a new id, as qwen's own `--fork-session` makes, with the lines up to the offset `end`. */
export function copyRecording(
  source: string,
  { workspace, env }: Surroundings,
  { end: last = Infinity, rewrite = (line: string) => line } = {},
): Pick<StoredChat, 'id' | 'recording'> {
  const id = randomUUID();
  const recording = recordingPath(workspace, id, env);
  mkdirSync(dirname(recording), { recursive: true });
  for (const { text, end } of readLines(source, 0)) {
    if (end > last) break;
    const record = parseJson(z.looseObject({}), text);
    if (!record) continue;
    const line = JSON.stringify({ ...record, sessionId: id, cwd: workspace });
    // A reply must stay as the server has it, or the recording would be taken for another session's.
    appendFileSync(recording, `${record.type === 'assistant' ? line : rewrite(line)}\n`, { mode: 0o600 });
  }
  return { id, recording };
}
