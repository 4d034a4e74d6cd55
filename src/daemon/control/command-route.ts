import { Failure } from '../../base/failure.ts';
import { Command, type CommandResult } from '../../core/commands.ts';
import type { Route } from '../../bridge/control-socket.ts';
import type { SessionCommands } from '../session-commands.ts';
import type { StatusBoard } from '../status-board.ts';

/** Where the command line sends what a script asks for. */
export function commandRoute(commands: SessionCommands, board: StatusBoard): Route {
  return async (body): Promise<CommandResult> => {
    const { refusal, ...result } = await commands.perform({ ...Command.parse(JSON.parse(body)), origin: 'script' });
    if (refusal) throw new Failure('not_queued', refusal, 'Check the session with `omni-qwen status`.');
    board.write();
    return result;
  };
}
