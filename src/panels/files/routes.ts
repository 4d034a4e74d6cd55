import { NOT_FOUND, type Call, type Reply } from '../../wire/reply.ts';

export function answerFiles(workspace: string, call: Call): Promise<Reply> {
  void [workspace, call];
  return Promise.resolve(NOT_FOUND);
}
