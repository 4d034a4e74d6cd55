/** A request that came down the tunnel for our session. `route` follows the session's path, and is decoded. */
export interface Call {
  method: string;
  route: string;
  query: URLSearchParams;
  body: string;
}

/** A `body` is sent as JSON, and a `download` as it is. */
export interface Reply {
  status: number;
  body?: object;
  download?: { headers: [string, string][]; chunks: AsyncIterable<Uint8Array> };
}

export const refusal = (status: number, code: string, message: string): Reply => ({
  status,
  body: { error: { code, message } },
});

export const NOT_FOUND = refusal(404, 'not_found', 'omni-qwen does not serve this.');

export const listReply = (data: object[], has_more = false): Reply => ({
  status: 200,
  body: { object: 'list', data, has_more },
});
