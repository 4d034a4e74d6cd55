import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import * as z from 'zod';
import { JsonFile } from '../../base/files.ts';
import { Device, PAIRING_MINUTES } from '../../wire/sharing.ts';
import { newTicket, sealOf, type Pass } from './door.ts';

const SAVE_SEEN_AFTER_SECONDS = 60;
const SYSTEMS = /iPhone|iPad|Android|Windows|Mac|CrOS/;
const BROWSERS = { Firefox: /Firefox|FxiOS/, Edge: /Edg/, Chrome: /Chrom|CriOS/, Safari: /Safari/ };

/** `token` and `cookie` are digests. */
const Paired = z.object({ ...Device.shape, token: z.string(), cookie: z.string() });
const Stored = z.object({ version: z.literal(1), devices: z.array(Paired) });

const now = () => Math.floor(Date.now() / 1000);

function nameOf(userAgent: string): string {
  const [browser = 'A browser'] = Object.entries(BROWSERS).find(([, mark]) => mark.test(userAgent)) ?? [];
  const system = SYSTEMS.exec(userAgent)?.[0] ?? /Linux/.exec(userAgent)?.[0];
  return system ? `${browser} on ${system}` : browser;
}

/** The browsers that may use the shared address, and the pairing tickets that are out. */
export class Devices extends EventEmitter<{ revoked: [id: string] }> {
  private readonly file: JsonFile<z.infer<typeof Stored>>;
  private paired: z.infer<typeof Paired>[];
  /** When each lapses, by its digest. */
  private readonly tickets = new Map<string, number>();

  constructor(
    path: string,
    private readonly secret: string,
  ) {
    super();
    this.setMaxListeners(0);
    this.file = new JsonFile(path, Stored, { flush: true });
    this.paired = this.file.read()?.devices ?? [];
  }

  list(): Device[] {
    return this.paired.map((device) => Device.parse(device));
  }

  newTicket(): string {
    const ticket = newTicket();
    this.tickets.set(this.digestOf(ticket), now() + PAIRING_MINUTES * 60);
    return ticket;
  }

  voidTickets(): void {
    this.tickets.clear();
  }

  hasTicket(ticket: string): boolean {
    return (this.tickets.get(this.digestOf(ticket)) ?? 0) >= now();
  }

  pair(ticket: string, userAgent: string): Pass | undefined {
    if (!this.hasTicket(ticket)) return undefined;
    this.tickets.delete(this.digestOf(ticket));
    const [token = '', cookie = ''] = [0, 1].map(() => randomBytes(32).toString('base64url'));
    const device = { id: randomBytes(4).toString('hex'), name: nameOf(userAgent), paired_at: now(), seen_at: now() };
    this.save([...this.paired, { ...device, token: this.digestOf(token), cookie: this.digestOf(cookie) }]);
    return { token, cookie };
  }

  /** The id of the device that was given this. */
  holderOf(kind: keyof Pass, given: string | undefined): string | undefined {
    const digest = this.digestOf(given ?? '');
    const device = this.paired.find((one) => one[kind] === digest);
    if (device && now() - device.seen_at > SAVE_SEEN_AFTER_SECONDS)
      this.save(this.paired.map((one) => (one === device ? { ...one, seen_at: now() } : one)));
    return device?.id;
  }

  revoke(id: string): void {
    this.save(this.paired.filter((device) => device.id !== id));
    this.emit('revoked', id);
  }

  private save(devices: typeof this.paired): void {
    this.paired = devices;
    this.file.write({ version: 1, devices });
  }

  private digestOf(text: string): string {
    return sealOf(this.secret, `device ${text}`);
  }
}
