/** What looks like markup, and what qwen's terminal shows as it is written. */
export const LITERAL_WORDS = String.raw`
  pkg/__init__.py __name__ C:\work\.env \\server\share\_tmp C:\*.txt \d+\.\d+ a\_b \[0-9\]+ s/\(a\)/\1/
  2*3*4 src/*/test/*.js *.ts _DEBUG_MODE_ snake_case_name lib/_internal_/a.js
  &amp; &#65; ?a=1&copy=2 <https://example.com/> https://example.com/a%20b List<String>
  $5 $10.50 $HOME/$USER 100%
`
  .trim()
  .split(/\s+/);
