import { Option, type Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { Failure } from '../base/failure.ts';
import type { StartOptions } from './commands/start.ts';
import { newProgram, onApprovalOption, timeoutOption } from './options.ts';
import { splitArguments } from './split.ts';
import { subcommands } from './subcommands.ts';

function startCommand(others: Command): Command {
  const help = others.createHelp();
  const width = help.longestSubcommandTermLength(others, help);
  const list = others.commands.map(
    (command) => `  ${help.subcommandTerm(command).padEnd(width)}  ${command.description()}`,
  );
  return newProgram()
    .usage('[options] [qwen options] [-- qwen args]\n       omni-qwen <command> [options]')
    .description('Start qwen, attach this terminal, and mirror the session to a server. Other options go to qwen.')
    .version(manifest.version, '-v, --version')
    .option('--server <url>', 'the server, or "local" (also OMNI_QWEN_SERVER)')
    .option('-r, --resume [id]', 'attach to a session, or relaunch it with its history; no id opens a picker')
    .addOption(new Option('-c, --continue', "resume this folder's latest session").conflicts('resume'))
    .option('--detach', 'start, wait until qwen is ready, print the id and return')
    .option('-p, --prompt <text>', 'run one turn, print the answer and stop; piped input goes ahead of the text')
    .addOption(onApprovalOption('fail'))
    .addOption(
      new Option('--policy <mode>', 'with no verdict from the server: deny the call, ask the person, or never check')
        .choices(['enforce', 'ask', 'off'])
        .default('enforce'),
    )
    .option('--title <text>', "the session's title")
    .option('--json', 'print JSON')
    .addOption(timeoutOption())
    .addHelpText(
      'after',
      `\nCommands:\n${list.join('\n')}\n\nExamples:\n  omni-qwen --server https://omnigent.example.com --yolo\n  git diff | omni-qwen -p 'Review this change' --timeout 300`,
    );
}

export async function runCommandLine(argv: string[]): Promise<void> {
  const others = subcommands();
  const start = startCommand(others);
  const { ours, command, passed, afterSeparator } = splitArguments(argv, start);
  if (command === 'resume')
    throw new Failure('usage', 'There is no command "resume".', 'Use `omni-qwen --resume [ID]`.');
  if (command !== undefined) return void (await others.parseAsync(ours, { from: 'user' }));
  const options = start.parse(ours, { from: 'user' }).opts<StartOptions>();
  await (await import('./commands/start.ts')).run(options, passed, afterSeparator);
}
