import { Failure } from '../base/failure.ts';
import { Command, type CommandResult } from '../session/commands.ts';
import type { Route } from './control.ts';
import type { StatusBoard } from './status-board.ts';
import type { Steering } from './steering.ts';

/** Where the command line sends what a script asks for. */
export function commandRoute(steering: Steering, board: StatusBoard): Route {
  const perform = async (command: Command): Promise<boolean> => {
    if (command.type === 'interrupt') return steering.interrupt('script');
    if (command.type === 'answer')
      return steering.answer(command.id, { allowed: command.allowed, by: 'script', choices: command.choices });
    const refusal = steering.send({ input_id: command.input_id, text: command.text, origin: 'script' });
    if (refusal) throw new Failure('not_queued', refusal, 'Check the session with `omni-qwen status`.');
    return true;
  };
  return async (body): Promise<CommandResult> => {
    const done = await perform(Command.parse(JSON.parse(body)));
    board.write();
    return { done };
  };
}
