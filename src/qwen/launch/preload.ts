/** A value of NODE_OPTIONS that has Node load `file` first, ahead of the user's own `options`. */
export const withPreload = (file: string, options = '') =>
  `--require "${file.replaceAll(/["\\]/g, '\\$&')}" ${options}`;
