import { required, type Bridge } from '../bridge/bridge.ts';
import type { Command, CommandResult } from '../core/commands.ts';
import { sideChatSourceOf } from '../omnigent/sessions/identity.ts';
import { RemoteSession } from '../omnigent/sessions/remote.ts';

type Perform = (command: Command) => Promise<CommandResult>;

/** The side chats that the server has bound to this session's runner. */
export class SideChats {
  private readonly started = new Map<string, Promise<Perform>>();

  constructor(
    private readonly bridge: Bridge,
    private readonly remote: RemoteSession,
  ) {}

  async has(id: string): Promise<boolean> {
    const snapshot = await new RemoteSession(this.remote.client, id).snapshot().catch(() => undefined);
    return snapshot !== undefined && sideChatSourceOf(snapshot) === this.remote.id;
  }

  /** Starts the side chat's own session if need be. Commands that come during that start share it. */
  async perform(id: string, command: Command): Promise<CommandResult> {
    const starting = this.started.get(id) ?? this.start(id).finally(() => this.started.delete(id));
    this.started.set(id, starting);
    return (await starting)(command);
  }

  /** Resolves once no start is under way. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.started.values());
  }

  private async start(id: string): Promise<Perform> {
    const { startSideChat } = await import('../host/side-chats.ts');
    const caller = { workspace: required(this.bridge.session).workspace, env: process.env };
    return startSideChat(new RemoteSession(this.remote.client, id), this.bridge, caller);
  }
}
