import { Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import type { StartOptions } from './commands/start.ts';
import { splitArguments } from './split.ts';

/** Each command's module is loaded only when it runs, which keeps `status` quick. */
type Loader = () => Promise<{ run: (...args: never[]) => void | Promise<void> }>;

const newProgram = () => new Command('omni-qwen').exitOverride().configureOutput({ outputError() {} });

function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) < 2e6) return Number(text);
  throw new InvalidArgumentError('Give a number of seconds above 0.');
}

function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) > 0 && Number(text) < 65536) return Number(text);
  throw new InvalidArgumentError('Give a port from 1 to 65535.');
}

const timeoutOption = () => new Option('--timeout <seconds>', 'give up waiting after this long').argParser(seconds);

function commands(): Command {
  const program = newProgram().helpCommand(false);
  const add = (usage: string, description: string, example: string, load: Loader) =>
    program
      .command(usage)
      .description(description)
      .option('--json', 'print JSON')
      .addOption(new Option('--server <url>').hideHelp())
      .addHelpText('after', `\nExample:\n  ${example}`)
      .action(async (...args: unknown[]) => (await load()).run(...(args as never[])));

  add('ls', 'list the sessions of this machine', 'omni-qwen ls --json', () => import('./commands/ls.ts'));
  add(
    'status <id>',
    'show where a session stands',
    'omni-qwen status 3f2a --json',
    () => import('./commands/status.ts'),
  );
  add('stop <id>', 'end a session', 'omni-qwen stop 3f2a', () => import('./commands/stop.ts')).addOption(
    timeoutOption(),
  );
  add(
    'serve',
    'run the built-in server, or print its link',
    'omni-qwen serve',
    () => import('./commands/serve.ts'),
  ).option('--port <number>', 'the loopback port to listen on', port);
  return program;
}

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
      `\nCommands:\n${list.join('\n')}\n\nExample:\n  omni-qwen --server https://omnigent.example.com --yolo`,
    );
}

export async function runCommandLine(argv: string[]): Promise<void> {
  const others = commands();
  const start = startCommand(others);
  const { ours, command, passed, afterSeparator } = splitArguments(argv, start);
  if (command !== undefined) return void (await others.parseAsync(ours, { from: 'user' }));
  const options = start.parse(ours, { from: 'user' }).opts<StartOptions>();
  await (await import('./commands/start.ts')).run(options, passed, afterSeparator);
}
