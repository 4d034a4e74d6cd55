/** The build gives markdown-it this for the package `entities`, whose table is a fifth of the page. We decode none. */
export const decodeHTMLStrict = (text: string) => text;
