import * as z from 'zod';

export const TUNNEL_SECRET_HEADER = 'x-omnigent-runner-tunnel-token';
/** Closing with this reason tells the server that the runner left on purpose. */
export const CLEAN_CLOSE_REASON = 'runner idle shutdown';

export const RequestFrame = z.object({
  kind: z.literal('request'),
  id: z.string(),
  method: z.string(),
  path: z.string(),
  query_string: z.string().nullish(),
  body: z.string().nullish(),
  encoding: z.enum(['utf-8', 'base64']).nullish(),
});
export type RequestFrame = z.infer<typeof RequestFrame>;

/** What the server sends down the tunnel. */
export const ServerFrame = z.discriminatedUnion('kind', [
  RequestFrame,
  z.object({ kind: z.literal('request.cancel'), id: z.string() }),
  z.object({ kind: z.literal('ping'), ts: z.number() }),
  z.object({ kind: z.literal('ws.open'), ch_id: z.string(), path: z.string(), query_string: z.string().nullish() }),
  z.object({ kind: z.literal('ws.frame'), ch_id: z.string(), data: z.string(), encoding: z.string().nullish() }),
  z.object({ kind: z.literal('ws.close'), ch_id: z.string() }),
]);
export type ServerFrame = z.infer<typeof ServerFrame>;

export type ChannelFrame = Extract<ServerFrame, { ch_id: string }>;

/** Splits the path of a request or a channel. Without a session in it, `sessionId` is undefined. */
export function splitPath(path: string): { sessionId?: string; route: string } {
  const [, sessionId, route = ''] = /^\/v1\/sessions(?:\/(?:conv_)?([^/]+)(.*))?$/s.exec(path) ?? [];
  return { sessionId, route };
}

/** Text, or an attachment with its content as a data URL. */
export const ContentBlock = z.object({
  type: z.string(),
  text: z.string().optional(),
  filename: z.string().nullish(),
  image_url: z.string().nullish(),
  file_data: z.string().nullish(),
});
export type ContentBlock = z.infer<typeof ContentBlock>;

/** The body of a forwarded `POST /v1/sessions/{id}/events`. */
export const RunnerEvent = z.object({
  type: z.string(),
  content: z.array(ContentBlock).optional().catch(undefined),
  pending_id: z.string().nullish(),
  stable_id: z.string().nullish(),
  elicitation_id: z.string().nullish(),
  message: z.string().nullish().catch(undefined),
  data: z.object({ action: z.string().optional() }).optional().catch(undefined),
});
export type RunnerEvent = z.infer<typeof RunnerEvent>;
