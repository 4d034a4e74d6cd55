import * as z from 'zod';

/** A token goes into a header, so it is visible ASCII. */
export const Token = z
  .string()
  .trim()
  .regex(/^[!-~]+$/);
const Lifetime = z.number().positive().catch(3600);

/** What every way of signing in ends with. */
export interface Grant {
  token: string;
  expires_in: number;
  user_id?: string | null;
  refresh_token?: string | null;
}

/** The body of a 401 from /v1/me. */
export const SignInHint = z.object({ login_url: z.string() });

export const TicketGrant = z.object({
  token: Token,
  expires_in: Lifetime,
  user_id: z.string().nullish(),
  refresh_token: z.string().nullish(),
});

export const AccountGrant = TicketGrant.extend({ user: z.object({ id: z.string() }) }).transform(
  ({ user, ...grant }): Grant => ({ ...grant, user_id: user.id }),
);

export const OAuthGrant = z
  .object({ access_token: Token, expires_in: Lifetime, refresh_token: z.string().nullish() })
  .transform(({ access_token, ...rest }): Grant => ({ token: access_token, ...rest }));

export const DeviceCode = z.object({
  device_code: z.string(),
  user_code: z.string(),
  verification_uri_complete: z.url({ protocol: /^https?$/ }),
  interval: z.number().positive().catch(5),
  expires_in: z.number().catch(600),
});

export const Ticket = z.object({
  ticket: z.string(),
  login_url: z.string().startsWith('/'),
  user_code: z.string().nullish(),
  expires_in: z.number().catch(300),
});
