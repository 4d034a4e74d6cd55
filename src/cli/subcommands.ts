import { Option, type Command } from 'commander';
import { newProgram, onApprovalOption, timeoutOption, wholeNumber } from './options.ts';

/** Each command's module is loaded only when it runs, which keeps `status` quick. */
type Loader = () => Promise<{ run: (...args: never[]) => void | Promise<void> }>;

export function subcommands(): Command {
  const program = newProgram().helpCommand(false);
  const add = (usage: string, description: string, example: string, load: Loader) =>
    program
      .command(usage)
      .description(description)
      .option('--json', 'print JSON')
      .addOption(new Option('--server <url>').hideHelp())
      .addHelpText('after', `\nExample:\n  omni-qwen ${example}`)
      .action(async (...args: unknown[]) => (await load()).run(...(args as never[])));
  const addWaiting = (...args: Parameters<typeof add>) => add(...args).addOption(timeoutOption());

  add('ls', 'list the sessions of this machine', 'ls --json', () => import('./commands/ls.ts'));
  add('status <id>', 'show where a session stands', 'status 3f2a --json', () => import('./commands/status.ts'));
  addWaiting('stop <id>', 'end a session', 'stop 3f2a', () => import('./commands/stop.ts'));

  addWaiting(
    'send <id> [text]',
    'queue a message; "-" or no text reads standard input',
    'send 3f2a "Run the tests" --wait',
    () => import('./commands/send.ts'),
  )
    .option('--file <path>', "send a file's text, ahead of any other")
    .option('--wait', 'wait for the answer to this message, and print it')
    .addOption(onApprovalOption('wait'));
  addWaiting(
    'wait <id>',
    'wait until a session is idle or over',
    'wait 3f2a --timeout 600',
    () => import('./commands/wait.ts'),
  ).addOption(onApprovalOption('wait'));
  addWaiting('interrupt <id>', 'stop the running turn', 'interrupt 3f2a', () => import('./commands/interrupt.ts'));
  addWaiting(
    'approve <id> [request]',
    'allow a call that waits',
    'approve 3f2a',
    () => import('./commands/answer.ts'),
  ).option(
    '--answer <text>',
    'for a question form: one for each question, with commas between several choices',
    (text, earlier: string[] = []) => [...earlier, text],
  );
  addWaiting('deny <id> [request]', 'refuse a call that waits', 'deny 3f2a 9c41', () => import('./commands/answer.ts'));

  add(
    'transcript <id>',
    'print the conversation as Markdown',
    'transcript 3f2a > chat.md',
    () => import('./commands/transcript.ts'),
  );
  addWaiting(
    'events <id>',
    'print the journal, one JSON event a line',
    'events 3f2a --follow --after 120',
    () => import('./commands/events.ts'),
  )
    .option('-f, --follow', 'go on until the session ends')
    .option('--after <seq>', 'start after this sequence number', wholeNumber(0, Number.MAX_SAFE_INTEGER));
  add('logs <id>', "print the daemon's log", 'logs 3f2a', () => import('./commands/logs.ts'));

  addWaiting(
    'sync [id]',
    'deliver what ended or orphaned sessions still hold',
    'sync',
    () => import('./commands/sync.ts'),
  );
  add(
    'prune',
    'remove ended, fully delivered sessions from this machine',
    'prune --dry-run',
    () => import('./commands/prune.ts'),
  ).option('--dry-run', 'only list them');
  addWaiting(
    'login [url]',
    'sign in to a server',
    'login https://omnigent.example.com',
    () => import('./commands/login.ts'),
  )
    .option('--username <name>', "the account's name")
    .option('--password-stdin', "read the account's password from standard input")
    .addOption(
      new Option('--device', 'approve the login in a browser elsewhere').conflicts(['username', 'passwordStdin']),
    );
  add('doctor', 'check the set-up, and say how to fix it', 'doctor', () => import('./commands/doctor.ts'));
  add('serve', 'run the built-in server, or print its link', 'serve', () => import('./commands/serve.ts')).option(
    '--port <number>',
    'the loopback port to listen on',
    wholeNumber(1, 65535),
  );
  return program;
}
